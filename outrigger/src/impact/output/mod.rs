//! Prints a report for a terminal, a pull request or a program.

mod json;
mod text;

use outrigger_common::Fatal;

use super::report::Report;
use crate::output::Format;

/// With `verbose`, a table has every row, and names every end.
pub fn render(report: &Report, format: Format, verbose: bool) -> Result<String, Fatal> {
    Ok(match format {
        Format::Table => text::table(report, verbose),
        Format::Markdown => text::markdown(report, verbose),
        Format::Json => json::render(report)?,
    })
}

#[cfg(test)]
pub(super) use self::json::factored;

//! Prints a report for a terminal, a ticket or a program.

pub mod diagnosis;
pub mod impact;
mod markdown;
pub mod preview;
mod rows;
mod summary;
mod table;
pub mod tree;

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use clap::ValueEnum;
use outrigger_common::{Fatal, text::LONGEST_LINE};
use serde::Serialize;

use crate::report::Report;

pub const BOLD: Style = Style::new().bold();
const COMMAND: Style = AnsiColor::Cyan.on_default();

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Markdown,
}

/// With `verbose`, similar findings are not folded into one row, and each has its detail.
pub fn render(report: &Report, format: Format, verbose: bool) -> Result<String, Fatal> {
    Ok(match format {
        Format::Table => table::render(report, verbose),
        Format::Json => serde_json::to_string_pretty(report)? + "\n",
        Format::Markdown => markdown::render(report, verbose),
    })
}

/// Prints to standard output, without the colours if that is no terminal or `NO_COLOR` is set.
pub fn print(text: &str) -> Result<(), Fatal> {
    let mut stdout = anstream::stdout();
    unless_closed(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

/// For a report that is too long to hold a second time, as text.
fn print_json(report: &impl Serialize) -> Result<(), Fatal> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    let written = serde_json::to_writer_pretty(&mut stdout, report).map_err(io::Error::from);
    unless_closed(written.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()))
}

/// A reader that has seen enough, such as `head`, is no error.
fn unless_closed(written: io::Result<()>) -> Result<(), Fatal> {
    Ok(written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?)
}

pub fn paint(text: &str, style: Style) -> String {
    format!("{style}{text}{style:#}")
}

/// Commands of which each runs only if the one before it succeeded. A shell reads on after a line that ends in `&&`.
fn pasteable(commands: &[String], indent: &str) -> String {
    let is_long = commands.iter().map(String::len).sum::<usize>() > LONGEST_LINE;
    let chain = commands.join(if is_long { " &&\n" } else { " && " });
    chain.lines().flat_map(|line| [indent, &paint(line, COMMAND), "\n"].map(str::to_owned)).collect()
}

/// Prints one line or more.
pub fn say(text: &str) -> Result<(), Fatal> {
    print(&format!("{text}\n"))
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_pasted_chain_stops_at_the_first_failure_on_one_line_or_on_several() {
        for (word, lines) in [("x".to_owned(), 1), ("x".repeat(LONGEST_LINE), 3)] {
            let printed = pasteable(&[format!("echo {word}"), "false".to_owned(), "echo never".to_owned()], "  ");
            let pasted = anstream::adapter::strip_str(&printed).to_string();
            let ran = Command::new("sh").args(["-c", &pasted]).output().unwrap();
            assert_eq!((pasted.lines().count(), ran.stdout), (lines, format!("{word}\n").into_bytes()));
        }
    }
}

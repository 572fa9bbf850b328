//! Prints the report of `impact` for a terminal, a pull request or a program.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use outrigger_common::{
    Fatal,
    text::{broken_up, printable},
};
use outrigger_impact::{Effect, Report, lines};

use super::{BOLD, Format, markdown, paint};

const HEADER: [&str; 5] = ["Change", "Source", "Destination", "Ports", "Decided by"];

/// With `verbose`, a table has every row, and names every end.
pub fn print(report: &Report, format: Format, verbose: bool) -> Result<(), Fatal> {
    match format {
        Format::Table => super::print(&table(report, verbose)),
        Format::Markdown => super::print(&markdown(report, verbose)),
        Format::Json => super::print_json(&outrigger_impact::json(report)),
    }
}

pub(super) fn table(report: &Report, verbose: bool) -> String {
    let (lines, ending) = lines(report, verbose);
    let mut page = String::new();
    for warning in &report.warnings {
        let _ = writeln!(
            page,
            "{}  {}",
            paint("WARNING", AnsiColor::Yellow.on_default().bold()),
            broken_up(&printable(&warning.message), "         ")
        );
    }
    page += if report.warnings.is_empty() { "" } else { "\n" };
    let header = [HEADER[1], HEADER[2], HEADER[3], HEADER[4]].map(str::to_uppercase);
    let width = |column: usize| {
        let cells = lines.iter().map(|line| &line.cells).chain([&header]).filter_map(|cells| cells.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or_default()
    };
    let [first, second, third] = [0, 1, 2].map(width);
    let aligned = |[source, destination, ports, policies]: &[String; 4], arrow| {
        format!("{source:first$}  {arrow}  {destination:second$}  {ports:third$}  {policies}")
    };
    if !lines.is_empty() {
        let _ = writeln!(page, "{}", paint(&format!("CHANGE  {}", aligned(&header, ' ')), BOLD));
    }
    for line in &lines {
        let (word, style) = label(line.effect);
        let _ = writeln!(page, "{}  {}", paint(&format!("{word:6}"), style), aligned(&line.cells, '→'));
        if verbose {
            let [sources, destinations] = line.ends(report);
            let _ = writeln!(page, "        from: {sources}\n        to: {destinations}");
        }
    }
    let _ = writeln!(page, "{}{ending}", if lines.is_empty() { "" } else { "\n" });
    for (heading, items) in sections(report) {
        let _ = writeln!(page, "\n{}", paint(&format!("{heading}:"), BOLD));
        for item in items {
            let _ = writeln!(page, "  {}", printable(item));
        }
    }
    page
}

pub(super) fn markdown(report: &Report, verbose: bool) -> String {
    let (lines, ending) = lines(report, verbose);
    let item = |text: &str| format!("- {}\n", markdown::escaped(&printable(text)));
    let mut page = "## Network policy impact\n\n".to_owned();
    if !report.warnings.is_empty() {
        let warnings: String = report.warnings.iter().map(|warning| item(&warning.message)).collect();
        let _ = writeln!(page, "### Warnings\n\n{warnings}");
    }
    if !lines.is_empty() {
        let rows = lines.iter().map(|line| {
            let cells = line.cells.iter().map(|cell| markdown::escaped(cell));
            std::iter::once(format!("**{}**", label(line.effect).0)).chain(cells).collect()
        });
        let _ = writeln!(page, "### Connections\n\n{}", markdown::table(&HEADER.map(str::to_owned), rows));
    }
    let _ = writeln!(page, "{ending}");
    for (heading, items) in sections(report) {
        let _ = write!(page, "\n### {heading}\n\n{}", items.iter().map(|it| item(it)).collect::<String>());
    }
    page
}

fn sections<'a>(report: &'a Report) -> impl Iterator<Item = (&'static str, &'a Vec<String>)> {
    [("Not checked", &report.gaps), ("Notes", &report.notes)].into_iter().filter(|(_, items)| !items.is_empty())
}

fn label(effect: Effect) -> (&'static str, Style) {
    match effect {
        Effect::Closes => ("CLOSES", AnsiColor::Red.on_default()),
        Effect::Opens => ("OPENS", AnsiColor::Green.on_default()),
    }
}

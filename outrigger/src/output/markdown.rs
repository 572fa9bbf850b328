//! A report for a ticket, in GitHub Flavored Markdown. Text from a cluster can't become markup.

use std::fmt::Write;

use outrigger_common::text::printable;

use super::{
    rows::{self, Row},
    summary,
};
use crate::{fix::PrintedFix, report::Report};

pub fn render(report: &Report, verbose: bool) -> String {
    let mut page = "## Outrigger check\n\n".to_owned();
    let columns = summary::columns(report);
    let clusters = report.clusters.iter().map(|cluster| {
        let cells = summary::cells(cluster, &columns).map(|cell| cell.text);
        std::iter::once(escaped(&printable(&cluster.name))).chain(cells).collect()
    });
    let header: Vec<_> = std::iter::once("Cluster".to_owned()).chain(columns.iter().map(ToString::to_string)).collect();
    page += &table(&header, clusters);

    let rows = rows::findings(report, verbose);
    if rows.is_empty() {
        let _ = writeln!(page, "\n{}", summary::no_findings(report));
    } else {
        let header =
            ["Severity", "Cluster", "Namespace", "Object", "Reason", "Age", "Message", "Fix"].map(str::to_owned);
        let _ = write!(page, "\n### Findings\n\n{}", table(&header, rows.iter().map(cells)));
    }
    for (heading, lines) in summary::sections(report, &rows) {
        let _ = writeln!(page, "\n### {heading}\n");
        for line in lines {
            let _ = writeln!(page, "- {}", escaped(&line));
        }
    }
    let _ = writeln!(page, "\n{}", summary::signature(report));
    page
}

fn cells(row: &Row) -> Vec<String> {
    let finding = row.example;
    let texts =
        [row.severity, &row.cluster, &row.namespace, &row.object, finding.reason.as_str(), &row.age, &row.message];
    texts.into_iter().map(escaped).chain([fix(&finding.fix)]).collect()
}

pub fn fix(PrintedFix { advice, command, .. }: &PrintedFix) -> String {
    escaped(advice) + &command.as_deref().map(|command| format!(" {}", code(command))).unwrap_or_default()
}

pub fn table(header: &[String], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = format!("| {} |\n|{}\n", header.join(" | "), "---|".repeat(header.len()));
    for row in rows {
        let _ = writeln!(table, "| {} |", row.join(" | "));
    }
    table
}

/// Also breaks up `://` and `www.`, which would become links, and `@` and `#`, which would notify people.
pub fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', character]),
            // An invisible word joiner, because GitHub finds mentions after it has removed backslashes.
            '@' | '#' => escaped.extend([character, '\u{2060}']),
            _ => escaped.push(character),
        }
    }
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

/// A code span shows its text as it is. A command with characters that could end the span or the cell is escaped instead.
fn code(command: &str) -> String {
    if command.contains(['`', '|', '<']) { escaped(command) } else { format!("`{command}`") }
}

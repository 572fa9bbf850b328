//! A report as `check` prints it for a person.

use std::{fmt::Write, time::Duration};

use super::Report;
use crate::{Finding, duration, text};

impl Report {
    /// With `verbose`, it also has a row for each object that is left alone.
    pub fn table(&self, verbose: bool) -> String {
        let mut rows = vec![["NAMESPACE", "OBJECT", "REASON", "ACTION", "DUE", "MESSAGE"].map(str::to_owned)];
        rows.extend(self.findings.iter().map(|finding| self.row(finding, "report")));
        rows.extend(self.left_alone.iter().filter(|_| verbose).map(|finding| self.row(finding, "leave")));
        let mut printed = if rows.len() > 1 { columns(&rows) } else { String::new() };
        for finding in self.findings.iter().filter(|finding| !finding.detail.is_empty()) {
            let _ = writeln!(
                printed,
                "\n{}:\n  {}",
                text::printable(&finding.object.to_string()),
                finding.detail.join("\n  ")
            );
        }
        if self.findings.is_empty() {
            printed.push_str("No findings.\n");
        }
        printed
    }

    fn row(&self, finding: &Finding<()>, inaction: &str) -> [String; 6] {
        let object = &finding.object;
        let due = match self.due_at(finding).map(|time| duration::between(self.now, time)) {
            None => "-".to_owned(),
            Some(wait) if wait < Duration::from_secs(1) => "now".to_owned(),
            Some(wait) => format!("in {}", duration::human(wait)),
        };
        [
            text::printable(object.namespace().unwrap_or("-")),
            text::printable(&format!("{}/{}", object.resource().kind.to_lowercase(), object.name())),
            finding.reason.to_owned(),
            if finding.action.is_some() { finding.verb } else { inaction }.to_owned(),
            due,
            finding.message.clone(),
        ]
    }
}

/// Pads every column but the last.
fn columns(rows: &[[String; 6]]) -> String {
    let width = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: [usize; 5] = std::array::from_fn(|column| width(column).unwrap_or_default());
    let mut printed = String::new();
    for [cells @ .., last] in rows {
        for (cell, width) in cells.iter().zip(widths) {
            let _ = write!(printed, "{cell:width$}   ");
        }
        let _ = writeln!(printed, "{last}");
    }
    printed
}

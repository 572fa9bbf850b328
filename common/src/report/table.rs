//! A report as `check` prints it for a person.

use std::{collections::BTreeMap, fmt::Write, time::Duration};

use super::Report;
use crate::{Finding, duration, text};

impl Report {
    /// With `verbose`, it also has a row for each object that is left alone.
    pub fn table(&self, verbose: bool) -> String {
        let mut rows = vec![["NAMESPACE", "OBJECT", "REASON", "ACTION", "DUE", "MESSAGE"].map(str::to_owned)];
        rows.extend(self.findings.iter().map(|finding| self.row(finding, "report")));
        rows.extend(self.left_alone.iter().filter(|_| verbose).map(|finding| self.row(finding, "leave")));
        let mut printed = if rows.len() > 1 { columns(&rows) } else { String::new() };
        for group in self.by_detail() {
            let (heading, detail) = match group.as_slice() {
                [only] => (text::printable(&only.object.to_string()), only.detail.join("\n  ")),
                [first, ..] => (shared_heading(first, &group), detail_in_any_namespace(first)),
                [] => continue,
            };
            let _ = writeln!(printed, "\n{heading}:\n  {detail}");
        }
        if self.findings.is_empty() {
            let _ = writeln!(printed, "{}", self.nothing_to_check.unwrap_or("No findings."));
        }
        printed
    }

    /// The findings that have a detail. Those that differ only in their namespace are in one group.
    fn by_detail(&self) -> Vec<Vec<&Finding<()>>> {
        let mut groups = BTreeMap::new();
        for (place, finding) in self.findings.iter().enumerate().filter(|(_, finding)| !finding.detail.is_empty()) {
            let object = &finding.object;
            let alone = object.namespace().is_none().then_some(place);
            let key = (object.resource(), object.name(), detail_in_any_namespace(finding), alone);
            groups.entry(key).or_insert((place, Vec::new())).1.push(finding);
        }
        groups.into_values().collect::<BTreeMap<_, _>>().into_values().collect()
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
            finding.reason.to_string(),
            if finding.action.is_some() { finding.verb } else { inaction }.to_owned(),
            due,
            finding.note(),
        ]
    }
}

fn shared_heading(first: &Finding<()>, group: &[&Finding<()>]) -> String {
    let namespaces: Vec<_> =
        group.iter().filter_map(|finding| finding.object.namespace()).map(text::printable).collect();
    let (kind, name) = (&first.object.resource().kind, text::printable(first.object.name()));
    format!("{kind} {name} in {} namespaces ({})", namespaces.len(), namespaces.join(", "))
}

/// A detail may mention its own object, as `namespace/name`.
fn detail_in_any_namespace(Finding { object, detail, .. }: &Finding<()>) -> String {
    detail.join("\n  ").replace(&object.key().to_string(), &format!("<namespace>/{}", object.name()))
}

/// Pads every column but the last, which may go on in indented lines.
fn columns(rows: &[[String; 6]]) -> String {
    let width = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: [usize; 5] = std::array::from_fn(|column| width(column).unwrap_or_default());
    let mut printed = String::new();
    for [cells @ .., last] in rows {
        for (cell, width) in cells.iter().zip(widths) {
            let _ = write!(printed, "{cell:width$}   ");
        }
        let _ = writeln!(printed, "{}", text::broken_up(last, "    "));
    }
    printed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_goes_on_below_its_row() {
        let long = "x".repeat(text::LONGEST_LINE);
        let row = |last: &str| ["a", "b", "c", "d", "e", last].map(str::to_owned);
        let printed = columns(&[row(&format!("It is {long}. Delete it")), row("It is short. Keep it")]);
        let cells = "a   b   c   d   e";
        assert_eq!(printed, format!("{cells}   It is {long}.\n    Delete it\n{cells}   It is short. Keep it\n"));
    }
}

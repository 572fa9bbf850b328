//! The rows that the table and Markdown share. All their text is printable, and none is escaped yet.

use std::collections::{BTreeMap, BTreeSet};

use outrigger_common::{
    Severity,
    text::{counted, printable},
};

use crate::report::{ClusterReport, Coverage, Finding, Report, Status};

/// More similar findings than this become one row.
const MOST_LIKE_ROWS: usize = 5;

/// A cell of the summary of clusters by checks.
pub struct Summary {
    pub text: String,
    pub status: Status,
    pub worst: Option<Severity>,
}

pub fn summary(cluster: &ClusterReport, coverage: &Coverage) -> Summary {
    let mut counts = BTreeMap::new();
    for finding in cluster.findings.iter().filter(|finding| finding.check == coverage.name) {
        *counts.entry(finding.severity).or_insert(0) += 1;
    }
    let parts = counts.iter().map(|(severity, count)| match severity {
        Severity::Error => counted(*count, "error", "errors"),
        Severity::Warning => counted(*count, "warning", "warnings"),
        Severity::Info => counted(*count, "info", "info"),
    });
    let status = match (coverage.status, counts.is_empty(), &coverage.namespaces) {
        (Status::NotChecked, true, None) => Some("not checked".to_owned()),
        (Status::NotChecked, ..) => Some("incomplete".to_owned()),
        (Status::NotInstalled, ..) => Some("not installed".to_owned()),
        (Status::Checked, true, None) => Some("ok".to_owned()),
        (Status::Checked, true, Some(only)) => {
            Some(format!("ok in {}", counted(only.len(), "namespace", "namespaces")))
        }
        (Status::Checked, false, _) => None,
    };
    let text = parts.chain(status).collect::<Vec<_>>().join(", ");
    Summary { text, status: coverage.status, worst: counts.into_keys().next() }
}

/// One finding, or many similar ones with the first as an example.
pub struct Row<'a> {
    pub cluster: String,
    pub namespace: String,
    pub object: String,
    pub message: String,
    pub example: &'a Finding,
    pub is_folded: bool,
}

/// The most severe come first, whichever cluster they are in.
pub fn findings(report: &Report, verbose: bool) -> Vec<Row<'_>> {
    let mut like = BTreeMap::<_, Vec<_>>::new();
    for (place, cluster) in report.clusters.iter().enumerate() {
        for finding in &cluster.findings {
            let key = (finding.severity, place, &cluster.name, finding.check, finding.reason.as_str(), &finding.kind);
            like.entry(key).or_default().push(finding);
        }
    }
    let rows = like.iter().flat_map(|((_, _, cluster, ..), findings)| {
        let size = if verbose || findings.len() <= MOST_LIKE_ROWS { 1 } else { findings.len() };
        findings.chunks(size).filter_map(|findings| row(cluster, findings))
    });
    rows.collect()
}

fn row<'a>(cluster: &str, findings: &[&'a Finding]) -> Option<Row<'a>> {
    let example = *findings.first()?;
    let namespaces: BTreeSet<_> = findings.iter().map(|finding| &finding.namespace).collect();
    let namespace = match namespaces.len() {
        1 => printable(example.namespace.as_deref().unwrap_or("-")),
        several => format!("{several} namespaces"),
    };
    let name = printable(&format!("{}/{}", example.kind.to_lowercase(), example.name));
    let is_folded = findings.len() > 1;
    let (object, message) = if is_folded {
        (
            printable(&format!("{} × {}", findings.len(), example.kind)),
            format!("for example, {name}: {}", example.message),
        )
    } else {
        (name, example.message.clone())
    };
    Some(Row { cluster: printable(cluster), namespace, object, message, example, is_folded })
}

/// The closing sections, each with its heading and its lines. An empty one is left out.
pub fn sections(report: &Report, rows: &[Row]) -> Vec<(&'static str, Vec<String>)> {
    let mut notes = coverage_lines(report, |status| status != Status::NotChecked);
    notes.extend(report.notes.iter().map(|note| printable(note)));
    if rows.iter().any(|row| row.is_folded) {
        notes.push("Similar findings share a row. Pass -v to list each.".to_owned());
    }
    let sections = [("Not checked", coverage_lines(report, |status| status == Status::NotChecked)), ("Notes", notes)];
    sections.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
}

/// The text to print when there are no rows.
pub fn no_findings(report: &Report) -> &'static str {
    if report.is_complete() { "No findings." } else { "Not everything was checked. The rest has no findings." }
}

/// The checks of a cluster that have the same message share a line.
fn coverage_lines(report: &Report, is_wanted: impl Fn(Status) -> bool) -> Vec<String> {
    let mut lines = Vec::new();
    for cluster in &report.clusters {
        let checks: Vec<_> =
            cluster.checks.iter().filter(|check| is_wanted(check.status) && !check.message.is_empty()).collect();
        let mut told = BTreeSet::new();
        for message in checks.iter().map(|check| &check.message).filter(|message| told.insert(*message)) {
            let names: Vec<_> =
                checks.iter().filter(|check| check.message == *message).map(|check| check.name.to_string()).collect();
            lines.push(format!("{} ({}): {message}", printable(&cluster.name), names.join(", ")));
        }
    }
    lines
}

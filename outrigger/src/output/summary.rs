//! What comes before and after the findings, in the table and in Markdown: a row for each cluster, and the notes.

use std::collections::BTreeMap;

use outrigger_common::{
    Severity,
    text::{counted, enumerated, printable},
};

use super::rows::{MOST_NAMED_CLUSTERS, Row};
use crate::{
    report::{Check, ClusterReport, Coverage, Report, Status},
    tally::grouped,
};

/// What one check found in one cluster.
pub struct Cell {
    pub text: String,
    pub status: Status,
    pub worst: Option<Severity>,
}

/// The checks that apply to some cluster. If none does, the table has to say so.
pub fn columns(report: &Report) -> Vec<Check> {
    let all = || report.clusters.iter().flat_map(|cluster| &cluster.checks);
    let applies = |name| all().any(|check| check.name == name && check.status != Status::NotInstalled);
    let names: Vec<_> = report.clusters.iter().take(1).flat_map(|it| &it.checks).map(|check| check.name).collect();
    let applying: Vec<_> = names.iter().copied().filter(|name| applies(*name)).collect();
    if applying.is_empty() { names } else { applying }
}

pub fn cells<'a>(cluster: &'a ClusterReport, columns: &'a [Check]) -> impl Iterator<Item = Cell> + 'a {
    cluster.checks.iter().filter(|check| columns.contains(&check.name)).map(|check| cell(cluster, check))
}

fn cell(cluster: &ClusterReport, coverage: &Coverage) -> Cell {
    let mut counts = BTreeMap::new();
    for finding in cluster.findings.iter().filter(|finding| finding.check == coverage.name) {
        *counts.entry(finding.severity).or_insert(0) += 1;
    }
    let parts = counts.iter().map(|(severity, count)| match severity {
        Severity::Error => counted(*count, "error", "errors"),
        Severity::Warning => counted(*count, "warning", "warnings"),
        Severity::Info => counted(*count, "info", "info"),
    });
    let ignored = cluster.ignored.iter().filter(|it| it.finding.check == coverage.name).count();
    let status = match (coverage.status, counts.is_empty() && ignored == 0, &coverage.namespaces) {
        (Status::NotChecked, true, None) => Some("not checked".to_owned()),
        (Status::NotChecked, ..) => Some("incomplete".to_owned()),
        (Status::NotInstalled, ..) => Some("not installed".to_owned()),
        (Status::Checked, true, None) => Some("ok".to_owned()),
        (Status::Checked, true, Some(only)) => {
            Some(format!("ok in {}", counted(only.len(), "namespace", "namespaces")))
        }
        (Status::Checked, false, _) => None,
    };
    let ignored = (ignored > 0).then(|| format!("{ignored} ignored"));
    let text = parts.chain(ignored).chain(status).collect::<Vec<_>>().join(", ");
    Cell { text, status: coverage.status, worst: counts.into_keys().next() }
}

/// The text to print when there are no rows.
pub fn no_findings(report: &Report) -> &'static str {
    match (report.is_complete(), report.clusters.iter().all(|cluster| cluster.ignored.is_empty())) {
        (true, true) => "No findings.",
        (true, false) => "No findings, except for the ignored ones. Pass -v to list them.",
        (false, true) => "Not everything was checked. The rest has no findings.",
        (false, false) => "Not everything was checked. The rest has only ignored findings.",
    }
}

/// The closing sections, each with its heading and its lines. An empty one is left out.
pub fn sections(report: &Report, rows: &[Row]) -> Vec<(&'static str, Vec<String>)> {
    let mut notes = coverage_lines(report, |status| status != Status::NotChecked);
    notes.extend(report.notes.iter().map(|note| printable(note)));
    if rows.iter().any(|row| row.is_folded) {
        notes.push("Similar findings share a row, whose fix is for the example. Pass -v to list each.".to_owned());
    }
    let sections = [("Not checked", coverage_lines(report, |status| status == Status::NotChecked)), ("Notes", notes)];
    sections.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
}

pub fn signature(report: &Report) -> String {
    format!("Reported at {} by outrigger {}.", report.generated_at, report.version)
}

/// The checks and the clusters that have the same message share a line.
fn coverage_lines(report: &Report, is_wanted: impl Fn(Status) -> bool) -> Vec<String> {
    let mut lines = Vec::new();
    for cluster in &report.clusters {
        let checks = cluster.checks.iter().filter(|check| is_wanted(check.status) && !check.message.is_empty());
        for alike in grouped(checks, |check| &check.message) {
            let names: Vec<_> = alike.iter().map(|check| check.name.to_string()).collect();
            lines.extend(
                alike.first().map(|first| (&cluster.name, format!("({}): {}", names.join(", "), first.message))),
            );
        }
    }
    let line = |alike: Vec<(&String, String)>| {
        let clusters = enumerated(alike.iter().map(|(cluster, _)| printable(cluster)), MOST_NAMED_CLUSTERS);
        Some(format!("{clusters} {}", alike.first()?.1))
    };
    grouped(lines, |(_, text)| text.clone()).into_iter().filter_map(line).collect()
}

//! What is kept of one run of the checks.

use std::collections::BTreeMap;

use outrigger_common::text::counted;
use serde::{Deserialize, Serialize};

use crate::report::{Check, Report, Status};

#[derive(Default, Serialize, Deserialize)]
pub struct Run {
    pub checks: Vec<CheckResult>,
    pub groups: Vec<Group>,
    notes: Vec<String>,
    /// The whole report as JSON, if it is served.
    pub report: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct CheckResult {
    pub check: Check,
    pub status: Status,
    pub ignored: usize,
    message: String,
}

/// The findings that have the same labels.
#[derive(Serialize, Deserialize)]
pub struct Group {
    pub check: Check,
    pub reason: String,
    pub severity: String,
    pub count: usize,
    example: String,
}

impl Run {
    pub fn of(report: &Report, keeps_report: bool) -> serde_json::Result<Self> {
        let (mut checks, mut groups) = (Vec::new(), BTreeMap::new());
        for cluster in &report.clusters {
            checks.extend(cluster.checks.iter().map(|coverage| CheckResult {
                check: coverage.name,
                status: coverage.status,
                ignored: cluster.ignored.iter().filter(|it| it.finding.check == coverage.name).count(),
                message: coverage.message.clone(),
            }));
            for finding in &cluster.findings {
                let new = || Group {
                    check: finding.check,
                    reason: finding.reason.to_string(),
                    severity: finding.severity.as_str().to_owned(),
                    count: 0,
                    example: format!("{}: {}", finding.label(), finding.message),
                };
                groups.entry((finding.severity, finding.check, finding.reason)).or_insert_with(new).count += 1;
            }
        }
        let json = keeps_report.then(|| serde_json::to_string(report)).transpose()?;
        Ok(Self { checks, groups: groups.into_values().collect(), notes: report.notes.clone(), report: json })
    }

    /// The findings of the run before are not kept, because nothing shows that they still hold.
    pub fn failed(checks: &[Check], why: &str) -> Self {
        let result = |&check| CheckResult { check, status: Status::NotChecked, ignored: 0, message: why.to_owned() };
        Self { checks: checks.iter().map(result).collect(), ..Self::default() }
    }

    /// The metrics name no object, so the log has one for each series.
    pub fn log(&self) {
        for CheckResult { check, message, .. } in self.checks.iter().filter(|it| it.status == Status::NotChecked) {
            tracing::warn!(%check, "not everything was checked: {message}");
        }
        for Group { check, reason, severity, count, example } in &self.groups {
            tracing::info!(%check, reason, severity, count, "{example}");
        }
        self.notes.iter().for_each(|note| tracing::info!("{note}"));
        let findings = counted(self.groups.iter().map(|group| group.count).sum(), "finding", "findings");
        let incomplete = self.checks.iter().filter(|it| it.status == Status::NotChecked).count();
        let incomplete = counted(incomplete, "incomplete check", "incomplete checks");
        tracing::info!("the run has finished with {findings} and {incomplete}");
    }
}

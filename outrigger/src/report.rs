//! What `outrigger check` found, and what it could not check. These types define the JSON output.

use std::{collections::BTreeSet, fmt, sync::Arc};

use clap::ValueEnum;
use jiff::Timestamp;
use outrigger_common::{Fix, ObjectRef, Reason, Severity, text};
use serde::{Deserialize, Serialize};

use crate::{fix::PrintedFix, label::full_label};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub generated_at: Timestamp,
    pub version: &'static str,
    pub clusters: Vec<ClusterReport>,
    /// Notes that apply to every cluster.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterReport {
    /// The context, or the path of the snapshot.
    pub name: String,
    /// For a snapshot, the time that the plans used as the current time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_of: Option<Timestamp>,
    pub checks: Vec<Coverage>,
    /// The most severe come first.
    pub findings: Vec<Finding>,
    /// The findings that a rule of the settings matches.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<Ignored>,
}

#[derive(Serialize)]
pub struct Ignored {
    #[serde(flatten)]
    pub finding: Finding,
    /// That of the rule.
    pub note: String,
}

/// One controller's rules, or the CLI's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Jobs,
    Policies,
    Olm,
    Scans,
    Deletions,
    Leftovers,
}

/// How much of a cluster one check saw.
#[derive(Serialize)]
pub struct Coverage {
    pub name: Check,
    pub status: Status,
    /// Why it is `NotChecked`, or else what limits the result.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// Set if the check ran only in the namespaces that a snapshot covers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespaces: Option<Vec<Arc<str>>>,
    /// Secrets and the custom or aggregated resources that the user may not list.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub skipped: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Checked,
    NotInstalled,
    /// Something could not be seen. The check may still have findings from the rest.
    NotChecked,
}

/// An entry of a controller's `check -o json`, with a check, a severity and a fix.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub check: Check,
    pub severity: Severity,
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub reason: Reason,
    pub message: String,
    pub action: Option<&'static str>,
    pub due_at: Option<String>,
    /// The fault has lasted at least since then. `None` if no object records a time.
    pub since: Option<Timestamp>,
    /// The object, and the others that have the same fault.
    #[serde(skip)]
    pub objects: Vec<ObjectRef>,
    /// The objects that only wait for those.
    #[serde(skip)]
    pub waiting: Vec<ObjectRef>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub detail: Vec<String>,
    #[serde(flatten)]
    pub fix: PrintedFix,
}

/// The result of one check on one cluster.
pub struct Outcome {
    pub coverage: Coverage,
    pub findings: Vec<Finding>,
    /// Whether the plans ran at all, if only on a part of the cluster.
    pub has_planned: bool,
    /// Whether a missing permission kept the plans from running.
    pub is_forbidden: bool,
}

impl Finding {
    pub fn new(check: Check, object: &ObjectRef, reason: Reason, message: &str, fix: &Fix) -> Self {
        Self {
            check,
            severity: reason.severity(),
            api_version: object.resource().api_version(),
            kind: object.resource().kind.to_string(),
            namespace: object.namespace().map(str::to_owned),
            name: object.name().to_owned(),
            reason,
            message: text::printable(message),
            action: None,
            due_at: None,
            since: None,
            objects: vec![object.clone()],
            waiting: Vec::new(),
            detail: Vec::new(),
            fix: fix.into(),
        }
    }

    /// Such as `job/build in namespace ci`.
    pub fn label(&self) -> String {
        self.objects.first().map(full_label).unwrap_or_default()
    }

    pub fn also_about(mut self, others: Vec<ObjectRef>) -> Self {
        self.objects.extend(others);
        self
    }
}

impl Outcome {
    pub fn new(check: Check, status: Status, message: &str) -> Self {
        let coverage = Coverage {
            name: check,
            status,
            message: text::printable(message),
            namespaces: None,
            skipped: BTreeSet::new(),
        };
        Self { coverage, findings: Vec::new(), has_planned: false, is_forbidden: false }
    }

    /// Records something that the check could not see.
    pub fn add_gap(&mut self, why: &str) {
        self.coverage.status = Status::NotChecked;
        self.add_note(why);
    }

    pub fn add_note(&mut self, note: &str) {
        let (message, note) = (&mut self.coverage.message, text::printable(note));
        if !message.contains(&note) {
            message.push_str(if message.is_empty() { "" } else { "; " });
            message.push_str(&note);
        }
    }
}

impl ClusterReport {
    pub fn new(name: String, mut outcomes: Vec<Outcome>) -> Self {
        outcomes.sort_by_key(|outcome| outcome.coverage.name);
        let (checks, findings): (Vec<_>, Vec<_>) = outcomes.into_iter().map(|one| (one.coverage, one.findings)).unzip();
        let mut findings: Vec<_> = findings.into_iter().flatten().collect();
        findings.sort_by_key(|finding| finding.severity);
        Self { name, as_of: None, checks, findings, ignored: Vec::new() }
    }
}

impl Report {
    pub fn now() -> Self {
        let generated_at = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        Self { generated_at, version: env!("CARGO_PKG_VERSION"), clusters: Vec::new(), notes: Vec::new() }
    }

    /// 1 if a finding is at least as severe as `threshold`; otherwise 2 if anything was not checked; otherwise 0.
    pub fn exit_code(&self, threshold: Option<Severity>) -> u8 {
        let mut findings = self.clusters.iter().flat_map(|cluster| &cluster.findings);
        if threshold.is_some_and(|threshold| findings.any(|finding| finding.severity <= threshold)) {
            1
        } else if self.is_complete() {
            0
        } else {
            2
        }
    }

    pub fn is_complete(&self) -> bool {
        self.clusters.iter().flat_map(|cluster| &cluster.checks).all(|check| check.status != Status::NotChecked)
    }
}

/// As `--only` spells it.
impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

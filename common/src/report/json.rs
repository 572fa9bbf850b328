//! A report as `check -o json` prints it.

use serde::Serialize;

use super::Report;
use crate::{Finding, Reason};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Json<'a> {
    findings: Vec<Entry<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    left_alone: Option<Vec<Entry<'a>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    api_version: String,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    reason: Reason,
    message: String,
    action: Option<&'a str>,
    due_at: Option<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    detail: &'a [String],
}

impl Report {
    /// With `verbose`, it also lists what is left alone.
    pub fn json(&self, verbose: bool) -> serde_json::Result<String> {
        let findings = self.findings.iter().map(|finding| self.entry(finding)).collect();
        let left_alone = verbose.then(|| self.left_alone.iter().map(|finding| self.entry(finding)).collect());
        Ok(serde_json::to_string_pretty(&Json { findings, left_alone })? + "\n")
    }

    fn entry<'a>(&self, finding: &'a Finding<()>) -> Entry<'a> {
        Entry {
            api_version: finding.object.resource().api_version(),
            kind: &finding.object.resource().kind,
            namespace: finding.object.namespace(),
            name: finding.object.name(),
            reason: finding.reason,
            message: finding.note(),
            action: finding.action.map(|()| finding.verb),
            due_at: self.due_at(finding).map(|time| format!("{time:.0}")),
            detail: &finding.detail,
        }
    }
}

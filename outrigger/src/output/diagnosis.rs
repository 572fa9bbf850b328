//! A diagnosis as `outrigger why -o json` prints it.

use outrigger_common::{Diagnosis, Reason};
use serde::Serialize;

use crate::fix::PrintedFix;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Json<'a> {
    api_version: String,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    cause: Reason,
    message: &'a str,
    evidence: &'a [String],
    #[serde(flatten)]
    fix: PrintedFix,
    #[serde(skip_serializing_if = "Option::is_none")]
    finalizer: Option<&'a str>,
    blockers: Vec<Self>,
    /// Only the top-level object has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    not_checked: Option<&'a [String]>,
}

pub fn json(root: &Diagnosis) -> serde_json::Result<String> {
    Ok(serde_json::to_string_pretty(&Json { not_checked: Some(&root.not_checked), ..node(root) })? + "\n")
}

fn node(Diagnosis { object, reason, state, evidence, causes, fix, finalizer, .. }: &Diagnosis) -> Json<'_> {
    Json {
        api_version: object.resource().api_version(),
        kind: &object.resource().kind,
        namespace: object.namespace(),
        name: object.name(),
        cause: *reason,
        message: state,
        evidence,
        fix: fix.as_ref().unwrap_or(&Reason::WAITING.fix()).into(),
        finalizer: finalizer.as_ref().map(|finalizer| &*finalizer.name),
        blockers: causes.iter().map(node).collect(),
        not_checked: None,
    }
}

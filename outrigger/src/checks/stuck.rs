//! The second part of the `deletions` check, which finds every stuck deletion, with or without a guard.

use outrigger_common::text::printable;

use crate::{
    deletion::{
        Cause,
        stuck::{self, RootCause},
    },
    fix::Fix,
    reader::{self, Origin, Reader},
    report::{Check, Finding, Outcome, Severity, Status},
    tree::full_label,
};

/// Adds to what finalizer-guard's plans found.
pub async fn add_to(outcome: &mut Outcome, origin: &Origin, namespaces: &[std::sync::Arc<str>]) {
    let reader = match Reader::open(origin).await {
        Ok(reader) => reader,
        Err(error) => return outcome.add_gap(&error.to_string()),
    };
    if outcome.coverage.status == Status::NotInstalled {
        outcome.coverage.status = Status::Checked;
    }
    let survey = stuck::survey(&reader, namespaces).await;
    survey.not_checked.iter().for_each(|gap| outcome.add_gap(gap));
    outcome.coverage.skipped.extend(survey.skipped);
    if let Some(note) = reader::skipped(&outcome.coverage.skipped) {
        outcome.add_note(&note);
    }
    outcome.findings.extend(survey.causes.into_iter().map(finding));
}

fn finding(RootCause { blocker, waiting, .. }: RootCause) -> Finding {
    let severity = match Cause::parse(blocker.cause) {
        Some(Cause::InGracePeriod | Cause::AgeUnknown) => Severity::Info,
        Some(Cause::NamespaceMissing) if !waiting.iter().any(outrigger_common::ObjectRef::is_terminating) => {
            Severity::Warning
        }
        _ => Severity::Error,
    };
    let affected = match waiting.as_slice() {
        [] => String::new(),
        [only] => format!("; this affects {}", full_label(only)),
        [first, rest @ ..] => format!("; this affects {} and {} more", full_label(first), rest.len()),
    };
    let object = &blocker.object;
    Finding {
        check: Check::Deletions,
        severity,
        api_version: object.resource().api_version(),
        kind: object.resource().kind.to_string(),
        namespace: object.namespace().map(str::to_owned),
        name: object.name().to_owned(),
        reason: blocker.cause,
        message: printable(&format!("{}{affected}", blocker.message)),
        action: None,
        due_at: None,
        detail: blocker.evidence,
        fix: blocker.fix.unwrap_or_else(|| Fix::advice("")),
    }
}

//! The second part of the `deletions` check, which finds every stuck deletion, with or without a guard.

use outrigger_common::{ObjectRef, Severity};

use super::{Options, Shared};
use crate::{
    deletion::stuck::{self, RootCause},
    fix,
    label::full_label,
    reader,
    reason::deletion as reason,
    report::{Check, Finding, Outcome, Status},
};

/// Adds to what finalizer-guard's plans found.
pub async fn add_to(outcome: &mut Outcome, shared: &Shared, options: &Options) {
    let reader = match shared.reader().await {
        Ok(reader) => reader,
        Err(error) => return outcome.add_gap(&error.to_string()),
    };
    if outcome.coverage.status == Status::NotInstalled {
        outcome.coverage.status = Status::Checked;
    }
    let _turn = shared.turn.lock().await;
    let survey = stuck::survey(reader, &options.namespaces.only, &options.set_aside).await;
    // finalizer-guard keeps no time for each object.
    for finding in &mut outcome.findings {
        finding.since = finding.since.or_else(|| survey.deleted.get(&reader::place(finding.objects.first()?)).copied());
    }
    survey.not_checked.iter().for_each(|gap| outcome.add_gap(gap));
    outcome.coverage.skipped.extend(survey.skipped);
    if let Some(note) = reader::skipped(&outcome.coverage.skipped) {
        outcome.add_note(&note);
    }
    outcome.findings.extend(survey.causes.into_iter().map(|cause| finding(cause, &reader.origin.cluster_flags)));
}

fn finding(RootCause { blocker, peers, waiting, since, .. }: RootCause, cluster_flags: &[String]) -> Finding {
    let holds_nothing_up =
        blocker.reason == reason::NAMESPACE_MISSING && !waiting.iter().any(ObjectRef::is_terminating);
    let severity = if holds_nothing_up { Severity::Warning } else { blocker.reason.severity() };
    let affected = match waiting.as_slice() {
        [] => String::new(),
        [only] => format!("; this affects {}", full_label(only)),
        [first, rest @ ..] => format!("; this affects {} and {} more", full_label(first), rest.len()),
    };
    let mut fix = blocker.fix.unwrap_or_else(|| blocker.reason.fix());
    fix::on_cluster(&mut fix, cluster_flags);
    let finding = Finding::new(Check::Deletions, &blocker.object, blocker.reason, &(blocker.state + &affected), &fix);
    Finding { severity, since, detail: blocker.evidence, waiting, ..finding.also_about(peers) }
}

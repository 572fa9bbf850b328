//! Computes a guard's phase, and reports it in findings, the status and Events.

use std::{collections::BTreeSet, time::Duration};

use outrigger_common::{Cause, Condition, Context, Due, Mode, Reason, WatchStatus, text};

use super::{
    finding::{Finding, Obstacle},
    obstacle,
};
use crate::{
    action::Action,
    api::{GroupResource, Phase, Sighting, Status},
    plan::reason,
    state::{Guard, Origin, Stage, State, Wait},
};

/// Strips that follow each other within this time share one Event.
const SUMMARY_DELAY: Duration = Duration::from_secs(2);

/// How often the status follows the counts during a release.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);

pub struct Report {
    pub phase: Phase,
    pub not_installed: BTreeSet<GroupResource>,
    reason: Reason,
    message: String,
    failed_read: Option<Cause>,
}

pub fn plan(guard: &Guard, report: Report, context: &Context) -> Vec<Finding> {
    let object = &guard.object;
    let mut findings = vec![match report.phase {
        Phase::Unarmed | Phase::Blocked => {
            Finding::warning(object, report.reason, &report.message).blocked().failed_read(report.failed_read)
        }
        _ if context.mode() == Mode::Check
            && let Some(Obstacle { reason, message, .. }) = obstacle::recorded(guard) =>
        {
            Finding::warning(object, reason, message)
        }
        // The status is not written, so the log has each phase.
        phase if context.mode() == Mode::DryRun => {
            let message = format!("its phase would be {}: {}", phase.as_str(), report.message);
            Finding::fine(object, report.reason, message).about(phase.as_str()).logged()
        }
        _ => Finding::fine(object, report.reason, &report.message),
    }];
    if guard.removals.has_unannounced() && guard.counts.all_tried() {
        let summarise = Action::Summarise { guard: object.clone(), batches: guard.removals.unannounced() };
        let due = if context.is_once() { Due::Now } else { Due::After(SUMMARY_DELAY) };
        findings.push(Finding::internal(object, reason::SUMMARY, summarise).due(due));
    }
    if guard.origin == Origin::File {
        return findings;
    }
    let status = status(guard, &report, context);
    if status != guard.status {
        let is_progress = [status.phase, guard.status.phase] == [Some(Phase::Releasing); 2]
            && status.observed_generation == guard.status.observed_generation
            && status.operators == guard.status.operators;
        let due = if is_progress { Due::After(PROGRESS_INTERVAL) } else { Due::Now };
        let (before, after) = (Box::new(guard.status.clone()), Box::new(status));
        let record = Action::Record { guard: object.clone(), before, after, message: report.message };
        findings.push(
            Finding::internal(object, reason::STATUS, record).about(is_progress.then(|| object.version())).due(due),
        );
    }
    findings
}

/// `None` until the counts are known.
pub fn of(state: &State, guard: &Guard, context: &Context) -> Option<Report> {
    let (resources, related) = (guard.resources(), state.related_sources(guard));
    let with_status =
        |list_status| resources.iter().filter(move |resource| *state.list_status(resource, context) == list_status);
    let is_listing = with_status(WatchStatus::Syncing).next().is_some()
        || related.iter().any(|source| *context.status(source) == WatchStatus::Syncing);
    let obstacle = match guard.operator.stage {
        Stage::Unknown => return None,
        _ if is_listing && guard.grace.is_ok() => return None,
        _ if guard.needs_answer() && guard.inquiries.answer.is_none() => return None,
        Stage::Unarmed => None,
        _ => obstacle::find(state, guard, context),
    };
    let not_installed: BTreeSet<_> = with_status(WatchStatus::Absent).cloned().collect();
    if let Some(Obstacle { reason, message, failed_read }) = obstacle {
        return Some(Report { phase: Phase::Blocked, not_installed, reason, message, failed_read });
    }
    let (phase, mut message) = progress(guard)?;
    if !not_installed.is_empty() {
        message = format!("{message}; not installed: {}", listed(&not_installed));
    }
    let failing = related.iter().filter(|source| !context.status(source).is_current());
    let unread: BTreeSet<_> = failing.map(|source| &source.resource().plural).collect();
    if !unread.is_empty() {
        message =
            format!("{message}; not checked for failing webhooks, because these cannot be read: {}", listed(unread));
    }
    Some(Report { phase, not_installed, reason: reason_of(phase)?, message, failed_read: None })
}

/// `None` for Blocked, where the obstacle gives the reason.
fn reason_of(phase: Phase) -> Option<Reason> {
    reason::PHASES.iter().copied().find(|reason| *reason == phase.as_str())
}

fn progress(guard: &Guard) -> Option<(Phase, String)> {
    Some(match guard.operator.stage {
        Stage::Unknown | Stage::Invalid | Stage::Ambiguous => return None,
        Stage::Unarmed => (
            Phase::Unarmed,
            format!("{}; check spec.operators, or set assumeInstalled if it is already gone", unseen(guard)),
        ),
        _ if guard.counts.due() > 0 => (
            Phase::Releasing,
            format!(
                "{} finalizers to remove",
                text::counted(guard.counts.due(), "object still has", "objects still have")
            ),
        ),
        Stage::Guarding => (Phase::Guarding, "the operator exists".to_owned()),
        Stage::Leaving => {
            let phase = if guard.operator.was_held { Phase::Waiting } else { Phase::Guarding };
            (phase, "the operator is deleted, but its workload or one of its pods is still there".to_owned())
        }
        Stage::Held(Wait::Until(end)) => (
            Phase::Waiting,
            format!(
                "the operator is deleted, and the hold keeps it running; it has until {end:.0} to finalize its objects"
            ),
        ),
        Stage::Held(_) => (Phase::Releasing, "the operator is deleted, and its hold is being removed".to_owned()),
        Stage::Gone(Wait::Until(end)) if !stays_released(guard) => {
            (Phase::Waiting, format!("{}; the grace period ends at {end:.0}", gone(guard)))
        }
        Stage::Gone(_) => (Phase::Released, format!("{}, and no finalizer is left to remove", gone(guard))),
    })
}

/// A restart begins the grace period again, which is worth reporting only if an object has to wait for it.
fn stays_released(guard: &Guard) -> bool {
    let waiting = if guard.releases_all() { guard.counts.objects() } else { guard.counts.terminating() };
    guard.status.phase == Some(Phase::Released) && waiting == 0
}

/// Names an operator that was never seen, because it may be misspelt.
pub fn gone(guard: &Guard) -> String {
    if guard.has_seen_all() {
        return "the operator is gone".to_owned();
    }
    format!("the operator is assumed to be gone ({})", unseen(guard))
}

fn unseen(guard: &Guard) -> String {
    let unseen = guard.operators().into_iter().filter(|operator| !guard.operator.seen.contains(operator));
    format!("never seen: {}", listed(unseen))
}

pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn status(guard: &Guard, report: &Report, context: &Context) -> Status {
    let condition = |type_, holds: bool, reason, message: &str| {
        Condition::new(type_, holds.into(), reason, message, guard.generation, context.now)
            .following(&guard.status.conditions)
    };
    let armed = match (guard.has_seen_all(), guard.spec.assume_installed) {
        (true, _) => condition("Armed", true, "OperatorsSeen", "every listed operator has been seen"),
        (false, true) => {
            condition("Armed", true, "AssumeInstalled", &format!("for terminating objects; {}", unseen(guard)))
        }
        (false, false) => condition("Armed", false, "OperatorNotSeen", &unseen(guard)),
    };
    let ready = !matches!(report.phase, Phase::Unarmed | Phase::Blocked);
    let count = |objects: usize| Some(u32::try_from(objects).unwrap_or(u32::MAX));
    let sighting =
        |workload: &_| Sighting { seen: guard.operator.seen.contains(workload), workload: Clone::clone(workload) };
    Status {
        phase: Some(report.phase),
        observed_generation: Some(guard.generation),
        objects: count(guard.counts.objects()),
        terminating: count(guard.counts.terminating()),
        pending: count(guard.counts.due()),
        operators: guard.spec.operators.iter().map(sighting).collect(),
        put_back: guard.put_back.clone(),
        removals: guard.removals.latest(&guard.status.removals),
        conditions: vec![armed, condition("Ready", ready, report.reason.as_str(), &report.message)],
    }
}

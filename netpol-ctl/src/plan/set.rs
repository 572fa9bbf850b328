//! A set's Events and status.

use std::{hash::Hash, time::Duration};

use outrigger_common::{
    Condition, Context, Due, Finding, ObjectRef, Reason, Stored, Timer, TimerId, duration, text::counted,
};

use super::{leftovers, missing_labels, reason};
use crate::{
    action::{Action, events::PendingEvents},
    api::Status,
    objects::set::{Set, Switch},
    state::{
        State,
        counts::{Counts, Rollup},
    },
};

const MOST_FAILURES: usize = 20;
/// A repair that takes less than this does not show in the status.
const PROGRESS_GRACE: Duration = Duration::from_secs(2);
/// Events wait for the end of a rollout, but no longer than this.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
const EVENT_INTERVAL: Duration = Duration::from_secs(1);

pub fn plan(state: &State, name: &str, context: &Context) -> Vec<Finding<Action>> {
    let (Some(Stored { object, value }), Some(rollup)) = (state.set(name), state.rollups.get(name)) else {
        return Vec::new();
    };
    let set = match value {
        _ if state.is_preview && object.is_stored() => return Vec::new(),
        Err(why) => return vec![Finding::unreadable(object, why).blocked()],
        Ok(_) if object.is_terminating() => {
            return vec![Finding::fine(object, reason::TERMINATING, "its policies stay as they are")];
        }
        Ok(set) => set,
    };
    let problem = match &set.rules {
        Err(why) => {
            // The status remembers that we have warned, so a restart does not.
            let finding = if set.status_says(reason::INVALID_SPEC) { Finding::notice } else { Finding::warning };
            Some(finding(object, reason::INVALID_SPEC, why.to_string()).about(set.generation).blocked())
        }
        Ok(rules) if rules.suspend => Some(Finding::fine(object, reason::SUSPENDED, "its policies stay as they are")),
        Ok(_) => None,
    };
    let events = emit_events(object, &rollup.events, rollup.is_settled(), context);
    problem
        .into_iter()
        .chain(outdated_crd(object, set))
        .chain(omissions(object, set))
        .chain(ambiguous_cidrs(object, set))
        .chain(leftovers::finding(object, rollup))
        .chain(missing_labels::finding(object, rollup))
        .chain(events)
        .chain(record(object, set, rollup, context))
        .collect()
}

fn outdated_crd(object: &ObjectRef, set: &Set) -> Option<Finding<Action>> {
    let message = "the CRD is older than netpol-ctl, so the API server drops some fields of the status";
    let finding = || Finding::fine(object, reason::CRD_OUTDATED, message).advice(reason::CRD_OUTDATED.help()).logged();
    set.status.as_ref().is_some_and(Status::is_pruned).then(finding)
}

/// The grace period is a timer of its own, because the status is not planned while a namespace awaits its plan, and
/// namespaces can change all through a rollout.
pub fn timer(state: &State, name: &str) -> Option<Timer> {
    let (set, rollup) = (state.set(name)?.value.as_ref().ok()?, state.rollups.get(name)?);
    (!rollup.is_settled()).then(|| Timer::after(TimerId::new(last_report(set)), PROGRESS_GRACE))
}

/// Each report of progress restarts the grace period. With progress reported less often, the limit of one status a
/// second is less likely to hold up the last one.
fn last_report(set: &Set) -> impl Hash {
    set.status.as_ref().map(|stored| (stored.ready_policies, stored.conditions.first().map(|ready| &ready.message)))
}

/// A preview takes the file for the whole set, but an apply keeps a field that someone else has set.
fn omissions(object: &ObjectRef, set: &Set) -> impl Iterator<Item = Finding<Action>> {
    let is_in_cluster = set.created.is_some();
    set.omitted.iter().filter(move |_| is_in_cluster).map(|Switch { field, on, .. }| {
        let message = format!(
            "the cluster's set has {field}: {on}, which kubectl apply may keep and this preview ignores; write {field} in the file"
        );
        Finding::notice(object, reason::FIELD_OMITTED, message).about(field)
    })
}

/// Only a preview warns of them. For a stored set, the API server's answer to each write decides.
fn ambiguous_cidrs(object: &ObjectRef, set: &Set) -> impl Iterator<Item = Finding<Action>> {
    let policies = set.rules.iter().filter(|_| !object.is_stored()).flat_map(|rules| &rules.policies);
    policies.flat_map(move |(name, template)| {
        template.spec().cidr_warnings().map(move |warning| {
            let message = format!("in policy {name}, {warning}");
            Finding::notice(object, reason::AMBIGUOUS_CIDR, &message).about(&message)
        })
    })
}

fn emit_events(set: &ObjectRef, events: &PendingEvents, settled: bool, context: &Context) -> Option<Finding<Action>> {
    let due = match events.last_emitted {
        _ if events.is_empty() => return None,
        _ if !settled => Due::After(LONGEST_SILENCE),
        Some(last) => Due::At(duration::later(last, EVENT_INTERVAL)),
        None => Due::Now,
    };
    let action = Action::EmitEvents { set: set.clone(), events: events.clone(), at: context.now };
    Some(Finding::internal(set, reason::EVENTS, action).about(events.last_emitted).due(due))
}

fn record(object: &ObjectRef, set: &Set, rollup: &Rollup, context: &Context) -> Option<Finding<Action>> {
    let settled = rollup.is_settled();
    // After a restart, each write that failed is pending until it has failed again.
    let knows_better = set.status_says(reason::WRITE_FAILED);
    if !rollup.is_complete() || (!settled && knows_better) {
        return None;
    }
    let after = status(set, rollup, context);
    // A pruned status never equals ours, so writing it again would not end.
    let is_recorded =
        |stored: &Status| *stored == after || (stored.is_pruned() && stored.conditions == after.conditions);
    if set.status.as_ref().is_some_and(is_recorded) {
        return None;
    }
    let warning = leftovers::warning(set.status.as_ref(), rollup);
    let action = Action::Record { set: object.clone(), before: set.status.clone(), after, warning };
    let end_of_grace = duration::later(context.started(TimerId::new(last_report(set))), PROGRESS_GRACE);
    // Whoever waits for Ready then finds the Events in place.
    let due = if settled { Due::Last } else { Due::At(end_of_grace) };
    Some(Finding::internal(object, reason::STATUS, action).about(last_report(set)).due(due))
}

fn status(set: &Set, rollup: &Rollup, context: &Context) -> Status {
    let (reason, message) = readiness(set, rollup);
    let remarks = missing_labels::summary(rollup).into_iter().chain(leftovers::summary(rollup));
    let message = [message].into_iter().chain(remarks).collect::<Vec<_>>().join("; ");
    let ready = Condition::new(
        "Ready",
        (reason == reason::RECONCILED).into(),
        reason.as_str(),
        &message,
        set.generation,
        context.now,
    );
    let total = rollup.total();
    Status {
        observed_generation: set.generation,
        conditions: vec![ready.following(set.status.as_ref().map_or(&[], |stored| &stored.conditions))],
        selected_namespaces: total.namespaces,
        desired_policies: total.desired,
        ready_policies: total.ready,
        failed_policies: total.failed,
        leftover_policies: Some(total.leftover),
        failures: rollup.failures().take(MOST_FAILURES).cloned().collect(),
        namespaces_missing_labels: rollup.missing_labels.len().try_into().unwrap_or(u32::MAX),
        missing_labels: missing_labels::listed(rollup),
    }
}

fn readiness(set: &Set, rollup: &Rollup) -> (Reason, String) {
    let Counts { namespaces, desired, ready, pending, failed, .. } = rollup.total();
    let policies = |count: u32| counted(count as usize, "policy", "policies");
    // A postponed delete is the result of another failure, so that failure is named first.
    let cause = |reason: Reason| {
        rollup.failures().find(|failure| failure.reason == reason.as_str()).map(|failure| (reason, failure))
    };
    // Deletes stay blocked only while the status has the reason NothingSelected, so no other reason may replace it.
    let failure = [reason::NOTHING_SELECTED, reason::WRITE_FAILED, reason::CONFLICT].into_iter().find_map(cause);
    match (&set.rules, failure.or_else(|| Some((reason::WRITE_FAILED, rollup.failures().next()?)))) {
        (Err(why), _) => (reason::INVALID_SPEC, why.to_string()),
        (Ok(rules), _) if rules.suspend => {
            (reason::SUSPENDED, "suspend is true, so the policies stay as they are".to_owned())
        }
        (_, Some((reason, it))) => {
            (reason, format!("{} failed; {}/{}: {}", policies(failed), it.namespace, it.name, it.message))
        }
        _ if pending > 0 => {
            let pending = policies(pending);
            (reason::PROGRESSING, format!("{ready} of {desired} in place, and {pending} to create, update or delete"))
        }
        _ => {
            let namespaces = counted(namespaces as usize, "namespace", "namespaces");
            (reason::RECONCILED, format!("{} in place in {namespaces}", policies(ready)))
        }
    }
}

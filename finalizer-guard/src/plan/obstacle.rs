//! What is in a guard's way, and what a person can do about it.

use outrigger_common::{Cause, Condition, Context, Error, WatchStatus};

use super::finding::Reason;
use crate::{
    api::GroupResource,
    state::{Guard, State},
};

pub struct Obstacle {
    pub reason: Reason,
    pub message: String,
}

/// The first thing that blocks the guard.
pub fn find(state: &State, guard: &Guard, context: &Context) -> Option<Obstacle> {
    if let Err(error) = &guard.grace {
        return Some(Obstacle { reason: Reason::InvalidSpec, message: error.to_string() });
    }
    if let Some(put_back) = &guard.put_back {
        let message = format!(
            "a listed finalizer was put on {} after the operator's pods had gone, so the operator lives on under \
             another name; nothing is stripped until the guard is edited",
            put_back.object
        );
        return Some(Obstacle { reason: Reason::FinalizerPutBack, message });
    }
    let shared = |resource| Some((state.unreadable_guard(&resource)?, resource));
    if let Some((other, resource)) = guard.resources().into_iter().find_map(shared) {
        let message = format!(
            "guard {other} does not parse, and may guard {resource} too; none is stripped until it is fixed or deleted"
        );
        return Some(Obstacle { reason: Reason::GuardUnreadable, message });
    }
    let unreadable = guard.resources().iter().find_map(|resource| of_resource(state, guard, resource, context));
    unreadable.or_else(|| of_strips(guard)).or_else(|| of_holds(guard))
}

/// What the controller last ran into. `check` can't find that itself: it has other permissions, and tries no write.
pub fn recorded(guard: &Guard) -> Option<Obstacle> {
    let is_current = |condition: &&Condition| condition.observed_generation == guard.generation;
    let ready = guard.status.conditions.iter().filter(is_current).find(|condition| condition.type_ == "Ready")?;
    let reasons = [
        Reason::MissingRight,
        Reason::WebhookFailing,
        Reason::WriteRefused,
        Reason::ApiFailing,
        Reason::GuardUnreadable,
        Reason::InvalidSpec,
    ];
    let reason = reasons.into_iter().find(|reason| reason.as_str() == ready.reason)?;
    Some(Obstacle { reason, message: format!("the controller last reported: {}", ready.message) })
}

fn of_resource(state: &State, guard: &Guard, resource: &GroupResource, context: &Context) -> Option<Obstacle> {
    let is_narrowed = guard
        .spec
        .resources
        .iter()
        .any(|guarded| guarded.namespaces.is_some() && guarded.group_resource() == *resource);
    match (state.served(resource), state.list_status(resource, context)) {
        (Some(served), _) if is_narrowed && !served.namespaced => {
            let message = format!("{resource} is cluster-scoped, so its entry can't have namespaces");
            Some(Obstacle { reason: Reason::InvalidSpec, message })
        }
        (_, WatchStatus::Failing(error)) => {
            let message = format!("cannot read {resource}: {error}");
            // While conversions fail, the API server may only say that its storage is not ready.
            Some(match state.crd(resource).and_then(|crd| crd.converter.as_ref()) {
                Some(webhook) if error.cause == Cause::Unavailable => Obstacle {
                    reason: Reason::WebhookFailing,
                    message: format!("its conversion webhook is {webhook}; {message}"),
                },
                _ => Obstacle { reason: lasting(error).unwrap_or(Reason::ApiFailing), message },
            })
        }
        (None, _) if state.crds.get(&resource.crd_name()).is_some() => {
            Some(Obstacle { reason: Reason::ApiFailing, message: format!("the CRD {resource} serves no version") })
        }
        _ => None,
    }
}

fn of_strips(guard: &Guard) -> Option<Obstacle> {
    guard.counts.failures().find_map(|(key, error)| {
        let reason = lasting(error)?;
        Some(Obstacle { reason, message: format!("cannot strip {} {}: {error}", key.resource, key.name) })
    })
}

/// A hold that comes and goes with a short-lived object can look like a write loop, and is none.
fn of_holds(guard: &Guard) -> Option<Obstacle> {
    guard.hold_failures.iter().filter(|(_, error)| error.cause != Cause::WriteLoop).find_map(|(workload, error)| {
        let fix = if error.cause == Cause::MissingRight { ", which the hold component does" } else { "" };
        Some(Obstacle {
            reason: lasting(error)?,
            message: format!("cannot change the hold on {workload}: {error}{fix}"),
        })
    })
}

/// The reason for a failure that will not pass by itself.
fn lasting(error: &Error) -> Option<Reason> {
    match error.cause {
        Cause::MissingRight => Some(Reason::MissingRight),
        Cause::Unavailable if error.to_string().contains("webhook") => Some(Reason::WebhookFailing),
        Cause::Refused | Cause::WriteLoop => Some(Reason::WriteRefused),
        _ => None,
    }
}

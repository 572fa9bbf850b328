//! What blocks a guard, and what a person can do about it.

use outrigger_common::{Cause, Command, Condition, Context, Error, Mode, Reason, WatchStatus};

use super::{finding::Obstacle, other_operator, webhook};
use crate::{
    action,
    api::GroupResource,
    plan::reason,
    state::{Guard, ObjectKey, Stage, State},
};

/// The first thing that blocks the guard.
pub fn find(state: &State, guard: &Guard, context: &Context) -> Option<Obstacle> {
    if let Err(error) = &guard.grace {
        return Some(Obstacle::new(reason::INVALID_SPEC, error.to_string()));
    }
    if let Some(put_back) = &guard.put_back {
        let message = format!(
            "a listed finalizer was added to {} after the operator's pods were gone, so the operator still runs under \
             another name; no finalizer is removed until the guard is edited",
            put_back.object
        );
        return Some(Obstacle::new(reason::FINALIZER_PUT_BACK, message));
    }
    let other = guard.inquiries.obstacle().filter(|_| guard.operator.stage == Stage::Ambiguous);
    let shared = |resource| Some((state.unreadable_guard(&resource)?, resource));
    if let Some((other, resource)) = guard.resources().into_iter().find_map(shared) {
        let message = format!(
            "guard {other} does not parse, and may guard {resource} too; no finalizer is removed until it is fixed or deleted"
        );
        return Some(Obstacle::new(reason::GUARD_UNREADABLE, message));
    }
    let unreadable = guard.resources().iter().find_map(|resource| of_resource(state, guard, resource, context));
    unreadable
        .or_else(|| Some(other_operator::obstacle(guard, other?)))
        .or_else(|| of_strips(state, guard))
        .or_else(|| of_holds(guard))
        .or_else(|| foreseen(state, guard, context))
        .or_else(|| webhook::blocking_deletes(state, guard, context))
}

/// What the controller last ran into. `check` can't find that itself: it has other permissions, and tries no write.
pub fn recorded(guard: &Guard) -> Option<Obstacle> {
    let is_current = |condition: &&Condition| condition.observed_generation == guard.generation;
    let ready = guard.status.conditions.iter().filter(is_current).find(|condition| condition.type_ == "Ready")?;
    let reasons = [
        reason::MISSING_RIGHT,
        reason::WEBHOOK_FAILING,
        reason::WRITE_REFUSED,
        reason::API_FAILING,
        reason::GUARD_UNREADABLE,
        reason::INVALID_SPEC,
        reason::NAMESPACE_MISSING,
    ];
    let reason = reasons.into_iter().find(|reason| reason.as_str() == ready.reason)?;
    Some(Obstacle::new(reason, format!("the controller last reported: {}", ready.message)))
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
            Some(Obstacle::new(reason::INVALID_SPEC, message))
        }
        (_, WatchStatus::Failing(error)) => {
            let message = format!("cannot read {resource}: {error}");
            // While conversions fail, the API server may only say that its storage is not ready.
            Some(match state.crd(resource).and_then(|crd| crd.converter.as_ref()) {
                Some(webhook) if error.cause == Cause::Unavailable => {
                    Obstacle::new(reason::WEBHOOK_FAILING, format!("its conversion webhook is {webhook}; {message}"))
                }
                _ => Obstacle {
                    reason: lasting(error).unwrap_or(reason::API_FAILING),
                    message,
                    failed_read: Some(error.cause),
                },
            })
        }
        (None, _) if state.crds.get(&resource.crd_name()).is_some() => {
            Some(Obstacle::new(reason::API_FAILING, format!("the CRD {resource} serves no version")))
        }
        _ => None,
    }
}

fn of_strips(state: &State, guard: &Guard) -> Option<Obstacle> {
    guard.counts.failures().find_map(|(key, error)| {
        if action::is_namespace_missing(&key.name, error) {
            return of_missing_namespace(key);
        }
        let fix = webhook::named_in(state, &error.to_string()).map(|fix| format!("{fix}. The API server said: "));
        let message = format!("cannot remove finalizers from {key}: {}{error}", fix.unwrap_or_default());
        Some(Obstacle::new(lasting(error)?, message))
    })
}

/// What a strip would run into, for the commands that try none.
fn foreseen(state: &State, guard: &Guard, context: &Context) -> Option<Obstacle> {
    if context.mode() == Mode::Run || !guard.needs_related() {
        return None;
    }
    let mut objects = guard.resources().into_iter().flat_map(|resource| guard.counts.of(resource, None));
    let has_no_namespace = |key: &ObjectKey| {
        key.name.namespace.as_ref().is_some_and(|namespace| state.related.lacks_namespace(namespace, context))
    };
    match objects.find(|(key, object)| guard.wants(*object) && has_no_namespace(key)) {
        Some((key, _)) => of_missing_namespace(key),
        None => webhook::blocking_strips(state, guard, context),
    }
}

fn of_missing_namespace(key: &ObjectKey) -> Option<Obstacle> {
    let namespace = key.name.namespace.as_ref()?;
    let create = Command::kubectl(&["create", "namespace", namespace]);
    let message = format!(
        "cannot remove finalizers from {key}, because namespace {namespace} no longer exists. Before Kubernetes 1.37, the API server accepts the update only if you create it again: {create}. You can delete it afterwards"
    );
    Some(Obstacle::new(reason::NAMESPACE_MISSING, message))
}

/// A hold that comes and goes with a short-lived object can look like a write loop, and is none.
fn of_holds(guard: &Guard) -> Option<Obstacle> {
    guard.hold_failures.iter().filter(|(_, error)| error.cause != Cause::WriteLoop).find_map(|(workload, error)| {
        let fix = if error.cause == Cause::Forbidden { ", which the hold component does" } else { "" };
        Some(Obstacle::new(lasting(error)?, format!("cannot change the hold on {workload}: {error}{fix}")))
    })
}

/// The reason for a failure that will not pass by itself.
fn lasting(error: &Error) -> Option<Reason> {
    match error.cause {
        Cause::Forbidden => Some(reason::MISSING_RIGHT),
        Cause::Unavailable if error.to_string().contains("webhook") => Some(reason::WEBHOOK_FAILING),
        Cause::Refused | Cause::WriteLoop => Some(reason::WRITE_REFUSED),
        _ => None,
    }
}

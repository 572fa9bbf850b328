//! Says why a guard has stopped although its listed operators are gone.

use outrigger_common::{Cause, ObjectRef, Reason, text};

use super::finding::Obstacle;
use crate::{
    api::Workload,
    owner::Owner,
    plan::reason,
    state::{Guard, Origin},
};

pub fn obstacle(guard: &Guard, owner: &Owner) -> Obstacle {
    let pass = if guard.origin == Origin::File { "pass" } else { "run the controller with" };
    // The flag at the end must not be cut off.
    let evidence = text::shorten(owner.evidence.first().cloned().unwrap_or_default(), 400);
    let (reason, message) = match (owner.workloads.first(), &owner.failure) {
        (Some(found), _) if found.namespace().is_some() => {
            let (reason, message) = of_workload(guard, found, &evidence);
            (reason, format!("{message} If it is unrelated, {pass} --ignore-workload={}", found.key()))
        }
        (Some(user), _) => {
            let ignore = format!("If that is no operator, {pass} --ignore-user={}", user.name());
            (reason::OPERATOR_UNKNOWN, format!("no finalizer is removed. {evidence} {ignore}"))
        }
        (None, Some(error)) => {
            let reason = if error.cause == Cause::Forbidden { reason::MISSING_RIGHT } else { reason::API_FAILING };
            let message =
                format!("cannot tell whether another workload is the operator, so no finalizer is removed: {error}");
            return Obstacle { reason, message, failed_read: Some(error.cause) };
        }
        (None, None) => (
            reason::OPERATOR_UNKNOWN,
            format!("no finalizer is removed, because the operator may still run. {evidence}"),
        ),
    };
    Obstacle::new(reason, message)
}

fn of_workload(guard: &Guard, found: &ObjectRef, evidence: &str) -> (Reason, String) {
    let is_namesake = |listed: &&Workload| *listed.name == *found.name() && listed.kind.resource().is(found.resource());
    let unseen = guard.spec.operators.iter().find(|listed| !guard.operator.seen.contains(listed));
    let has_moved = guard.awaited().find(is_namesake).filter(|_| !guard.spec.limits_namespaces());
    let stop = format!("but {found} exists, so no finalizer is removed. {evidence}");
    if let (Some(listed), None) = (unseen, has_moved) {
        let message = format!("{listed} was never seen, {stop} If you meant that one, correct spec.operators.");
        return (reason::SIMILAR_NAME, message);
    }
    let listed = has_moved.or(guard.awaited().next()).map(ToString::to_string).unwrap_or_default();
    let instance =
        has_moved.map_or("", |_| " If it is another instance, set namespaces in each entry of spec.resources.");
    (
        reason::OPERATOR_MOVED,
        format!("{listed} is gone, {stop} If that is the operator, put it in spec.operators.{instance}"),
    )
}

//! Which finalizers of one object go, and when.

use std::{collections::BTreeSet, time::Duration};

use outrigger_common::{Context, ObjectRef, Source, Stored};

use super::{finding::Finding, report};
use crate::{
    action::{Action, Edit, Strip},
    state::{Claims, Guard, ObjectKey, Origin, Stage, State, Wait},
};

pub fn plan(state: &State, key: &ObjectKey, context: &Context) -> Option<Finding> {
    let Stored { object, value } = state.object(key)?;
    let claims = match value {
        Ok(finalizers) => Claims { state, key, finalizers },
        Err(why) => return Some(Finding::unreadable(object, why)),
    };
    match claims.finalizers.iter().filter_map(|finalizer| claims.fate(finalizer)).min() {
        Some(wait) => strip(&claims, object, wait, context),
        None => spare(&claims, object, context.explain),
    }
}

fn strip(claims: &Claims, object: &ObjectRef, wait: Wait, context: &Context) -> Option<Finding> {
    let (going, staying): (Vec<_>, Vec<_>) = claims.finalizers.iter().partition(|name| claims.fate(name) == Some(wait));
    let lists_one = |guard: &&Guard| going.iter().any(|finalizer| guard.lists(claims.key, finalizer));
    let guards: Vec<_> = claims.state.guards.values().filter(lists_one).collect();
    let guard = guards.iter().find(|guard| claims.is_wanted_by(guard))?;
    let (reason, cause) = match guard.operator.stage {
        _ if claims.crd_wait(guard) == claims.lapse(guard) => ("CrdDeleted", "its CRD is being deleted".into()),
        Stage::Gone(_) => ("OperatorGone", report::gone(guard)),
        _ => ("OperatorGone", "the operator is deleted, and its pods may still run".into()),
    };
    let state = if claims.finalizers.terminating { "is stuck on" } else { "carries" };
    let message = format!("{state} {}; guard {}: {cause}", going.join(", "), guard.name());
    let strip = Strip {
        key: claims.key.clone(),
        edit: Edit {
            object: object.clone(),
            before: claims.finalizers.names.clone(),
            after: staying.into_iter().map(Box::from).collect(),
        },
        guards: guards.iter().map(|guard| guard.name().clone()).collect(),
        evidence: evidence(claims, &guards, context),
    };
    let due = wait.due(guard.grace.clone().unwrap_or(Duration::ZERO), context.now);
    Some(Finding::notice(object, reason, message).action("strip", Action::Strip(strip)).due(due))
}

/// All the guards, since a new one may claim the object, and then whatever each operator's state rests on.
fn evidence(claims: &Claims, guards: &[&Guard], context: &Context) -> Vec<Source> {
    let operators = guards.iter().flat_map(|guard| guard.awaited());
    let mut sources: BTreeSet<_> = operators.flat_map(|operator| [operator.source(), operator.pods()]).collect();
    if guards.iter().any(|guard| claims.crd_wait(guard).is_some()) {
        sources.insert(claims.key.resource.crd());
    }
    claims.state.guard_source(context).into_iter().chain(sources).collect()
}

fn spare(claims: &Claims, object: &ObjectRef, explain: bool) -> Option<Finding> {
    let is_ours = |guard: &Guard| guard.origin != Origin::Bystander;
    let finalizer = claims.finalizers.iter().find(|finalizer| claims.claimants(finalizer).any(is_ours))?;
    let keeper = claims.claimants(finalizer).find(|guard| claims.lapse(guard).is_none());
    if let Some(guard) = claims
        .state
        .unreadable_guard(&claims.key.resource)
        .filter(|_| keeper.is_none() && claims.finalizers.terminating)
    {
        let message = format!("is stuck on {finalizer}, but guard {guard} does not parse, and may list it");
        return Some(Finding::notice(object, "Stuck", message));
    }
    let is_stuck = claims.finalizers.terminating && keeper.is_some_and(|guard| guard.operator.stage != Stage::Guarding);
    if !is_stuck && !explain {
        return None;
    }
    let Some(keeper) = keeper else {
        let why = match claims.state.unreadable_guard(&claims.key.resource) {
            Some(_) => "nobody has deleted it, and a guard does not parse",
            None => "nobody has deleted it; that takes release: All, and an operator that was seen",
        };
        return Some(Finding::fine(object, "NotDeleted", format!("carries {finalizer}, but {why}")));
    };
    let why = match keeper.operator.stage {
        Stage::Unknown => return None,
        Stage::Guarding => "has an operator that exists",
        Stage::Invalid => "is invalid",
        Stage::Unarmed => "is unarmed",
        Stage::Held(_) | Stage::Leaving | Stage::Gone(_) => "has stopped, because a finalizer was put back",
    };
    let guard = keeper.name();
    Some(if is_stuck {
        Finding::notice(object, "Stuck", format!("is stuck on {finalizer}, but guard {guard} {why}"))
    } else {
        Finding::fine(object, "Guarded", format!("carries {finalizer}, and guard {guard} {why}"))
    })
}

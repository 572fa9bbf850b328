//! Decides which finalizers to remove from one object, and when.

use std::{collections::BTreeSet, time::Duration};

use outrigger_common::{Context, Source};

use super::{finding::Finding, report};
use crate::{
    action::{Action, Edit, Strip},
    api::{Removal, Workload},
    plan::reason,
    state::{Claims, Guard, ObjectKey, Origin, Stage, State, Wait},
};

pub fn plan(state: &State, key: &ObjectKey, context: &Context) -> Option<Finding> {
    let Some(claims) = Claims::on(state, key) else { return state.object(key)?.unreadable() };
    match claims.finalizers.iter().filter_map(|finalizer| claims.fate(finalizer)).min() {
        Some(wait) => strip(&claims, wait, context),
        None => spare(&claims, context.explain),
    }
}

fn strip(claims: &Claims, wait: Wait, context: &Context) -> Option<Finding> {
    let (going, staying): (Vec<_>, Vec<_>) = claims.finalizers.iter().partition(|name| claims.fate(name) == Some(wait));
    let lists_one = |guard: &&Guard| going.iter().any(|finalizer| guard.lists(claims.key, finalizer));
    let guards: Vec<_> = claims.state.guards.values().filter(lists_one).collect();
    let guard = guards.iter().find(|guard| claims.is_wanted_by(guard))?;
    let (reason, cause) = match guard.operator.stage {
        _ if claims.crd_wait(guard) == claims.lapse(guard) => (reason::CRD_DELETED, "its CRD is being deleted".into()),
        Stage::Gone(_) => (reason::OPERATOR_GONE, report::gone(guard)),
        _ => (reason::OPERATOR_GONE, "the operator is deleted, and its pods may still run".into()),
    };
    let state = if claims.object.is_terminating() { "it is waiting for" } else { "it has" };
    let message = format!("{state} the finalizer {}; {cause} (guard {})", going.join(", "), guard.name());
    let strip = Strip {
        key: claims.key.clone(),
        edit: Edit {
            object: claims.object.clone(),
            before: claims.finalizers.names.clone(),
            after: staying.into_iter().map(Box::from).collect(),
        },
        removal: Removal {
            time: format!("{:.0}", context.now),
            resource: claims.key.resource.to_string(),
            namespace: claims.object.namespace().map(Into::into),
            name: claims.object.name().to_owned(),
            finalizers: going.into_iter().map(Into::into).collect(),
        },
        guards: guards.iter().map(|guard| guard.name().clone()).collect(),
        evidence: evidence(claims, &guards, context),
    };
    let is_unanswered = wait == Wait::Over && !guards.iter().all(|guard| claims.is_cleared_by(guard));
    let wait = if is_unanswered { Wait::Indefinite } else { wait };
    let due = wait.due(guard.grace.clone().unwrap_or(Duration::ZERO), context.now);
    let finding = Finding::notice(claims.object, reason, message).action("strip", Action::Strip(strip));
    Some(finding.past_tense("removed finalizers from").due(due))
}

/// All the guards, since a new one may claim the object, and then whatever each operator's state rests on.
fn evidence(claims: &Claims, guards: &[&Guard], context: &Context) -> Vec<Source> {
    let mut sources = BTreeSet::new();
    for guard in guards {
        let workloads = if guard.spec.limits_namespaces() { Workload::source } else { Workload::in_any_namespace };
        sources.extend(guard.awaited().flat_map(|operator| [workloads(operator), operator.pods()]));
    }
    if guards.iter().any(|guard| claims.crd_wait(guard).is_some()) {
        sources.insert(claims.key.resource.crd());
    }
    claims.state.guard_source(context).into_iter().chain(sources).collect()
}

fn spare(claims: &Claims, explain: bool) -> Option<Finding> {
    let is_ours = |guard: &Guard| guard.origin != Origin::Bystander;
    let finalizer = claims.finalizers.iter().find(|finalizer| claims.claimants(finalizer).any(is_ours))?;
    let keeper = claims.claimants(finalizer).find(|guard| claims.lapse(guard).is_none());
    if let Some(guard) = claims
        .state
        .unreadable_guard(&claims.key.resource)
        .filter(|_| keeper.is_none() && claims.object.is_terminating())
    {
        let message =
            format!("it is waiting for the finalizer {finalizer}, but guard {guard} does not parse, and may list it");
        return Some(Finding::notice(claims.object, reason::STUCK, message));
    }
    let is_stuck =
        claims.object.is_terminating() && keeper.is_some_and(|guard| guard.operator.stage != Stage::Guarding);
    if !is_stuck && !explain {
        return None;
    }
    let Some(keeper) = keeper else {
        let why = match claims.state.unreadable_guard(&claims.key.resource) {
            Some(_) => "it has not been deleted, and a guard does not parse",
            None => "it has not been deleted; the guard would need release: All, and to have seen its operator",
        };
        return Some(Finding::fine(
            claims.object,
            reason::NOT_DELETED,
            format!("it has the finalizer {finalizer}, but {why}"),
        ));
    };
    let why = match keeper.operator.stage {
        Stage::Unknown => return None,
        Stage::Guarding => "lists an operator that still exists",
        Stage::Ambiguous => "has stopped, because something else may be its operator",
        Stage::Invalid => "is invalid",
        Stage::Unarmed => "has never seen its operator",
        Stage::Held(_) | Stage::Leaving | Stage::Gone(_) => "has stopped, because a finalizer was added again",
    };
    let guard = keeper.name();
    Some(if is_stuck {
        let message = format!("it is waiting for the finalizer {finalizer}, but guard {guard} {why}");
        let finding = Finding::notice(claims.object, reason::STUCK, message);
        // A rescue does not report on the guards in the cluster, so only this finding can make it fail.
        if keeper.origin == Origin::Bystander { finding.blocked() } else { finding }
    } else {
        Finding::fine(
            claims.object,
            reason::GUARDED,
            format!("it has the finalizer {finalizer}, and guard {guard} {why}"),
        )
    })
}

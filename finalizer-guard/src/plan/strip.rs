//! Which finalizers of one object go, and when.

use std::{collections::BTreeSet, time::Duration};

use outrigger_common::{Context, ObjectRef, Source, Stored};

use super::{
    Finding,
    operator::{Stage, Wait},
    report,
};
use crate::{
    action::{Action, Edit, Strip},
    finalizer::Finalizers,
    state::{Guard, ObjectKey, ObjectState, Origin, State},
};

/// One object, and the guards that have a say in it.
struct Case<'a> {
    state: &'a State,
    key: &'a ObjectKey,
    finalizers: &'a Finalizers,
}

impl<'a> Case<'a> {
    fn claimants(&self, finalizer: &str) -> impl Iterator<Item = &'a Guard> {
        self.state.guards.values().filter(move |guard| guard.lists(self.key, finalizer))
    }

    /// When the guard stops guarding the object. `None` if there is no end in sight.
    fn lapse(&self, guard: &Guard) -> Option<Wait> {
        let departure = match guard.operator.stage {
            Stage::Held(_) if guard.stripped_once.contains(self.key) => Some(Wait::ForPods),
            Stage::Held(wait) | Stage::Gone(wait) => Some(wait),
            Stage::Leaving => Some(Wait::ForPods),
            Stage::Unknown | Stage::Invalid | Stage::Unarmed | Stage::Guarding => None,
        };
        departure.into_iter().chain(self.crd_wait(guard)).min().filter(|_| guard.put_back.is_none())
    }

    /// Deleting a CRD deletes all its objects, and then the operator can't put a finalizer back.
    fn crd_wait(&self, guard: &Guard) -> Option<Wait> {
        guard.operator.crd_waits.get(&*self.key.resource).copied().filter(|_| self.finalizers.terminating)
    }

    fn is_wanted_by(&self, guard: &Guard) -> bool {
        (self.finalizers.terminating || guard.releases_all()) && guard.origin != Origin::Bystander
    }

    /// A finalizer goes when one guard wants it gone and no guard that lists it still guards it.
    fn fate(&self, finalizer: &str) -> Option<Wait> {
        if self.state.unreadable_guard(&self.key.resource).is_some()
            || !self.claimants(finalizer).any(|guard| self.is_wanted_by(guard))
        {
            return None;
        }
        self.claimants(finalizer).try_fold(Wait::Over, |longest, guard| Some(longest.max(self.lapse(guard)?)))
    }

    fn strip(&self, object: &ObjectRef, wait: Wait, context: &Context) -> Option<Finding> {
        let (going, staying): (Vec<_>, Vec<_>) = self.finalizers.iter().partition(|name| self.fate(name) == Some(wait));
        let lists_one = |guard: &&Guard| going.iter().any(|finalizer| guard.lists(self.key, finalizer));
        let guards: Vec<_> = self.state.guards.values().filter(lists_one).collect();
        let guard = guards.iter().find(|guard| self.is_wanted_by(guard))?;
        let (reason, cause) = match guard.operator.stage {
            _ if self.crd_wait(guard) == self.lapse(guard) => ("CrdDeleted", "its CRD is being deleted".into()),
            Stage::Gone(_) => ("OperatorGone", report::gone(guard)),
            _ => ("OperatorGone", "the operator is deleted, and its pods may still run".into()),
        };
        let state = if self.finalizers.terminating { "is stuck on" } else { "carries" };
        let message = format!("{state} {}; guard {}: {cause}", going.join(", "), guard.name());
        let strip = Strip {
            key: self.key.clone(),
            edit: Edit {
                object: object.clone(),
                before: self.finalizers.names.clone(),
                after: staying.into_iter().map(Box::from).collect(),
            },
            guards: guards.iter().map(|guard| guard.name().clone()).collect(),
            evidence: self.evidence(&guards, context),
        };
        let due = wait.due(guard.grace.clone().unwrap_or(Duration::ZERO), context.now);
        Some(Finding::notice(object, reason, message).action("strip", Action::Strip(strip)).due(due))
    }

    /// All the guards, since a new one may claim the object, and then whatever each operator's state rests on.
    fn evidence(&self, guards: &[&Guard], context: &Context) -> Vec<Source> {
        let operators = guards.iter().flat_map(|guard| guard.awaited());
        let mut sources: BTreeSet<_> = operators.flat_map(|operator| [operator.source(), operator.pods()]).collect();
        if guards.iter().any(|guard| self.crd_wait(guard).is_some()) {
            sources.insert(self.key.resource.crd());
        }
        self.state.guard_source(context).into_iter().chain(sources).collect()
    }

    fn spare(&self, object: &ObjectRef, explain: bool) -> Option<Finding> {
        let is_ours = |guard: &Guard| guard.origin != Origin::Bystander;
        let finalizer = self.finalizers.iter().find(|finalizer| self.claimants(finalizer).any(is_ours))?;
        let keeper = self.claimants(finalizer).find(|guard| self.lapse(guard).is_none());
        if let Some(guard) =
            self.state.unreadable_guard(&self.key.resource).filter(|_| keeper.is_none() && self.finalizers.terminating)
        {
            let message = format!("is stuck on {finalizer}, but guard {guard} does not parse, and may list it");
            return Some(Finding::notice(object, "Stuck", message));
        }
        let is_stuck =
            self.finalizers.terminating && keeper.is_some_and(|guard| guard.operator.stage != Stage::Guarding);
        if !is_stuck && !explain {
            return None;
        }
        let Some(keeper) = keeper else {
            let why = match self.state.unreadable_guard(&self.key.resource) {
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
}

pub fn plan(state: &State, key: &ObjectKey, context: &Context) -> Option<Finding> {
    let Stored { object, value } = state.object(key)?;
    let case = match value {
        Ok(finalizers) => Case { state, key, finalizers },
        Err(why) => return Some(Finding::unreadable(object, why)),
    };
    match case.finalizers.iter().filter_map(|finalizer| case.fate(finalizer)).min() {
        Some(wait) => case.strip(object, wait, context),
        None => case.spare(object, context.explain),
    }
}

/// How the object counts in the guard's counts, if it does.
pub fn object_state(state: &State, guard: &Guard, key: &ObjectKey) -> Option<ObjectState> {
    let finalizers = state.object(key)?.value.as_ref().ok().filter(|finalizers| guard.lists_any(key, finalizers))?;
    let case = Case { state, key, finalizers };
    let due = finalizers.iter().any(|name| guard.lists(key, name) && case.fate(name) == Some(Wait::Over));
    Some(ObjectState { terminating: finalizers.terminating, due })
}

/// Whether a guard whose operator may be running lists the finalizer.
pub fn is_still_guarded(state: &State, key: &ObjectKey, finalizer: &str) -> bool {
    let may_run = |guard: &&Guard| !matches!(guard.operator.stage, Stage::Gone(_));
    state.guards.values().filter(may_run).any(|guard| guard.lists(key, finalizer))
}

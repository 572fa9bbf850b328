//! Decides when to add a hold to an operator's workload, and when to remove it.

use std::{collections::BTreeSet, iter, time::Duration};

use outrigger_common::{Context, Due, ObjectRef, Reason, Source, Stored, WatchStatus};

use super::finding::Finding;
use crate::{
    action::{Action, Edit},
    api::{self, Workload},
    objects::Finalizers,
    plan::reason,
    state::{Guard, GuardsFrom, Origin, Stage, State, Wait},
};

struct Case<'a> {
    state: &'a State,
    workload: &'a Workload,
    object: &'a ObjectRef,
    finalizers: &'a Finalizers,
    context: &'a Context<'a>,
}

pub fn plan(state: &State, workload: &Workload, context: &Context) -> Vec<Finding> {
    let Some(Stored { object, value: Ok(finalizers) }) = state.workloads.get(workload) else { return Vec::new() };
    if !state.is_in_scope(object.key()) {
        return Vec::new();
    }
    let case = Case { state, workload, object, finalizers, context };
    // The API server accepts a finalizer that is listed twice. One patch removes every copy.
    let holders: BTreeSet<_> = finalizers.iter().filter_map(api::holder).collect();
    let held = holders.into_iter().filter_map(|guard| case.review(guard));
    held.chain(state.guards.values().filter_map(|guard| case.take(guard))).collect()
}

impl Case<'_> {
    fn is_held_for(&self, guard: &Guard) -> bool {
        guard.may_hold()
            && guard.spec.operators.contains(self.workload)
            && !matches!(guard.operator.stage, Stage::Invalid | Stage::Unarmed)
    }

    fn take(&self, guard: &Guard) -> Option<Finding> {
        let needed = guard.origin == Origin::Cluster
            && guard.operator.stage == Stage::Guarding
            && self.is_held_for(guard)
            && guard.counts.objects() > 0;
        // The API server refuses a new finalizer on a terminating object.
        if !needed || self.object.is_terminating() || self.finalizers.is_held_by(guard.name()) {
            return None;
        }
        let hold = api::hold_of(guard.name());
        let after = self.finalizers.iter().chain(iter::once(&*hold)).map(Box::from).collect();
        let message = format!("it needs the finalizer {hold}, because objects still have the operator's finalizers");
        let action = self.edit(guard.name(), after, Vec::new());
        Some(
            Finding::notice(self.object, reason::HOLD_MISSING, message)
                .about(guard.name())
                .action("hold", action)
                .past_tense("added a hold to"),
        )
    }

    /// What becomes of a hold that is there.
    fn review(&self, name: &str) -> Option<Finding> {
        let guard = self.state.guards.get(name);
        let is_ours = match self.state.guards_from {
            GuardsFrom::Files => {
                self.object.is_terminating() && guard.is_some_and(|guard| guard.origin == Origin::File)
            }
            GuardsFrom::Cluster => !self.state.unreadable_guards.contains_key(name),
            GuardsFrom::Nowhere => {
                return Some(self.unhold(name, reason::HOLD_STALE, "unhold removes every hold", Vec::new()));
            }
        };
        match guard {
            _ if !is_ours => None,
            Some(guard) if guard.operator.stage == Stage::Unknown => None,
            // A typo in a guard must not remove the hold. Once the workload is deleted, there is no point in waiting
            // for that guard.
            Some(guard) if guard.operator.stage == Stage::Invalid && !self.object.is_terminating() => None,
            Some(guard) if self.is_held_for(guard) => self.review_wanted(guard),
            Some(_) => Some(self.unhold(name, reason::HOLD_STALE, "its guard no longer holds it", Vec::new())),
            None => Some(self.unhold(name, reason::HOLD_STALE, "its guard does not exist", Vec::new())),
        }
    }

    fn review_wanted(&self, guard: &Guard) -> Option<Finding> {
        let (name, grace) = (guard.name(), guard.grace.clone().unwrap_or(Duration::ZERO));
        let keep =
            |why| Some(Finding::fine(self.object, reason::HELD, format!("guard {name} holds it {why}")).about(name));
        if !self.object.is_terminating() {
            if guard.counts.objects() > 0 || !self.state.sees_all(guard, self.context) {
                return keep("while objects have a listed finalizer");
            }
            return Some(self.unhold(name, reason::HOLD_UNNEEDED, "no object has a listed finalizer", Vec::new()));
        }
        let is_listing = |resource| *self.state.list_status(resource, self.context) == WatchStatus::Syncing;
        let due = match guard.operator.stage {
            Stage::Held(Wait::Over) if !guard.counts.all_tried() || guard.resources().iter().any(is_listing) => {
                return keep("until the listed finalizers are removed");
            }
            Stage::Held(wait) => wait.due(grace, self.context.now),
            // Another workload lives on, so nothing is stripped.
            _ if self.state.has_no_terminating_objects(guard, self.context) => Due::Now,
            _ => Due::After(grace),
        };
        // Removing the hold lets the pods terminate, so an object that was deleted a moment ago must not be missed.
        let sources = guard.resources().into_iter().filter_map(|resource| self.state.source(&resource));
        let objects = sources.filter(|source| self.context.status(source).is_synced());
        let evidence = if guard.counts.terminating() == 0 { objects.collect() } else { Vec::new() };
        let why = "it is deleted, and its pods get at most gracePeriod to finish terminating objects";
        Some(self.unhold(name, reason::HOLD_OVER, why, evidence).due(due))
    }

    fn unhold(&self, guard: &str, reason: Reason, why: &str, mut evidence: Vec<Source>) -> Finding {
        let hold = api::hold_of(guard);
        evidence.extend(self.state.guard_source(self.context));
        let action =
            self.edit(guard, self.finalizers.iter().filter(|name| **name != hold).map(Box::from).collect(), evidence);
        Finding::notice(self.object, reason, format!("it has the finalizer {hold}, but {why}"))
            .about(guard)
            .action("unhold", action)
            .past_tense("removed the hold from")
    }

    fn edit(&self, guard: &str, after: Box<[Box<str>]>, evidence: Vec<Source>) -> Action {
        let edit = Edit { object: self.object.clone(), before: self.finalizers.names.clone(), after };
        Action::Hold { guard: guard.into(), edit, evidence }
    }
}

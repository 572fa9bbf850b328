//! Whether a guard's operator is gone, and for long enough.

use std::{collections::BTreeSet, hash::Hash, time::Duration};

use outrigger_common::{Context, Timer, TimerId, duration};

use super::inquiry;
use crate::{
    api::{GroupResource, Workload},
    state::{Guard, OperatorState, Stage, State, WATCH_LAG, Wait},
};

/// The operator's state, and the timers that are running. A timer that is left out is cancelled.
pub fn assess(state: &State, guard: &Guard, context: &Context) -> (OperatorState, Vec<Timer>) {
    let lacks_crd = |resource: &GroupResource| {
        context.status(&resource.crd()).is_synced() && state.crds.get(&resource.crd_name()).is_none()
    };
    let mut operator = OperatorState {
        seen: sightings(state, guard),
        was_held: guard.operator.was_held,
        without_crd: guard.resources().into_iter().filter(lacks_crd).collect(),
        ..OperatorState::default()
    };
    let Ok(grace) = guard.grace else { return (OperatorState { stage: Stage::Invalid, ..operator }, Vec::new()) };
    let mut timers = Timers { context, running: Vec::new() };
    let mut sources = guard.awaited().flat_map(|operator| [operator.source(), operator.pods()]);
    if !sources.all(|source| context.status(&source).is_synced()) {
        return (operator, Vec::new());
    }
    if operator.seen.len() < guard.operators().len() && !guard.spec.assume_installed {
        return (OperatorState { stage: Stage::Unarmed, ..operator }, Vec::new());
    }
    let is_deleted = |listed| state.workloads.get(listed).is_none_or(|workload| workload.object.is_terminating());
    if guard.awaited().all(is_deleted) && inquiry::is_blocked(guard, context) {
        return (OperatorState { stage: Stage::Ambiguous, ..operator }, Vec::new());
    }
    operator.cleared_by = inquiry::clearance(guard, context);
    operator.stage = departure(state, guard, grace, &mut operator.was_held, &mut timers);
    operator.long_gone = matches!(operator.stage, Stage::Gone(_))
        && state.sees_all(guard, context)
        && timers.run("pods gone", WATCH_LAG, None) == Wait::Over;
    for resource in guard.resources().into_iter().filter(|_| guard.spec.release_on_crd_deletion) {
        if let Some(crd) = state.crds.get(&resource.crd_name())
            && crd.object.is_terminating()
        {
            let wait = timers.run(crd.object.uid(), grace, guard.operator.crd_waits.get(&resource).copied());
            operator.crd_waits.insert(resource, wait);
        }
    }
    (operator, timers.running)
}

fn sightings(state: &State, guard: &Guard) -> BTreeSet<Workload> {
    let recorded = &guard.status.operators;
    let is_same_list = guard.operators() == recorded.iter().map(|sighting| &sighting.workload).collect();
    let was_seen = |operator: &&Workload| {
        state.workloads.contains_key(*operator)
            || guard.operator.seen.contains(*operator)
            || (is_same_list && recorded.iter().any(|sighting| sighting.seen && sighting.workload == **operator))
    };
    guard.spec.operators.iter().filter(was_seen).cloned().collect()
}

fn departure(state: &State, guard: &Guard, grace: Duration, was_held: &mut bool, timers: &mut Timers) -> Stage {
    let workloads = || guard.awaited().filter_map(|operator| state.workloads.get(operator));
    if workloads().any(|workload| !workload.object.is_terminating()) {
        *was_held = false;
        return Stage::Guarding;
    }
    let held = guard.may_hold()
        && workloads().any(|workload| workload.value.as_ref().is_ok_and(|workload| workload.is_held_by(guard.name())));
    *was_held |= held;
    let has_pods = guard.awaited().any(|operator| state.has_pods(operator));
    if !*was_held && (has_pods || workloads().next().is_some()) {
        return Stage::Leaving;
    }
    let before = if let Stage::Held(wait) | Stage::Gone(wait) = guard.operator.stage { Some(wait) } else { None };
    let wait = timers.run(guard.operators(), grace, before);
    match (held, has_pods) {
        (true, _) if state.has_no_terminating_objects(guard, timers.context) => Stage::Held(Wait::Over),
        (true, _) => Stage::Held(wait),
        (false, true) => Stage::Leaving,
        (false, false) => Stage::Gone(wait),
    }
}

struct Timers<'a> {
    context: &'a Context<'a>,
    running: Vec<Timer>,
}

impl Timers<'_> {
    /// Starts or continues the wait for `subject`.
    fn run(&mut self, subject: impl Hash, length: Duration, before: Option<Wait>) -> Wait {
        let id = TimerId::new(subject);
        let end = duration::later(self.context.started(id), length);
        self.running.push(Timer::after(id, length));
        match before {
            _ if end <= self.context.now => Wait::Over,
            // The end is worked out from two clocks, and their jitter is not a change.
            Some(Wait::Until(known)) if known.duration_since(end).abs().as_secs() == 0 => Wait::Until(known),
            _ => Wait::Until(end),
        }
    }
}

//! All the rules: one module for each repair, `stalls` for scans that hang or fail, and `setup` for those that
//! never start.
//!
//! Every write makes the operator reconcile. So each repair first finds what is wrong, then looks for a
//! [`Blocker`], and only without one proposes a write, which waits for `--settle`.

mod advice;
mod blocker;
mod count;
mod diagnosis;
mod fix;
mod operator;
mod orphans;
mod pods;
mod reason;
mod run;
mod setup;
pub mod stalls;
mod suite;
#[cfg(test)]
mod tests;
mod trouble;

use std::hash::Hash;

use outrigger_common::{Context, Due, Name, ObjectRef, Store, Stored, Timer};

use self::{blocker::Blocker, run::Run};
pub use self::{
    diagnosis::{Diagnosis, Link, Onset},
    fix::{Fix, Step},
    reason::{Category, Reason},
};
use crate::{
    action::Action,
    flags::Flags,
    state::{Key, State},
};

type Finding = outrigger_common::Finding<Action>;

/// All that a rule may look at.
#[derive(Clone, Copy)]
struct View<'a> {
    flags: &'a Flags,
    state: &'a State,
    context: &'a Context<'a>,
}

/// Something that is wrong, and the write that would fix it.
struct Fault<'a> {
    object: &'a ObjectRef,
    reason: Reason,
    message: String,
    action: Action,
}

pub fn plan(flags: &Flags, state: &State, key: &Key, context: &Context) -> Vec<Finding> {
    let view = View { flags, state, context };
    match key {
        Key::Scan(name) => parsed(state.scans.get(name), |object, scan| {
            let run = Run { view, object, scan };
            [count::plan(run)].into_iter().chain(pods::plan(run)).chain(stalls::of_scan(run)).collect()
        }),
        Key::Suite(name) => parsed(state.suites.get(name), |object, suite| {
            let stalls = view.warnings(object, stalls::suite::diagnose(view, object, suite));
            [suite::plan(view, object, suite)].into_iter().chain(stalls).collect()
        }),
        Key::Setup => {
            let mut findings = view.diagnose_all(&state.bindings, setup::of_binding);
            findings.extend(view.diagnose_all(&state.bundles, setup::of_bundle));
            findings.extend(view.diagnose_all(&state.tailored_profiles, setup::of_tailored_profile));
            findings
        }
        Key::Orphans => orphans::plan(view),
        Key::Unreadable => state
            .results
            .unreadable
            .unreadable()
            .chain(state.nodes.unreadable())
            .chain(state.pods.unreadable())
            .chain(state.raw_results.unreadable())
            .chain(state.claims.unreadable())
            .chain(state.deployments.unreadable())
            .chain(state.scan_settings.unreadable())
            .chain(state.profiles.unreadable())
            .collect(),
    }
}

/// There is no watch event when a container recovers from a crash loop, or when a scan reaches its timeout.
pub fn timers(flags: &Flags, state: &State, key: &Key, context: &Context) -> Vec<Timer> {
    let Key::Scan(name) = key else { return Vec::new() };
    let Some(scan) = state.scans.get(name).and_then(Stored::readable) else { return Vec::new() };
    let run = Run { view: View { flags, state, context }, object: scan.object, scan: scan.value };
    let times = run.pods().flat_map(|pod| pod.value.recovery_times()).chain(run.deadline());
    times.filter(|time| *time > context.now).min().map(Timer::at).into_iter().collect()
}

/// Every cause that holds up one scan, however recent.
pub fn diagnose(flags: &Flags, state: &State, scan: &Name, context: &Context) -> Vec<Diagnosis> {
    let Some(scan) = state.scans.get(scan).and_then(Stored::readable) else { return Vec::new() };
    stalls::diagnose(Run { view: View { flags, state, context }, object: scan.object, scan: scan.value }).0
}

fn parsed<T>(stored: Option<&Stored<T>>, plan: impl FnOnce(&ObjectRef, &T) -> Vec<Finding>) -> Vec<Finding> {
    match stored {
        Some(Stored { object, value: Ok(value) }) => plan(object, value),
        Some(Stored { object, value: Err(why) }) => vec![Finding::unreadable(object, why)],
        None => Vec::new(),
    }
}

impl View<'_> {
    fn diagnose_all<T>(self, store: &Store<T>, diagnose: fn(View, &ObjectRef, &T) -> Vec<Diagnosis>) -> Vec<Finding> {
        let plan = |stored| parsed(Some(stored), |object, value| self.warnings(object, diagnose(self, object, value)));
        store.all().flat_map(plan).collect()
    }

    /// A repair, or a report if it is off or blocked. The wait starts over when a blocker clears or `truth` changes.
    fn propose(self, fault: Fault, truth: impl Hash, safe: Result<(), Blocker>) -> Finding {
        let Fault { object, reason, message, action } = fault;
        let reason = reason.as_str();
        let is_on = self.flags.repairs(action.repair());
        // The flag is named last, so that naming it means that the repair would be made.
        let wanted =
            if is_on { Ok(()) } else { blocker::blocked_by(format!("--repair does not list {}", action.repair())) };
        let finding = match safe.and(wanted) {
            Ok(()) => Finding::notice(object, reason, message)
                .past_tense(action.past_tense())
                .action(action.verb(), action)
                .about(truth),
            Err(blocker) => {
                let report = Finding::notice(object, reason, format!("{message}; left alone, because {blocker}"));
                if is_on && matches!(blocker, Blocker::Unknown(_)) { report.blocked() } else { report }
            }
        };
        finding.due(Due::After(self.flags.settle))
    }
}

//! All the rules. [`repair`] has those that write, and [`diagnose`] has those that only report. The other modules serve
//! both.

mod advice;
mod blocker;
mod changes;
mod detail;
pub mod diagnose;
mod operator;
pub mod reason;
mod repair;
mod replacement;
mod run;
mod stall;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use outrigger_common::{Context, Diagnosis, Name, ObjectRef, Store, Stored, Timer};

pub use self::detail::detail;
use self::{
    diagnose::setup,
    repair::{count, orphans, pods, suite},
    run::Run,
    stall::{Onset, Stall},
};
use crate::{
    action::Action,
    flags::Flags,
    state::{Key, State, beside},
};

type Finding = outrigger_common::Finding<Action>;

/// All that a rule may look at.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    flags: &'a Flags,
    state: &'a State,
    context: &'a Context<'a>,
}

pub fn plan(flags: &Flags, state: &State, key: &Key, context: &Context) -> Vec<Finding> {
    let view = View { flags, state, context };
    match key {
        Key::Scan(name) => parsed(state.scans.get(name), |object, scan| {
            let run = Run { view, object, scan };
            let findings = [count::plan(run)].into_iter().chain(pods::plan(run)).chain(diagnose::of_scan(run));
            findings.map(|finding| view.unless_too_new(finding, scan.started.max(scan.ended))).collect()
        }),
        Key::Suite(name) => parsed(state.suites.get(name), |object, suite| {
            let stalls = view.warnings(object, diagnose::suite::diagnose(view, object, suite));
            let stalls = stalls.into_iter().map(|stall| view.unless_too_new(stall, suite.lifetime.created));
            let scans = suite.scans.iter().filter_map(|name| state.scans.get(&beside(object, name))?.readable());
            let status =
                view.unless_too_new(suite::plan(view, object, suite), scans.filter_map(|scan| scan.ended).max());
            [status].into_iter().chain(stalls).collect()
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

/// Every cause that holds up one scan, however recent, and when it began if that is known.
pub fn causes(flags: &Flags, state: &State, scan: &Name, context: &Context) -> Vec<(Diagnosis, Option<Timestamp>)> {
    let Some(scan) = state.scans.get(scan).and_then(Stored::readable) else { return Vec::new() };
    let (stalls, _) =
        diagnose::stalls(Run { view: View { flags, state, context }, object: scan.object, scan: scan.value });
    let dated = |stall: Stall| {
        let since = if let Onset::At(time) = stall.onset { Some(time) } else { None };
        (stall.into_diagnosis(), since)
    };
    stalls.into_iter().map(dated).collect()
}

fn parsed<T>(stored: Option<&Stored<T>>, plan: impl FnOnce(&ObjectRef, &T) -> Vec<Finding>) -> Vec<Finding> {
    match stored {
        Some(Stored { object, value: Ok(value) }) => plan(object, value),
        Some(Stored { object, value: Err(why) }) => vec![Finding::unreadable(object, why)],
        None => Vec::new(),
    }
}

impl View<'_> {
    fn diagnose_all<T>(self, store: &Store<T>, diagnose: fn(View, &ObjectRef, &T) -> Vec<Stall>) -> Vec<Finding> {
        let plan = |stored| parsed(Some(stored), |object, value| self.warnings(object, diagnose(self, object, value)));
        store.all().flat_map(plan).collect()
    }
}

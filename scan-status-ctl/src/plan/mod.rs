//! All the rules: one module for each repair, and one for stalls.
//!
//! Every write wakes the operator. So each repair first finds what is wrong, then looks for a
//! [`Blocker`], and only without one proposes a write, which waits for `--settle`.

mod blocker;
mod count;
mod pods;
mod reason;
mod run;
pub mod stalls;
mod suite;
#[cfg(test)]
mod tests;

use std::hash::Hash;

use outrigger_common::{Context, Due, ObjectRef, Stored};

pub use self::reason::Reason;
use self::{blocker::Blocker, run::Run};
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
            [count::plan(view, object, scan)].into_iter().chain(pods::plan(run)).chain(stalls::of_scan(run)).collect()
        }),
        Key::Suite(name) => parsed(state.suites.get(name), |object, suite| {
            [suite::plan(view, object, suite)].into_iter().chain(stalls::of_suite(view, object, suite)).collect()
        }),
        Key::Unreadable => state
            .results
            .unreadable
            .unreadable()
            .chain(state.nodes.unreadable())
            .chain(state.pods.unreadable())
            .chain(state.raw_results.unreadable())
            .chain(state.claims.unreadable())
            .collect(),
    }
}

fn parsed<T>(stored: Option<&Stored<T>>, plan: impl FnOnce(&ObjectRef, &T) -> Vec<Finding>) -> Vec<Finding> {
    match stored {
        Some(Stored { object, value: Ok(value) }) => plan(object, value),
        Some(Stored { object, value: Err(why) }) => vec![Finding::unreadable(object, why)],
        None => Vec::new(),
    }
}

impl View<'_> {
    /// A repair, or a report if it is off or blocked. The wait starts over when a blocker goes or `truth` changes.
    fn propose(self, fault: Fault, truth: impl Hash, safe: Result<(), Blocker>) -> Finding {
        let Fault { object, reason, message, action } = fault;
        let reason = reason.as_str();
        let is_on = self.flags.repairs(action.repair());
        // The flag is named last, so that naming it means that the repair would be made.
        let wanted =
            if is_on { Ok(()) } else { blocker::blocked_by(format!("--repair does not list {}", action.repair())) };
        let finding = match safe.and(wanted) {
            Ok(()) => Finding::notice(object, reason, message).action(action.verb(), action).about(truth),
            Err(blocker) => {
                let report = Finding::notice(object, reason, format!("{message}; left alone, because {blocker}"));
                if is_on && matches!(blocker, Blocker::Unknown(_)) { report.blocked() } else { report }
            }
        };
        finding.due(Due::After(self.flags.settle))
    }
}

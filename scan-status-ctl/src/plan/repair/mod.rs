//! The rules that write, with one module for each.
//!
//! Every write makes the operator reconcile. So each repair first finds what is wrong, then looks for a [`Blocker`], and
//! only without one proposes a write, which waits for `--settle`.

pub mod count;
pub mod orphans;
pub mod pods;
pub mod suite;

use std::hash::Hash;

use outrigger_common::{Due, ObjectRef, Reason};

use super::{
    Finding, View,
    blocker::{self, Blocker},
};
use crate::action::Action;

/// Something that is wrong, and the write that would fix it.
struct Fault<'a> {
    object: &'a ObjectRef,
    reason: Reason,
    message: String,
    action: Action,
}

impl View<'_> {
    /// A repair, or a report if it is off or blocked. The wait starts over when a blocker clears or `truth` changes.
    fn propose(self, fault: Fault, truth: impl Hash, safe: Result<(), Blocker>) -> Finding {
        let Fault { object, reason, message, action } = fault;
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

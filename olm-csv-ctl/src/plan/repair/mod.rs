//! The rules that write.
//!
//! [`orphan`] tells an orphaned CSV from the states that look like one. [`remedy`] hands it to [`relink`], unless only a
//! reinstall can fix it, its preconditions hold and there are no obstacles: then it goes to [`delete`]. [`reinstall`]
//! follows a delete through, and [`nudge`] makes OLM notice that a CSV or a Subscription is gone.

mod delete;
mod nudge;
mod orphan;
mod reinstall;
mod relink;
mod remedy;
pub mod surplus;

use outrigger_common::Timer;

use self::orphan::Decision;
use super::{Finding, backups, view::View};
use crate::action::{Action, Step};

/// What is left to do after a CSV or a Subscription has gone.
pub fn follow_ups(view: &View) -> Vec<Finding> {
    let mut findings: Vec<_> = view.subscriptions.iter().filter_map(|one| reinstall::plan(view, one)).collect();
    // One nudge makes OLM resolve the whole namespace.
    if !findings.iter().any(|finding| matches!(finding.action, Some(Action { step: Step::Nudge { .. }, .. }))) {
        findings.extend(nudge::stale_condition(view));
    }
    findings
}

/// Adds to the `findings` so far, because a fault in the namespace can make a delete unsafe.
pub fn orphans(view: &View, mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut orphans = Vec::new();
    for csv in &view.csvs {
        match orphan::decide(view, csv) {
            Decision::Report(found) => findings.extend(found),
            Decision::Repair(orphan) => orphans.push(orphan),
        }
    }
    remedy::plan(view, &orphans, findings)
}

pub fn timers(view: &View) -> Vec<Timer> {
    relink::timers(view).chain(backups::timers(view)).chain(reinstall::timers(view)).collect()
}

//! Delays the deletes of Jobs and pods that become overdue together.
//!
//! An object's deletion is expected if we knew its due time beforehand, or if it or a newer
//! Job of its group has just finished. Any other object that is due became overdue suddenly: its
//! retention or its labels changed, or we have just started. Such objects are collected in
//! [batches](crate::state::batches). A small batch waits until it closes, and a large one for
//! `--bulk-delay`. Nothing records a cancellation: an object that is no longer due has no delete in
//! its plan, and so leaves its batch.

use std::time::Duration;

use outrigger_common::{Context, Due, duration};

use super::{reason::Reason, retention::Finding};
use crate::{
    action::Action,
    flags::BulkLimit,
    objects::finish::Kind,
    state::{Key, State},
};

/// How late we may learn of a finish, for lag in the watch and skew between clocks.
const LONGEST_LAG: Duration = Duration::from_mins(1);

pub fn delay(mut finding: Finding, state: &State, limit: BulkLimit, context: &Context) -> Finding {
    // A wait that nobody was warned of does not count, so the finding is a new one when we take the lease.
    if context.is_standby() {
        return finding.about("standby");
    }
    let known_since = context.since(&finding);
    let Some(Action::Delete(delete)) = &mut finding.action else { return finding };
    let key = Key::of(delete);
    let follows_a_finish =
        state.recent_finishes.get(&key).is_some_and(|at| known_since < duration::later(*at, LONGEST_LAG));
    if known_since < delete.due || follows_a_finish {
        return finding;
    }
    delete.is_sudden = true;
    match state.batches.of(&key) {
        Some(batch) if batch.is_bulk => {
            finding.message = format!("{}; delayed {} by --bulk-delay", finding.message, duration::human(limit.delay));
            finding.due(Due::After(limit.delay))
        }
        Some(batch) => finding.due(Due::At(batch.closes)),
        None => finding.due(Due::At(duration::later(context.now, limit.window()))),
    }
}

/// One warning for each bulk delete, on one of its objects.
pub fn warnings(state: &State, limit: BulkLimit) -> Vec<Finding> {
    let warnings = state.batches.bulk().map(|batch| {
        let kinds = [Kind::Job, Kind::Pod].into_iter().filter(|kind| batch.count(*kind) > 0);
        let message = format!(
            "{} became overdue together, which is more than --bulk-threshold={}. They are deleted after {}. \
             To cancel, undo the change to their retention or labels, or stop the controller; job-ttl-ctl check lists them",
            kinds.map(|kind| kind.counted(batch.count(kind))).collect::<Vec<_>>().join(" and "),
            limit.threshold,
            duration::human(limit.delay),
        );
        // By the end of one window, the count is usually complete.
        Finding::warning(&batch.first, Reason::BulkDeleteDelayed.as_str(), message).about(batch.opened).due(Due::After(limit.window()))
    });
    warnings.collect()
}

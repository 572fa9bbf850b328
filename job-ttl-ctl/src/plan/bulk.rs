//! Delays the deletes of Jobs that become overdue together.
//!
//! A Job falls due in the normal course if we knew its due time beforehand, or if it has just
//! finished. Any other Job that is due has become so suddenly: its retention or its labels changed,
//! or we have just started. Such Jobs are grouped into [batches](crate::state::batches). A small
//! batch waits until it closes, and a large one for `--bulk-delay`. Nothing records a cancellation:
//! a Job that is no longer due has no delete in its plan, and so leaves its batch.

use std::time::Duration;

use outrigger_common::{Context, Due, Finding, duration, text::counted};

use super::reason::Reason;
use crate::{action::Delete, flags::BulkLimit, state::State};

/// How late we may learn that a Job has finished, for lag in the watch and skew between clocks.
const LONGEST_LAG: Duration = Duration::from_mins(1);

pub fn delay(mut finding: Finding<Delete>, state: &State, limit: BulkLimit, context: &Context) -> Finding<Delete> {
    // A wait that nobody was warned of does not count, so the finding is a new one when we take the lease.
    if context.is_standby() {
        return finding.about("standby");
    }
    let known_since = context.since(&finding);
    let Some(delete) = &mut finding.action else { return finding };
    let job = delete.job.key();
    let has_just_finished = state.just_finished.contains(job) && known_since < duration::later(delete.due, LONGEST_LAG);
    if known_since < delete.due || has_just_finished {
        return finding;
    }
    delete.is_sudden = true;
    match state.batches.of(job) {
        Some(batch) if batch.is_bulk => {
            finding.message = format!("{}; delayed {} by --bulk-delay", finding.message, duration::human(limit.delay));
            finding.due(Due::After(limit.delay))
        }
        Some(batch) => finding.due(Due::At(batch.closes)),
        None => finding.due(Due::At(duration::later(context.now, limit.window()))),
    }
}

/// One warning for each bulk delete, on one of its Jobs.
pub fn warnings(state: &State, limit: BulkLimit) -> Vec<Finding<Delete>> {
    let warnings = state.batches.bulk().map(|batch| {
        let message = format!(
            "{} became overdue together, which is more than --bulk-threshold={}. They are deleted after {}. \
             To cancel, undo the change to their retention or labels, or stop the controller; job-ttl-ctl check lists them",
            counted(batch.jobs.len(), "Job", "Jobs"),
            limit.threshold,
            duration::human(limit.delay),
        );
        // By the end of one window, the count is usually complete.
        Finding::warning(&batch.first, Reason::BulkDeleteDelayed.as_str(), message).about(batch.opened).due(Due::After(limit.window()))
    });
    warnings.collect()
}

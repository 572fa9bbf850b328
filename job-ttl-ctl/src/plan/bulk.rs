//! Delays the deletes of Jobs and pods that become overdue together.
//!
//! An object's deletion is expected if we knew its due time beforehand, or if it or a newer
//! Job of its group has just finished. Any other object that is due became overdue suddenly: its
//! retention or its labels changed, or we have just started. Such objects are collected in
//! [batches](crate::state::batches). A small batch waits until it closes, and a large one for
//! `--bulk-delay`. Nothing records a cancellation: an object that is no longer due has no delete in
//! its plan, and so leaves its batch.
//!
//! `run --once` has one batch, and waits for neither. It deletes a small batch, and refuses a large one.

use std::time::Duration;

use outrigger_common::{Context, Due, IfAbsent, Mode, NotSynced, duration};

use super::{
    awaited, reason,
    retention::{Finding, NOT_YET},
};
use crate::{
    action::Action,
    flags::{BulkLimit, Flags},
    objects::{finish::Kind, namespace::namespace_source},
    state::{Key, State},
};

/// How late we may learn of a finish, for lag in the watch and skew between clocks.
const LONGEST_LAG: Duration = Duration::from_mins(1);

pub fn delay(mut finding: Finding, flags: &Flags, state: &State, limit: BulkLimit, context: &Context) -> Finding {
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
        Some(batch) if batch.is_bulk && refuses(context) => finding.due(NOT_YET),
        Some(batch) if batch.is_bulk => {
            finding.message = format!("{}; delayed {} by --bulk-delay", finding.message, duration::human(limit.delay));
            finding.due(Due::After(limit.delay))
        }
        _ if context.is_once() && is_counting(flags, state, context) => finding.due(NOT_YET),
        _ if context.is_once() => finding,
        Some(batch) => finding.due(Due::At(batch.closes)),
        None => finding.due(Due::At(duration::later(context.now, limit.window()))),
    }
}

/// One warning for each bulk delete, on one of its objects.
pub fn warnings(state: &State, flags: &Flags, limit: BulkLimit, context: &Context) -> Vec<Finding> {
    let warnings = state.batches.bulk().map(|batch| {
        let kinds = [Kind::Job, Kind::Pod].into_iter().filter(|kind| batch.count(*kind) > 0);
        let objects = kinds.map(|kind| kind.counted(batch.count(kind))).collect::<Vec<_>>().join(" and ");
        let warning = |then: &str| {
            let threshold = limit.threshold;
            let message = format!("{objects} became overdue together, which is more than --bulk-threshold={threshold}. {then}");
            Finding::warning(&batch.first, reason::BULK_DELETE_DELAYED, message).about(batch.opened)
        };
        if refuses(context) {
            let then = "None of them is deleted. job-ttl-ctl check lists them. To confirm, run again with --bulk-delay=0s";
            return warning(then).blocked().due(if is_counting(flags, state, context) { NOT_YET } else { Due::Now });
        }
        let then = format!(
            "They are deleted after {}. To cancel, undo the change to their retention or labels, or stop the controller; \
             job-ttl-ctl check lists them",
            duration::human(limit.delay),
        );
        // By the end of one window, the count is usually complete.
        warning(&then).due(Due::After(limit.window()))
    });
    warnings.collect()
}

fn refuses(context: &Context) -> bool {
    context.is_once() && context.mode() != Mode::Check
}

/// The objects of a namespace are counted only once that Namespace and its workloads have been read.
fn is_counting(flags: &Flags, state: &State, context: &Context) -> bool {
    let mut statuses =
        flags.namespaces.only.iter().map(|name| context.require(&namespace_source(name), IfAbsent::Unknown));
    statuses.any(|status| status == Err(NotSynced::Syncing))
        || state.demand.is_syncing(|namespace| awaited::is_syncing(namespace, flags, context))
}

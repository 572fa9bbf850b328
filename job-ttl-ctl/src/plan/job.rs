//! Whether and when one Job is deleted.

use outrigger_common::{Context, ObjectRef, Stored, text::quoted};

use super::{
    awaited, reason,
    retention::{self, Candidate, Finding, OrStays, fine},
    rules::Rules,
};
use crate::{
    flags::KeepLast,
    objects::{
        finish::{Finish, Kind},
        job::{Job, Stage},
    },
    state::State,
};

/// The delete, or the first reason against it.
pub fn plan(rules: &Rules, state: &State, stored: &Stored<Job>, context: &Context) -> OrStays<Finding> {
    let object = &stored.object;
    let stays = |reason, why: &str| fine(object, reason, why);
    let job = retention::require_in_scope(stored, &rules.flags)?;
    if job.has_ttl {
        return Err(stays(reason::HAS_TTL, "it has ttlSecondsAfterFinished, so Kubernetes deletes it"));
    }
    retention::require_unmanaged(object, &job.markers, &rules.job_markers)?;
    // A typo is worth knowing about before the Job finishes.
    let own = retention::own(object, job.keep_for.as_deref())?;
    let finish = match job.stage {
        Stage::Finished(ending, at) => Finish { ending, at },
        Stage::FinishedAtUnknownTime => {
            return Err(stays(reason::NO_FINISH_TIME, "its final condition has no lastTransitionTime"));
        }
        Stage::Unfinished(_) => return Err(stays(reason::NOT_FINISHED, "it has no Complete or Failed condition yet")),
        Stage::Suspended(_) => return Err(stays(reason::SUSPENDED, "it is suspended")),
    };
    let why_not_last = rules.flags.keep_last().map(|keep| require_not_last(object, keep, state)).transpose()?;
    let mut finding =
        retention::expiry(Candidate { object, kind: Kind::Job, finish, own }, &rules.flags, state, context)?;
    if awaited::applies_to(&finding, context) {
        awaited::require_no_waiter(object, job, &rules.flags, state, context)?;
    }
    if let Some(why) = why_not_last {
        finding.message = format!("{}; {why}", finding.message);
    }
    Ok(finding)
}

/// Says why `--keep-last` does not keep the Job. One that has a TTL or a manager is in no group either,
/// but [`plan`] has kept it by now.
fn require_not_last(job: &ObjectRef, KeepLast { count, label }: KeepLast, state: &State) -> OrStays<String> {
    let Some(group) = state.groups.of(job.key()) else {
        return Ok(format!("it has no label {label}, so --keep-last does not apply"));
    };
    let newest = format!("the last {count} with {label}={} that {}", quoted(&group.value), group.ending.as_str());
    if state.groups.newest(group, count).any(|name| name == job.key()) {
        return Err(fine(job, reason::KEPT_LAST, &format!("it is among {newest}")));
    }
    Ok(format!("it is not among {newest}"))
}

//! Whether and when one finished pod is deleted.

use outrigger_common::{Context, Reason, Stored};

use super::{
    reason,
    retention::{self, Candidate, Finding, OrStays, fine},
    rules::Rules,
};
use crate::{
    objects::{
        finish::Kind,
        pod::{NeverDeleted, Pod},
    },
    state::State,
};

/// The delete, or the first reason against it.
pub fn plan(rules: &Rules, state: &State, stored: &Stored<Pod>, context: &Context) -> OrStays<Finding> {
    let object = &stored.object;
    let pod = retention::require_in_scope(stored, &rules.flags)?;
    let finish = pod.finish.map_err(|why| {
        let (reason, why) = explain(why);
        fine(object, reason, why)
    })?;
    retention::require_unmanaged(object, &pod.markers, &rules.pod_markers)?;
    let own = retention::own(object, pod.keep_for.as_deref())?;
    let mut finding =
        retention::expiry(Candidate { object, kind: Kind::Pod, finish, own }, &rules.flags, state, context)?;
    let why = if pod.is_replica { "its ReplicaSet never deletes an evicted or stopped pod" } else { "it has no owner" };
    finding.message = format!("{}; {why}", finding.message);
    Ok(finding)
}

fn explain(why: NeverDeleted) -> (Reason, &'static str) {
    match why {
        NeverDeleted::NotFinished => (reason::NOT_FINISHED, "its phase is neither Succeeded nor Failed"),
        NeverDeleted::Static => (reason::MANAGED, "it mirrors a static pod, which the kubelet manages"),
        NeverDeleted::OfJob => (reason::MANAGED, "it belongs to a Job, and is deleted with that Job"),
        NeverDeleted::Owned => (reason::MANAGED, "it has an owner, which may still need it or create it again"),
        NeverDeleted::NotDisrupted => {
            (reason::MANAGED, "it belongs to a ReplicaSet, and was not evicted, preempted or shut down")
        }
        NeverDeleted::NoFinishTime => (reason::NO_FINISH_TIME, "its status does not say when it finished"),
    }
}

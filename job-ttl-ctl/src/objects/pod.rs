//! The fields that we cache for a finished pod.

use jiff::Timestamp;
pub use outrigger_common::kinds::PODS;
use outrigger_common::kinds::{ObservedCondition, pod};
use serde::Deserialize;

use super::{
    finish::{Ending, Finish},
    keys::KnownKeys,
    manager::{Found, Markers},
    metadata::Metadata,
    retention::KeepFor,
};

/// The kubelet's `status.reason` for a pod that it evicted, preempted, or stopped or refused during a node's shutdown.
const DISRUPTIONS: [&str; 5] = ["Evicted", "Preempting", "Terminated", "NodeShutdown", "Shutdown"];

#[derive(Debug)]
pub struct Pod {
    pub finish: Result<Finish, NeverDeleted>,
    pub is_replica: bool,
    pub markers: Box<[Found]>,
    pub keep_for: Option<Box<KeepFor>>,
}

/// Why a pod is kept whatever the flags say.
#[derive(Clone, Copy, Debug)]
pub enum NeverDeleted {
    NotFinished,
    Static,
    OfJob,
    Owned,
    NotDisrupted,
    NoFinishTime,
}

/// A pod as it arrives.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RawPod {
    pub metadata: Metadata,
    pub spec: pod::Spec,
    pub status: pod::Status,
}

impl Pod {
    pub fn new(raw: &RawPod, markers: &Markers, known: &KnownKeys) -> Self {
        let is_replica = raw.is_replica();
        Self {
            finish: raw.finish(),
            is_replica,
            // A replica's labels come from its Deployment's template. Helm or Argo CD tracks the Deployment, and not the pod.
            markers: if is_replica {
                markers.find_unconditional(&raw.metadata)
            } else {
                markers.find(&raw.metadata, None)
            },
            keep_for: KeepFor::of_object(&raw.metadata, &Metadata::default(), known).map(Box::new),
        }
    }
}

impl RawPod {
    fn is_replica(&self) -> bool {
        matches!(&self.metadata.owner_references[..], [owner] if owner.is("apps", "ReplicaSet"))
    }

    fn finish(&self) -> Result<Finish, NeverDeleted> {
        let Self { metadata, status, .. } = self;
        let ending = match &*status.phase {
            "Succeeded" => Ending::Succeeded,
            "Failed" => Ending::Failed,
            _ => return Err(NeverDeleted::NotFinished),
        };
        if metadata.annotations.contains_key("kubernetes.io/config.mirror") {
            return Err(NeverDeleted::Static);
        }
        // The Job controller removes its finalizer once it has counted the pod.
        let is_tracked = metadata.finalizers.iter().any(|finalizer| finalizer == "batch.kubernetes.io/job-tracking");
        if is_tracked || metadata.owner_references.iter().any(|owner| owner.is("batch", "Job")) {
            return Err(NeverDeleted::OfJob);
        }
        if self.is_replica() && !was_disrupted(status) {
            return Err(NeverDeleted::NotDisrupted);
        }
        if !self.is_replica() && !metadata.owner_references.is_empty() {
            return Err(NeverDeleted::Owned);
        }
        Ok(Finish { ending, at: self.finish_time().ok_or(NeverDeleted::NoFinishTime)? })
    }

    /// A pod has no field for this, so it is the last sign of the pod's end.
    fn finish_time(&self) -> Option<Timestamp> {
        let Self { metadata, spec, status } = self;
        let last_exit = status.containers().filter_map(pod::ContainerStatus::finished_at).max();
        let has_every_exit = status.container_statuses.len() >= spec.containers.len().max(1)
            && status.containers().all(|container| container.finished_at().is_some());
        if has_every_exit {
            return last_exit.max(last_transition(status, |it| it.is("Ready", "False") || is_disruption(it)));
        }
        // A container that was lost or never ran may have ended days after the others, and after the pod became unready.
        let is_end = |it: &ObservedCondition| it.is(it.type_(), "False") || is_disruption(it);
        let end = metadata.managed_fields.last_status_update().max(last_transition(status, is_end))?;
        [Some(end), last_exit, last_transition(status, |_| true), status.start_time].into_iter().flatten().max()
    }
}

fn was_disrupted(status: &pod::Status) -> bool {
    status.reason.as_deref().is_some_and(|reason| DISRUPTIONS.contains(&reason))
        || status.conditions.iter().any(is_disruption)
}

fn last_transition(status: &pod::Status, counts: impl Fn(&ObservedCondition) -> bool) -> Option<Timestamp> {
    let times = status.conditions.iter().filter(|it| counts(it)).filter_map(ObservedCondition::last_transition_time);
    times.filter(|time| *time > Timestamp::UNIX_EPOCH).max()
}

fn is_disruption(condition: &ObservedCondition) -> bool {
    condition.is("DisruptionTarget", "True")
}

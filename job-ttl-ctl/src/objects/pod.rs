//! The fields that we cache for a finished pod.

use jiff::Timestamp;
use outrigger_common::{ObservedCondition, Present, Resource};
use serde::{Deserialize, de::IgnoredAny};

use super::{
    finish::{Ending, Finish},
    keys::KnownKeys,
    manager::{Found, Markers},
    metadata::Metadata,
    retention::KeepFor,
};

pub const PODS: Resource = Resource::new("", "v1", "Pod", "pods");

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
    pub spec: Spec,
    pub status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub restart_policy: String,
    containers: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub phase: String,
    reason: String,
    start_time: Option<Timestamp>,
    pub conditions: Vec<ObservedCondition>,
    pub init_container_statuses: Vec<Container>,
    pub container_statuses: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Container {
    pub name: String,
    pub image: String,
    pub state: ContainerState,
}

#[derive(Default, Deserialize)]
pub struct ContainerState {
    pub waiting: Option<Waiting>,
    pub running: Present,
    pub terminated: Option<Terminated>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Waiting {
    pub reason: String,
    pub message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Terminated {
    pub exit_code: i32,
    finished_at: Option<Timestamp>,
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
        if self.is_replica() && !status.was_disrupted() {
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
        let last_exit = status.containers().filter_map(Container::finished_at).max();
        let has_every_exit = status.container_statuses.len() >= spec.containers.len().max(1)
            && status.containers().all(|container| container.finished_at().is_some());
        if has_every_exit {
            return last_exit.max(status.last_transition(|it| it.is("Ready", "False") || is_disruption(it)));
        }
        // A container that was lost or never ran may have ended days after the others, and after the pod became unready.
        let is_end = |it: &ObservedCondition| it.is(it.type_(), "False") || is_disruption(it);
        let end = metadata.managed_fields.last_status_update().max(status.last_transition(is_end))?;
        [Some(end), last_exit, status.last_transition(|_| true), status.start_time].into_iter().flatten().max()
    }
}

impl Container {
    /// A container runtime that has lost the time reports zero.
    fn finished_at(&self) -> Option<Timestamp> {
        self.state.terminated.as_ref()?.finished_at.filter(|time| *time > Timestamp::UNIX_EPOCH)
    }
}

impl Status {
    pub fn containers(&self) -> impl Iterator<Item = &Container> {
        self.init_container_statuses.iter().chain(&self.container_statuses)
    }

    fn was_disrupted(&self) -> bool {
        DISRUPTIONS.contains(&&*self.reason) || self.conditions.iter().any(is_disruption)
    }

    fn last_transition(&self, counts: impl Fn(&ObservedCondition) -> bool) -> Option<Timestamp> {
        let times = self.conditions.iter().filter(|it| counts(it)).filter_map(ObservedCondition::last_transition_time);
        times.filter(|time| *time > Timestamp::UNIX_EPOCH).max()
    }
}

fn is_disruption(condition: &ObservedCondition) -> bool {
    condition.is("DisruptionTarget", "True")
}

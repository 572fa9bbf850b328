//! What a stalled Job's pods, Events and CronJob show.

use jiff::Timestamp;
use outrigger_common::{Resource, text::quoted};
use serde::Deserialize;

use super::pod::{Container, RawPod};

pub const EVENTS: Resource = Resource::new("", "v1", "Event", "events");
pub const CRONJOBS: Resource = Resource::new("batch", "v1", "CronJob", "cronjobs");

const PULL_FAILURES: [&str; 4] = ["ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"];
const CREATE_FAILURES: [&str; 2] = ["CreateContainerConfigError", "CreateContainerError"];

/// Something that keeps a Job from finishing.
#[derive(Debug)]
pub struct Obstacle {
    pub job_name: Box<str>,
    pub job_uid: Box<str>,
    pub cause: StallCause,
    pub description: Box<str>,
    /// When the Event last occurred. A pod's status is always current.
    pub last_seen: Option<Timestamp>,
}

/// If a Job's pods show several, the first in this order is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StallCause {
    ImagePull,
    ContainerConfig,
    Unschedulable,
    PodRefused,
    Sidecar,
    /// A container is not running, for a reason that healthy pods also have for a while.
    Waiting,
}

/// An Event with the reason `FailedCreate`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FailedCreate {
    involved_object: Reference,
    message: String,
    last_timestamp: Option<Timestamp>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Reference {
    name: Box<str>,
    uid: Box<str>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct CronJob {
    spec: CronJobSpec,
    status: CronJobStatus,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CronJobSpec {
    concurrency_policy: Box<str>,
    suspend: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct CronJobStatus {
    active: Vec<Reference>,
}

impl CronJob {
    /// The CronJob controller looks only at `status.active`, which never lists a manual run.
    pub fn is_blocked_by(&self, job: &str) -> bool {
        &*self.spec.concurrency_policy == "Forbid"
            && !self.spec.suspend
            && self.status.active.iter().any(|active| *active.name == *job)
    }
}

impl Obstacle {
    pub fn in_event(FailedCreate { involved_object, message, last_timestamp }: FailedCreate) -> Self {
        Self {
            job_name: involved_object.name,
            job_uid: involved_object.uid,
            cause: StallCause::PodRefused,
            description: format!("its pods are refused: {}", message.trim_start_matches("Error creating: ")).into(),
            last_seen: last_timestamp,
        }
    }

    pub fn in_pod(name: &str, pod: &RawPod) -> Option<Self> {
        let job = pod.metadata.owner_references.iter().find(|owner| owner.is("batch", "Job"))?;
        let (cause, what) = unschedulable(pod)
            .or_else(|| pod.status.containers().find_map(cannot_start))
            .or_else(|| outliving_sidecar(pod))
            .or_else(|| Some((StallCause::Waiting, still_waiting(pod)?)))?;
        Some(Self {
            job_name: job.name.as_str().into(),
            job_uid: job.uid.as_str().into(),
            cause,
            description: format!("its pod {name} {what}").into(),
            last_seen: None,
        })
    }
}

fn unschedulable(pod: &RawPod) -> Option<(StallCause, String)> {
    let condition = pod.status.conditions.iter().find(|condition| condition.is("PodScheduled", "False"))?;
    Some((StallCause::Unschedulable, format!("can't be scheduled: {}", condition.message())))
}

fn cannot_start(Container { name, image, state }: &Container) -> Option<(StallCause, String)> {
    let waiting = state.waiting.as_ref()?;
    if PULL_FAILURES.contains(&&*waiting.reason) {
        return Some((StallCause::ImagePull, format!("can't pull the image {image} ({})", waiting.reason)));
    }
    let what = format!("can't create the container {}: {}", quoted(name), waiting.message);
    CREATE_FAILURES.contains(&&*waiting.reason).then_some((StallCause::ContainerConfig, what))
}

fn still_waiting(pod: &RawPod) -> Option<String> {
    if pod.status.phase == "Pending" && pod.status.containers().next().is_none() {
        return Some("is Pending, and neither the scheduler nor a kubelet has said why".to_owned());
    }
    pod.status.containers().find_map(|Container { name, state, .. }| match &*state.waiting.as_ref()?.reason {
        "CrashLoopBackOff" => Some(format!("keeps restarting the container {} (CrashLoopBackOff)", quoted(name))),
        "ContainerCreating" | "PodInitializing" => {
            // Native sidecars come before the init container whose turn it is, and keep running.
            let is_initialized = pod.status.conditions.iter().any(|condition| condition.is("Initialized", "True"));
            let running = pod.status.init_container_statuses.iter().rfind(|init| init.state.running.is_some());
            Some(match running.filter(|_| !is_initialized) {
                Some(init) => format!("still runs the init container {}", quoted(&init.name)),
                None => format!("has not started the container {}, and the pod's Events may say why", quoted(name)),
            })
        }
        _ => None,
    })
}

/// A native sidecar is an init container, which the kubelet stops by itself.
fn outliving_sidecar(pod: &RawPod) -> Option<(StallCause, String)> {
    let containers = || pod.status.container_statuses.iter();
    let is_final = |exit_code| exit_code == 0 || pod.spec.restart_policy == "Never";
    let ended = containers().find(|it| it.state.terminated.as_ref().is_some_and(|end| is_final(end.exit_code)))?;
    let running = containers().find(|it| it.state.running.is_some())?;
    let (running, ended) = (quoted(&running.name), quoted(&ended.name));
    Some((StallCause::Sidecar, format!("still runs the container {running}, although {ended} has exited")))
}

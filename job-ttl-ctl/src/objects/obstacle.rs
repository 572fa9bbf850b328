//! What a stalled Job's pods and Events show.

use jiff::Timestamp;
use outrigger_common::kinds::{pod, pod::Problem};
use serde::Deserialize;

use super::pod::RawPod;

/// Something that keeps a Job from finishing.
#[derive(Debug)]
pub struct Obstacle {
    pub job_name: Box<str>,
    pub job_uid: Box<str>,
    pub cause: StallCause,
    pub description: Box<str>,
    /// When the Event last occurred. A pod's status is always current.
    pub last_seen: Option<Timestamp>,
    /// When a container that runs again after a crash counts as recovered.
    pub recovers_at: Option<Timestamp>,
}

/// If a Job's pods show several, the first in this order is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StallCause {
    ImagePull,
    ContainerConfig,
    Unschedulable,
    PodRefused,
    Sidecar,
    /// An init container runs, or a container keeps failing.
    Waiting,
    /// No container has been created, which is normal for a while.
    NotStarted,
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

impl Obstacle {
    pub fn in_event(FailedCreate { involved_object, message, last_timestamp }: FailedCreate) -> Self {
        Self {
            job_name: involved_object.name,
            job_uid: involved_object.uid,
            cause: StallCause::PodRefused,
            description: format!("its pods are refused: {}", message.trim_start_matches("Error creating: ")).into(),
            last_seen: last_timestamp,
            recovers_at: None,
        }
    }

    pub fn in_pod(name: &str, pod: &RawPod) -> Option<Self> {
        let job = pod.metadata.owner_references.iter().find(|owner| owner.is("batch", "Job"))?;
        let problems = pod::problems(&pod.spec, &pod.status).into_iter();
        let causes = problems.filter_map(|(problem, _)| Some((StallCause::of(&problem)?, problem)));
        let (cause, problem) = causes.min_by_key(|(cause, _)| *cause)?;
        Some(Self {
            job_name: job.name.as_str().into(),
            job_uid: job.uid.as_str().into(),
            cause,
            description: format!("its pod {name} {problem}").into(),
            last_seen: None,
            recovers_at: problem.recovers_at(),
        })
    }
}

impl StallCause {
    fn of(problem: &Problem) -> Option<Self> {
        Some(match problem {
            Problem::ImagePull { .. } => Self::ImagePull,
            Problem::NotCreated { .. } if problem.is_misconfigured() => Self::ContainerConfig,
            Problem::Unschedulable { .. } => Self::Unschedulable,
            Problem::Sidecar { .. } => Self::Sidecar,
            Problem::Init { .. } | Problem::Crash(_) => Self::Waiting,
            Problem::NotCreated { .. } | Problem::NotStarted => Self::NotStarted,
            // The Job controller replaces such a pod.
            Problem::Failed { .. } | Problem::StateUnknown => return None,
        })
    }
}

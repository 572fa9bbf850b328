//! The little that we keep of a Job.

use jiff::Timestamp;
use outrigger_common::{ObservedCondition, Resource};
use serde::Deserialize;

use super::{
    keys::KnownKeys,
    manager::{MarkerId, Markers},
    metadata::Metadata,
    retention::KeepFor,
};

pub const JOBS: Resource = Resource::new("batch", "v1", "Job", "jobs");

#[derive(Debug)]
pub struct Job {
    pub has_ttl: bool,
    pub stage: Stage,
    pub markers: Box<[MarkerId]>,
    pub keep_for: Option<Box<KeepFor>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Stage {
    /// Pending, running, or retrying after a failed pod.
    Unfinished,
    Suspended,
    Finished(Ending, Option<Timestamp>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    Failed,
}

impl Ending {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
        }
    }
}

/// A Job as it arrives.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RawJob {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    ttl_seconds_after_finished: Option<i64>,
    suspend: bool,
    managed_by: Option<String>,
    template: PodTemplate,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodTemplate {
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Vec<ObservedCondition>,
}

impl Job {
    pub fn new(RawJob { metadata, spec, status }: RawJob, markers: &Markers, known: &KnownKeys) -> Self {
        // Only these two conditions are final, and a failed Job has no completionTime.
        let finished =
            [("Failed", Ending::Failed), ("Complete", Ending::Succeeded)].into_iter().find_map(|(type_, ending)| {
                let condition = status.conditions.iter().find(|condition| condition.is(type_, "True"));
                Some(Stage::Finished(ending, condition?.last_transition_time()))
            });
        let stage = match finished {
            _ if spec.suspend => Stage::Suspended,
            Some(finished) => finished,
            None => Stage::Unfinished,
        };
        Self {
            has_ttl: spec.ttl_seconds_after_finished.is_some(),
            stage,
            markers: markers.find(&metadata, spec.managed_by.as_deref()),
            keep_for: KeepFor::of_object(&metadata, &spec.template.metadata, known).map(Box::new),
        }
    }
}

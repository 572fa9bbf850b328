//! The fields that we cache for a Job.

use jiff::Timestamp;
use outrigger_common::{ObservedCondition, Resource};
use serde::Deserialize;

use super::{
    finish::{Ending, Finish},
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

#[derive(Debug)]
pub enum Stage {
    /// Pending, running, or retrying after a failed pod.
    Unfinished(Box<Progress>),
    Suspended,
    Finished(Ending, Option<Timestamp>),
}

#[derive(Debug)]
pub struct Progress {
    /// When it started or was resumed, or else when it was created.
    pub since: Option<Timestamp>,
    /// Whether any of its pods is pending or running.
    pub has_pods: bool,
    pub cronjob: Option<Box<str>>,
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
#[serde(default, rename_all = "camelCase")]
struct Status {
    /// A finished Job must not become unreadable over a time that only matters while it runs.
    start_time: Option<String>,
    active: i64,
    conditions: Vec<ObservedCondition>,
}

impl RawJob {
    pub fn label(&self, key: &str) -> Option<&str> {
        self.metadata.labels.get(key).map(String::as_str)
    }
}

impl Job {
    pub fn finish(&self) -> Option<Finish> {
        if let Stage::Finished(ending, at) = self.stage { Some(Finish { ending, at: at? }) } else { None }
    }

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
            None => Stage::Unfinished(Box::new(Progress {
                since: status.start_time.map_or(metadata.creation_timestamp, |time| time.parse().ok()),
                has_pods: status.active > 0,
                cronjob: metadata.cronjob_owners().next().map(|owner| owner.name.as_str().into()),
            })),
        };
        Self {
            has_ttl: spec.ttl_seconds_after_finished.is_some(),
            stage,
            markers: markers.find(&metadata, spec.managed_by.as_deref()),
            keep_for: KeepFor::of_object(&metadata, &spec.template.metadata, known).map(Box::new),
        }
    }
}

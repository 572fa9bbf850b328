//! The fields that we cache for a Job.

use jiff::Timestamp;
pub use outrigger_common::kinds::JOBS;
use outrigger_common::kinds::ObservedCondition;
use serde::{Deserialize, de::IgnoredAny};

use super::{
    finish::{Ending, Finish},
    keys::KnownKeys,
    labels::LabelDigest,
    manager::{Found, Markers},
    metadata::Metadata,
    retention::KeepFor,
    waiter::{self, Waiter},
};

#[derive(Debug)]
pub struct Job {
    pub has_ttl: bool,
    pub stage: Stage,
    pub labels: LabelDigest,
    pub markers: Box<[Found]>,
    pub keep_for: Option<Box<KeepFor>>,
}

#[derive(Debug)]
pub enum Stage {
    /// Pending, running, or retrying after a failed pod.
    Unfinished(Box<Progress>),
    Suspended(Option<Box<Queued>>),
    Finished(Ending, Timestamp),
    FinishedAtUnknownTime,
}

#[derive(Debug)]
pub struct Progress {
    /// When it started or was resumed, or else when it was created.
    pub since: Option<Timestamp>,
    /// Whether any of its pods is pending or running.
    pub has_pods: bool,
    pub has_ready_pods: bool,
    /// A pod has ended, and the Job controller has not recorded that yet.
    pub completion: Option<Completion>,
    pub cronjob: Option<Box<str>>,
}

#[derive(Debug)]
pub struct Completion {
    pub since: Option<Timestamp>,
    /// Whether the Job controller has yet to remove a pod's finalizer.
    pub is_uncounted: bool,
    pub has_failed: bool,
}

/// A queue such as Kueue's keeps a Job suspended until it admits it.
#[derive(Debug)]
pub struct Queued {
    pub queue: Box<str>,
    pub since: Timestamp,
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
    spec: waiter::Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    /// A finished Job must not become unreadable over a time that only matters while it runs.
    start_time: Option<String>,
    active: i64,
    ready: Option<i64>,
    conditions: Vec<ObservedCondition>,
    uncounted_terminated_pods: Option<Uncounted>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Uncounted {
    succeeded: Vec<IgnoredAny>,
    failed: Vec<IgnoredAny>,
}

impl RawJob {
    pub fn label(&self, key: &str) -> Option<&str> {
        self.metadata.labels.get(key).map(String::as_str)
    }

    /// Its own init containers that may wait for another Job.
    pub fn waiters(&self) -> Vec<Waiter> {
        if self.status.finished().is_some() { Vec::new() } else { self.spec.template.spec.waiters() }
    }
}

impl Status {
    fn condition(&self, type_: &str) -> Option<&ObservedCondition> {
        self.conditions.iter().find(|condition| condition.is(type_, "True"))
    }

    fn completion(&self, metadata: &Metadata) -> Option<Completion> {
        let mut uncounted = self.uncounted_terminated_pods.iter().flat_map(|it| it.succeeded.iter().chain(&it.failed));
        let (is_uncounted, decided) = (uncounted.next().is_some(), self.condition("SuccessCriteriaMet"));
        let since = decided.and_then(ObservedCondition::last_transition_time);
        let since = since.or(metadata.managed_fields.last_status_update());
        let has_failed = self.uncounted_terminated_pods.as_ref().is_some_and(|it| !it.failed.is_empty());
        (is_uncounted || decided.is_some()).then_some(Completion { since, is_uncounted, has_failed })
    }

    fn queued(&self, metadata: &Metadata) -> Option<Queued> {
        let (_, queue) = metadata.labels.iter().find(|(key, _)| key.ends_with("/queue-name"))?;
        let since = self.condition("Suspended").and_then(ObservedCondition::last_transition_time);
        Some(Queued { queue: queue.as_str().into(), since: since.or(metadata.creation_timestamp)? })
    }

    /// Only these two conditions are final, and a failed Job has no completionTime.
    fn finished(&self) -> Option<Stage> {
        [("Failed", Ending::Failed), ("Complete", Ending::Succeeded)].into_iter().find_map(|(type_, ending)| {
            let at = self.condition(type_)?.last_transition_time();
            Some(at.map_or(Stage::FinishedAtUnknownTime, |at| Stage::Finished(ending, at)))
        })
    }
}

impl Job {
    pub fn finish(&self) -> Option<Finish> {
        if let Stage::Finished(ending, at) = self.stage { Some(Finish { ending, at }) } else { None }
    }

    pub fn new(RawJob { metadata, spec, status }: RawJob, markers: &Markers, known: &KnownKeys) -> Self {
        let stage = match status.finished() {
            finished if spec.suspend => {
                Stage::Suspended(status.queued(&metadata).filter(|_| finished.is_none()).map(Box::new))
            }
            Some(finished) => finished,
            None => Stage::Unfinished(Box::new(Progress {
                since: status.start_time.as_ref().map_or(metadata.creation_timestamp, |time| time.parse().ok()),
                has_pods: status.active > 0,
                has_ready_pods: status.ready > Some(0),
                completion: status.completion(&metadata),
                cronjob: metadata.cronjob_owners().next().map(|owner| owner.name.as_str().into()),
            })),
        };
        Self {
            has_ttl: spec.ttl_seconds_after_finished.is_some(),
            stage,
            labels: LabelDigest::of(metadata.labels.iter().map(|(key, value)| (&**key, &**value))),
            markers: markers.find(&metadata, spec.managed_by.as_deref()),
            keep_for: KeepFor::of_object(&metadata, &spec.template.metadata, known).map(Box::new),
        }
    }
}

//! The fields that we cache for a CronJob.

use jiff::Timestamp;
pub use outrigger_common::kinds::CRON_JOBS;
use outrigger_common::kinds::{ManagedFields, or_default};
use serde::Deserialize;

use super::schedule::{self, Zone};

#[derive(Debug)]
pub struct CronJob {
    /// The Jobs that have to finish before it starts another.
    awaited: Vec<Box<str>>,
    pub last_run: Option<Timestamp>,
    /// `None` while it is not expected to start a Job.
    pub next_run: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RawCronJob {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    creation_timestamp: Option<Timestamp>,
    generation: i64,
    managed_fields: ManagedFields,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    schedule: String,
    time_zone: Option<String>,
    concurrency_policy: String,
    suspend: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    #[serde(deserialize_with = "or_default")]
    active: Vec<Reference>,
    last_schedule_time: Option<Timestamp>,
    last_successful_time: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reference {
    name: Box<str>,
}

impl CronJob {
    pub fn new(RawCronJob { metadata, spec, status }: RawCronJob) -> Self {
        let waits = spec.concurrency_policy == "Forbid" && !spec.suspend;
        let awaited: Vec<_> = status.active.into_iter().filter(|_| waits).map(|job| job.name).collect();
        let (last_run, fields) = (status.last_schedule_time, &metadata.managed_fields);
        let may_be_edited = fields.last_edit().map_or(metadata.generation > 1, |edit| Some(edit) > last_run);
        let zone = match (spec.time_zone.as_deref(), last_run) {
            (Some("UTC" | "Etc/UTC"), _) => Zone::Utc,
            (_, Some(run)) if !may_be_edited => Zone::Fitting(run),
            _ => Zone::Any,
        };
        // A run that fell before an edit, or before the end of a long Job, may be skipped on purpose.
        let changes = [metadata.creation_timestamp, fields.last_edit(), fields.last_status_update()];
        let since = changes.into_iter().chain([last_run, status.last_successful_time]).max().flatten();
        let since = since.filter(|_| !spec.suspend && awaited.is_empty());
        Self { awaited, last_run, next_run: since.and_then(|since| schedule::next_run(&spec.schedule, zone, since)) }
    }

    /// The CronJob controller looks only at `status.active`, which never lists a manual run.
    pub fn is_blocked_by(&self, job: &str) -> bool {
        self.awaited.iter().any(|active| **active == *job)
    }
}

//! Why a Job does not finish, or has failed. `checked` adds job-ttl-ctl's own finding.

use std::rc::Rc;

use jiff::Timestamp;
use job_ttl_ctl::reason::STALLED_COMPLETION;
use outrigger_common::{
    Command, Diagnosis, Fix, Source,
    kinds::{JOB_TRACKING, PODS, or_default},
    text::{counted, valid_name},
};
use serde::{Deserialize, de::IgnoredAny};

use super::{
    fine, is_recent,
    pod::{self, Pod},
    reason, with_help, workload,
};
use crate::{
    admission,
    deletion::undecided::{pending, unknown},
    lookup::Lookup,
    reader::{Conditions, Object},
};

/// The pods of a Job with many completions fail alike.
const MOST_PODS: usize = 3;

#[derive(Deserialize)]
pub struct Job {
    #[serde(default)]
    spec: Spec,
    #[serde(default, deserialize_with = "or_default")]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    suspend: bool,
    manual_selector: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    start_time: Option<Timestamp>,
    #[serde(flatten)]
    conditions: Conditions,
}

impl Job {
    fn has(&self, type_: &str) -> bool {
        self.status.conditions.find(type_).is_some_and(|it| it.status() == "True")
    }

    pub fn has_failed(&self) -> bool {
        self.has("Failed")
    }

    pub fn has_finished(&self) -> bool {
        self.has_failed() || self.has("Complete")
    }
}

pub async fn explain(lookup: &Lookup<'_>, job: &Object<Job>) -> Diagnosis {
    let id = &job.id;
    if job.fields.has("Complete") {
        return fine(id, "has completed");
    }
    if job.fields.spec.suspend && !job.fields.has_failed() {
        let fix = Fix::new("See who has suspended it. If a queue manages it, leave it to that queue to resume it:");
        return Diagnosis::new(id, reason::PAUSED, "is suspended").fix(fix.inspect(Command::on("describe", id)));
    }
    let source = Source::within(PODS, id.namespace());
    let source = if job.fields.spec.manual_selector {
        source
    } else {
        source.labelled(format!("job-name={}", valid_name(id.name())))
    };
    let listing = lookup.listing::<Pod>(source).await;
    let (mut ended, active): (Vec<_>, Vec<_>) =
        listing.objects.iter().filter(|pod| pod.is_owned_by(id)).cloned().partition(|pod| pod.fields.has_ended());
    ended.sort_by_key(|pod| std::cmp::Reverse(pod.metadata.creation_timestamp));
    let failed: Vec<_> =
        ended.iter().filter(|pod| pod.fields.status.phase == "Failed").take(MOST_PODS).cloned().collect();
    if job.fields.has_failed() {
        return with_help(id, reason::JOB_FAILED, "has failed").because(pod::causes(lookup, &failed).await);
    }

    let mut causes = pod::causes(lookup, &active).await;
    // A Job's pod need not be ready.
    causes.retain(|cause| cause.reason != crate::reason::deletion::UNKNOWN);
    causes.extend(uncounted(lookup, &ended).await);
    if active.is_empty() && causes.is_empty() {
        match workload::failed_create(lookup, id, ended.first().and_then(|pod| pod.metadata.creation_timestamp)).await {
            Some(refusal) => causes.push(refusal),
            None => causes = pod::causes(lookup, &failed).await,
        }
    }
    let since = job.fields.status.start_time.or(job.metadata.creation_timestamp);
    let state = since
        .map_or("has not finished".to_owned(), |time| format!("has not finished after {}", lookup.reader.since(time)));
    match active.len() {
        _ if !causes.is_empty() => Diagnosis::new(id, reason::PODS_NOT_READY, state).because(causes),
        _ if listing.error.is_some() => unknown(id, &format!("{state}, and its pods could not be listed")),
        0 if is_recent(lookup, since) => with_help(id, reason::IN_PROGRESS, format!("{state}, and has no pod yet")),
        0 => unknown(id, &format!("{state}, and has no active pod")),
        count => fine(
            id,
            format!("{state}, and has {} with no visible problem", counted(count, "active pod", "active pods")),
        ),
    }
}

/// The Job controller counts a pod that has ended by removing its finalizer.
async fn uncounted(lookup: &Lookup<'_>, ended: &[Rc<Object<Pod>>]) -> Vec<Diagnosis> {
    let is_overdue = |pod: &&Rc<Object<Pod>>| {
        pod.metadata.finalizers.iter().any(|name| name == JOB_TRACKING)
            && !is_recent(lookup, pod.fields.status.last_change())
    };
    let mut causes = Vec::new();
    for pod in ended.iter().filter(is_overdue).take(MOST_PODS) {
        if let Some(object) = lookup.whole::<IgnoredAny>(&pod.id).await {
            let awaited = format!(
                "the Job controller to remove {JOB_TRACKING}, although it has {}",
                pod.fields.status.phase.to_lowercase()
            );
            causes.push(
                admission::on_removal(
                    lookup,
                    &object,
                    JOB_TRACKING,
                    pending(lookup, &pod.id, &awaited).await.fix(STALLED_COMPLETION.fix()),
                )
                .await,
            );
        }
    }
    causes
}

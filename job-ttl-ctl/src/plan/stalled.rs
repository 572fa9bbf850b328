//! Reports a Job that does not finish. Nothing here deletes.

use jiff::Timestamp;
use outrigger_common::{Context, IfAbsent, Name, NotSynced, ObjectRef, Reason, Source, Stored, duration};

use super::{reason, retention::Finding};
use crate::{
    flags::Flags,
    objects::{
        job::{Job, Progress, Stage},
        obstacle::{CRON_JOBS, Obstacle, StallCause},
        sources,
    },
    state::State,
};

/// When the Job counts as stalled, unless it finishes first. A TTL or a manager makes no difference.
pub fn deadline<'a>(flags: &Flags, stored: &'a Stored<Job>) -> Option<(Timestamp, &'a Progress)> {
    let Stage::Unfinished(progress) = &stored.value.as_ref().ok()?.stage else { return None };
    let is_ours = !stored.object.is_terminating() && !flags.excludes(stored.object.namespace()?);
    is_ours.then_some((duration::later(progress.since?, flags.stalled_after?), progress))
}

pub fn plan(flags: &Flags, state: &State, stored: &Stored<Job>, context: &Context) -> Vec<Finding> {
    let Some((_, progress @ Progress { since: Some(since), .. })) =
        deadline(flags, stored).filter(|(deadline, _)| *deadline <= context.now)
    else {
        return Vec::new();
    };
    let (job, namespace) = (&stored.object, stored.object.namespace().unwrap_or_default());
    let reads = [
        Some(("pods", sources::job_pods(Some(namespace)))),
        Some(("Events", sources::refusals(Some(namespace)))),
        progress.cronjob.as_ref().map(|_| ("CronJob", Source::in_namespace(CRON_JOBS, namespace))),
    ];
    let mut unread = Vec::new();
    for (what, source) in reads.into_iter().flatten() {
        match context.require(&source, IfAbsent::Empty) {
            Ok(()) => {}
            // Waiting for the cause makes it one Event instead of two.
            Err(NotSynced::Syncing) => return Vec::new(),
            Err(NotSynced::Failing(_)) => unread.push(what),
        }
    }

    let obstacle = obstacle(state, job, progress, context.now);
    let cronjob =
        progress.cronjob.as_deref().and_then(|name| state.stalls.cronjobs.get(&Name::namespaced(namespace, name)));
    let blocked = cronjob.and_then(Stored::readable).filter(|cronjob| cronjob.is_blocked_by(job.name()));
    let no_cause = if progress.has_pods {
        "its pods and Events show no cause, so it may just be slow"
    } else {
        "it has no active pod, and its Events show no cause"
    };
    let sentences = [
        Some(format!("it started at {since} and has not finished")),
        blocked.as_ref().map(|cronjob| format!("it blocks the CronJob {}", cronjob.name())),
        (!unread.is_empty()).then(|| format!("its {} could not be read", unread.join(" and its "))),
        obstacle.map(|obstacle| obstacle.description.to_string()),
        (obstacle.is_none() && unread.is_empty()).then(|| no_cause.into()),
    ];
    let message = sentences.into_iter().flatten().collect::<Vec<_>>().join("; ");
    let stalled = Finding::warning(job, reason(obstacle.map(|obstacle| obstacle.cause)), message);
    let blocked = blocked.map(|cronjob| {
        let message = format!(
            "it has concurrencyPolicy: Forbid, so it starts no new Job until {} finishes; that Job started at {since}",
            job.name()
        );
        Finding::warning(cronjob.object, reason::CRON_JOB_BLOCKED, message).about(job.uid())
    });
    [stalled].into_iter().chain(blocked).collect()
}

fn obstacle<'a>(state: &'a State, job: &ObjectRef, progress: &Progress, now: Timestamp) -> Option<&'a Obstacle> {
    let namespace = job.namespace().unwrap_or_default();
    let of_job = |stored: &'a Stored<Obstacle>| {
        stored.value.as_ref().ok().filter(|it| *it.job_name == *job.name() && *it.job_uid == *job.uid())
    };
    // An Event outlives its cause, so a refusal counts only while the Job has no pod.
    let refusals = state.stalls.events.in_namespace(namespace).filter_map(of_job).filter(|_| !progress.has_pods);
    let in_pods = state.stalls.pods.in_namespace(namespace).filter_map(of_job);
    in_pods
        .filter(|it| it.recovers_at.is_none_or(|time| now < time))
        .min_by_key(|it| it.cause)
        .or_else(|| refusals.max_by_key(|it| it.last_seen))
}

fn reason(cause: Option<StallCause>) -> Reason {
    match cause {
        None | Some(StallCause::Waiting) => reason::STALLED,
        Some(StallCause::ImagePull) => reason::STALLED_IMAGE_PULL,
        Some(StallCause::ContainerConfig) => reason::STALLED_CONTAINER_CONFIG,
        Some(StallCause::Unschedulable) => reason::STALLED_UNSCHEDULABLE,
        Some(StallCause::PodRefused) => reason::STALLED_POD_REFUSED,
        Some(StallCause::Sidecar) => reason::STALLED_SIDECAR,
    }
}

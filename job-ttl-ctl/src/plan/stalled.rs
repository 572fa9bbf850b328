//! Reports a Job that does not finish. Nothing here deletes.

use std::time::Duration;

use jiff::Timestamp;
use outrigger_common::{Context, IfAbsent, Name, NotSynced, ObjectRef, Reason, Source, Stored, duration, text::quoted};

use super::{reason, retention::Finding};
use crate::{
    flags::Flags,
    objects::{
        cronjob::CRON_JOBS,
        job::{Completion, Job, Progress, Queued, Stage},
        obstacle::{Obstacle, StallCause},
        sources,
    },
    state::State,
};

/// The Job controller counts a pod within seconds, and a Job's last pods may need their grace period to stop.
const COMPLETES_WITHIN: Duration = Duration::from_mins(5);

/// A TTL or a manager makes no difference.
pub fn is_reported(flags: &Flags, object: &ObjectRef) -> bool {
    !object.is_terminating() && object.namespace().is_some_and(|namespace| !flags.excludes(namespace))
}

/// When the Job counts as stalled, unless it finishes first.
pub fn deadline<'a>(flags: &Flags, stored: &'a Stored<Job>) -> Option<(Timestamp, &'a Progress)> {
    let Stage::Unfinished(progress) = &stored.value.as_ref().ok()?.stage else { return None };
    is_reported(flags, &stored.object).then_some((duration::later(progress.since?, flags.stalled_after?), progress))
}

/// The times at which the plan changes by itself.
pub fn times(flags: &Flags, stored: &Stored<Job>) -> [Option<Timestamp>; 2] {
    match deadline(flags, stored) {
        Some((deadline, progress)) => [Some(deadline), progress.completion.as_ref().and_then(completion_deadline)],
        None => [queue_deadline(flags, stored).map(|(deadline, _)| deadline), None],
    }
}

fn completion_deadline(completion: &Completion) -> Option<Timestamp> {
    Some(duration::later(completion.since?, COMPLETES_WITHIN))
}

fn queue_deadline<'a>(flags: &Flags, stored: &'a Stored<Job>) -> Option<(Timestamp, &'a Queued)> {
    let Stage::Suspended(Some(queued)) = &stored.value.as_ref().ok()?.stage else { return None };
    is_reported(flags, &stored.object).then_some((duration::later(queued.since, flags.stalled_after?), queued))
}

pub fn plan(flags: &Flags, state: &State, stored: &Stored<Job>, context: &Context) -> Vec<Finding> {
    let (job, namespace) = (&stored.object, stored.object.namespace().unwrap_or_default());
    if let Some((_, Queued { queue, since })) = queue_deadline(flags, stored).filter(|(time, _)| *time <= context.now) {
        let message = format!("it has been suspended in the queue {} since {since}", quoted(queue));
        return vec![Finding::notice(job, reason::QUEUED, message).since(*since)];
    }
    let Some((_, progress @ Progress { since: Some(since), .. })) =
        deadline(flags, stored).filter(|(deadline, _)| *deadline <= context.now)
    else {
        return Vec::new();
    };
    let Some(unread) = unread(namespace, progress.cronjob.is_some(), context) else { return Vec::new() };
    let cronjob = progress.cronjob.as_deref().map(|name| Name::namespaced(namespace, name));
    let cronjob = cronjob.and_then(|name| state.stalls.cronjobs.get(&name)?.readable());
    let blocked = cronjob.as_ref().filter(|cronjob| cronjob.is_blocked_by(job.name()));
    let is_in_a_pile = cronjob.as_ref().is_some_and(|cronjob| state.stalls.runs.pile_up(cronjob.object.key()));

    let stalled = (!is_in_a_pile).then(|| {
        let (reason, cause) = cause(progress, obstacles(state, namespace), job, &unread, context.now);
        let blocks = blocked.map(|cronjob| format!("; it blocks the CronJob {}", cronjob.name())).unwrap_or_default();
        Finding::warning(job, reason, format!("it started at {since} and has not finished{blocks}; {cause}"))
            .since(*since)
    });
    let blocked = blocked.map(|cronjob| {
        let message = format!(
            "it has concurrencyPolicy: Forbid, so it starts no new Job until {} finishes; that Job started at {since}",
            job.name()
        );
        Finding::warning(cronjob.object, reason::CRON_JOB_BLOCKED, message).about(job.uid()).since(*since)
    });
    stalled.into_iter().chain(blocked).collect()
}

/// What could not be read. `None` while a watch syncs, because waiting for the cause makes it one Event instead of two.
pub fn unread(namespace: &str, needs_cronjob: bool, context: &Context) -> Option<Vec<&'static str>> {
    let reads = [
        Some(("pods", sources::job_pods(Some(namespace)))),
        Some(("Events", sources::refusals(Some(namespace)))),
        needs_cronjob.then(|| ("CronJob", Source::in_namespace(CRON_JOBS, namespace))),
    ];
    let mut unread = Vec::new();
    for (what, source) in reads.into_iter().flatten() {
        match context.require(&source, IfAbsent::Empty) {
            Ok(()) => {}
            Err(NotSynced::Syncing) => return None,
            Err(NotSynced::Failing(_)) => unread.push(what),
        }
    }
    Some(unread)
}

pub fn obstacles<'a>(state: &'a State, namespace: &str) -> impl Iterator<Item = &'a Obstacle> + use<'a> {
    let stored = state.stalls.pods.in_namespace(namespace).chain(state.stalls.events.in_namespace(namespace));
    stored.filter_map(|stored| stored.value.as_ref().ok())
}

/// The reason, and the end of the message.
pub fn cause<'a>(
    progress: &Progress,
    obstacles: impl Iterator<Item = &'a Obstacle>,
    job: &ObjectRef,
    unread: &[&str],
    now: Timestamp,
) -> (Reason, String) {
    // A busy Job often has a pod that ended a moment ago.
    let is_overdue = |it: &&Completion| completion_deadline(it).map_or(!progress.has_pods, |time| time <= now);
    if let Some(Completion { is_uncounted, has_failed, .. }) = progress.completion.as_ref().filter(is_overdue) {
        let ending = if *has_failed { "failed" } else { "succeeded" };
        let step = if *is_uncounted {
            "removed that pod's finalizer, so it can't count the pod"
        } else {
            "marked the Job Complete"
        };
        return (reason::STALLED_COMPLETION, format!("a pod has {ending}, but the Job controller has not {step}"));
    }
    let obstacle = obstacle(progress, obstacles, job, now);
    let unread = (!unread.is_empty()).then(|| format!("its {} could not be read", unread.join(" and its ")));
    let no_cause = if progress.has_pods {
        "its pods and Events show no cause, so it may just be slow"
    } else {
        "it has no active pod, and its Events show no cause"
    };
    let clauses = unread.into_iter().chain(obstacle.map(|obstacle| obstacle.description.to_string()));
    let cause = clauses.reduce(|unread, obstacle| format!("{unread}; {obstacle}")).unwrap_or_else(|| no_cause.into());
    (reason(obstacle.map(|obstacle| obstacle.cause)), cause)
}

/// A pod's status says more than an Event, and a newer Event more than an older one.
pub fn obstacle<'a>(
    progress: &Progress,
    obstacles: impl Iterator<Item = &'a Obstacle>,
    job: &ObjectRef,
    now: Timestamp,
) -> Option<&'a Obstacle> {
    let own = obstacles.filter(|it| *it.job_name == *job.name() && *it.job_uid == *job.uid());
    // An Event outlives its cause, so a refusal counts only while the Job has no pod.
    let is_refusal = |it: &Obstacle| it.cause == StallCause::PodRefused;
    own.filter(|it| it.recovers_at.is_none_or(|time| now < time) && !(is_refusal(it) && progress.has_pods))
        .min_by_key(|it| (is_refusal(it), it.cause, std::cmp::Reverse(it.last_seen)))
}

fn reason(cause: Option<StallCause>) -> Reason {
    match cause {
        None | Some(StallCause::Waiting | StallCause::NotStarted) => reason::STALLED,
        Some(StallCause::ImagePull) => reason::STALLED_IMAGE_PULL,
        Some(StallCause::ContainerConfig) => reason::STALLED_CONTAINER_CONFIG,
        Some(StallCause::Unschedulable) => reason::STALLED_UNSCHEDULABLE,
        Some(StallCause::PodRefused) => reason::STALLED_POD_REFUSED,
        Some(StallCause::Sidecar) => reason::STALLED_SIDECAR,
    }
}

//! Reports a CronJob that misses its schedule, or whose runs pile up. Nothing here deletes.

use std::collections::BTreeMap;

use jiff::Timestamp;
use outrigger_common::{Command, Context, Diagnosis, Fix, ObjectRef, Severity, Stored, duration};

use super::{reason, retention::Finding, stalled};
use crate::{
    flags::Flags,
    objects::{
        cronjob::CronJob,
        job::{Progress, Stage},
        obstacle::StallCause,
    },
    state::State,
};

/// A longer command is hard to paste.
const MOST_NAMED: usize = 100;

const PREVENTION: &str =
    "To keep runs from piling up, set concurrencyPolicy, or activeDeadlineSeconds in the jobTemplate.";

/// When the CronJob counts as having missed a run, unless it starts one first.
pub fn deadline(flags: &Flags, stored: &Stored<CronJob>) -> Option<Timestamp> {
    let next_run = stored.value.as_ref().ok()?.next_run.filter(|_| stalled::is_reported(flags, &stored.object))?;
    Some(duration::later(next_run, flags.stalled_after?))
}

pub fn plan(flags: &Flags, state: &State, stored: &Stored<CronJob>, context: &Context) -> Vec<Finding> {
    let (object, Ok(cronjob)) = (&stored.object, &stored.value) else {
        return stored.unreadable().filter(|_| stalled::is_reported(flags, &stored.object)).into_iter().collect();
    };
    if state.stalls.runs.pile_up(object.key()) {
        return pile(state, object, context).into_iter().collect();
    }
    let missed = cronjob.next_run.filter(|_| deadline(flags, stored).is_some_and(|time| time <= context.now));
    let finding = missed.map(|due| {
        let last = cronjob
            .last_run
            .map_or("it has never started a Job".to_owned(), |time| format!("it has started no Job since {time}"));
        Finding::warning(object, reason::CRON_JOB_MISSED_SCHEDULE, format!("{last}, although one was due by {due}"))
            .since(due)
    });
    finding.into_iter().collect()
}

fn pile(state: &State, cronjob: &ObjectRef, context: &Context) -> Option<Finding> {
    let namespace = cronjob.namespace()?;
    let unread = stalled::unread(namespace, false, context)?;
    let mut obstacles = BTreeMap::<_, Vec<_>>::new();
    stalled::obstacles(state, namespace).for_each(|it| obstacles.entry(&*it.job_name).or_default().push(it));
    let obstacles = |job: &ObjectRef| obstacles.get(job.name()).into_iter().flatten().copied();

    // A run that is too young to be stalled would start with the others.
    let runs = state.jobs.in_namespace(namespace).filter_map(|job| match &job.value.as_ref().ok()?.stage {
        Stage::Unfinished(progress) if progress.cronjob.as_deref() == Some(cronjob.name()) => {
            Some((progress.since?, &job.object, &**progress)).filter(|_| !job.object.is_terminating())
        }
        _ => None,
    });
    let mut runs: Vec<_> = runs.collect();
    runs.sort_by_key(|(since, ..)| *since);
    let (&(since, oldest, progress), (_newest, older)) = runs.first().zip(runs.split_last())?;
    let does_no_work = |job, progress: &Progress| match stalled::obstacle(progress, obstacles(job), job, context.now)
        .map(|obstacle| obstacle.cause)
    {
        _ if progress.completion.is_some() => false,
        // The container that still runs may be the one that does the work.
        None | Some(StallCause::Waiting | StallCause::Sidecar) => !progress.has_pods,
        Some(_) => !progress.has_ready_pods,
    };
    let idle: Vec<_> = older.iter().filter(|(_, job, progress)| does_no_work(job, progress)).map(|it| it.1).collect();

    let (reason, cause) = stalled::cause(progress, obstacles(oldest), oldest, &unread, context.now);
    let message = format!(
        "{} of its Jobs have not finished; the oldest, {}, started at {since}, and {cause}",
        runs.len(),
        oldest.name()
    );
    // Runs that all make progress may overlap on purpose.
    let severity = if idle.is_empty() { reason.severity().min(Severity::Warning) } else { Severity::Error };
    let fix = fix(&idle, oldest);
    let finding = Finding::warning(cronjob, reason::CRON_JOB_PILES_UP, message).severity(severity).since(since);
    let diagnosis = Diagnosis::new(cronjob, reason::CRON_JOB_PILES_UP, "piles up runs");
    Some(finding.advice(format!("{} {PREVENTION}", fix.advice)).diagnosis(diagnosis.fix(fix.caution(PREVENTION))))
}

fn fix(idle: &[&ObjectRef], oldest: &ObjectRef) -> Fix {
    if idle.is_empty() {
        let advice = "See why its Jobs do not finish. Delete those that only wait before you fix that, or they will all go on at once.";
        return Fix::new(advice).inspect(Command::on("describe", oldest));
    }
    let names: Vec<_> = idle.iter().take(MOST_NAMED).map(|job| format!("jobs.batch/{}", job.name())).collect();
    let fix = reason::CRON_JOB_PILES_UP
        .fix()
        .run(Command::kubectl(&["delete"]).args(&names).in_namespace(oldest.namespace()));
    match idle.len() - names.len() {
        0 => fix,
        rest => fix.note(format!("That leaves {rest} idle runs, so ask again and delete those too.")),
    }
}

//! This controller's own metrics.

use std::sync::LazyLock;

use jiff::Timestamp;
use outrigger_common::{
    Reason, duration,
    metrics::{Gauge, Gauges, Histogram, IntCounterVec, counter, histogram},
};

use crate::{
    action::{Delete, Record},
    objects::finish::{Ending, Kind},
    plan::{Rules, reason},
    state::State,
};

static JOBS_DELETED: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("outrigger_jobs_deleted_total", "Jobs deleted, by how the Job ended.", &["outcome"]));

static PODS_DELETED: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("outrigger_pods_deleted_total", "Pods deleted, by how the pod ended.", &["outcome"]));

static EVENTS: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("outrigger_deletion_events_total", "Events that --events has tried to emit.", &[]));

static LAG: LazyLock<Histogram> = LazyLock::new(|| {
    let buckets = [0.01, 0.1, 1.0, 10.0, 60.0, 600.0, 3600.0];
    histogram("outrigger_job_deletion_lag_seconds", "Time between a Job's due time and its deletion.", &buckets)
});

const fn gauge(name: &'static str, help: &'static str) -> Gauge<0> {
    Gauge { name, help, labels: [] }
}

const JOBS_WAITING: Gauge<0> = gauge("outrigger_jobs_waiting", "Finished Jobs that are due or will be.");
const PODS_WAITING: Gauge<0> = gauge("outrigger_pods_waiting", "Finished pods that are due or will be.");
const JOBS_DELAYED: Gauge<0> =
    gauge("outrigger_jobs_bulk_delayed", "Jobs that were delayed by --bulk-delay, and are not deleted yet.");
const PODS_DELAYED: Gauge<0> =
    gauge("outrigger_pods_bulk_delayed", "Pods that were delayed by --bulk-delay, and are not deleted yet.");
const KEPT_LAST: Gauge<0> = gauge("outrigger_jobs_kept_last", "Jobs that are among the newest of their group.");
const MANUAL_RUNS: Gauge<0> =
    gauge("outrigger_jobs_manual_cronjob", "Manual CronJob runs that have finished, and that nothing will delete.");
const STALLED: Gauge<0> = gauge("outrigger_jobs_stalled", "Jobs that have not finished within --stalled-after.");
const BLOCKED: Gauge<0> = gauge("outrigger_cronjobs_blocked", "CronJobs that a stalled Job keeps from running.");

pub fn start_at_zero() {
    for ending in [Ending::Succeeded, Ending::Failed] {
        JOBS_DELETED.with_label_values(&[ending.as_str()]);
        PODS_DELETED.with_label_values(&[ending.as_str()]);
    }
    EVENTS.with_label_values(&[""; 0]);
    LazyLock::force(&LAG);
}

pub fn count_delete(delete: &Delete, deleted_at: Timestamp) {
    let outcome = [delete.finish.ending.as_str()];
    match delete.kind {
        Kind::Job => {
            JOBS_DELETED.with_label_values(&outcome).inc();
            LAG.observe(duration::between(delete.due, deleted_at).as_secs_f64());
        }
        Kind::Pod => PODS_DELETED.with_label_values(&outcome).inc(),
    }
}

pub fn count_events(record: &Record) {
    EVENTS.with_label_values(&[""; 0]).inc_by(record.events.len() as u64);
}

pub fn measure(rules: &Rules, state: &State, gauges: &mut Gauges) {
    let with = |reason: Reason| gauges.findings_with(reason);
    let delayed = |kind| state.batches.bulk().map(|batch| batch.count(kind)).sum();
    let keep_last = rules.flags.keep_last().map_or(0, |keep| keep.count);
    for (gauge, count) in [
        (JOBS_WAITING, with(reason::FINISHED_WITHOUT_TTL)),
        (PODS_WAITING, with(reason::FINISHED_POD)),
        (JOBS_DELAYED, delayed(Kind::Job)),
        (PODS_DELAYED, delayed(Kind::Pod)),
        (KEPT_LAST, state.groups.all_newest(keep_last).count()),
        (MANUAL_RUNS, state.manual_runs.len()),
        (STALLED, state.stalls.jobs.names().count()),
        (BLOCKED, with(reason::CRON_JOB_BLOCKED)),
    ] {
        gauges.count(&gauge, [], count);
    }
}

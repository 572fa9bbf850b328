//! This controller's own metrics.

use std::sync::LazyLock;

use jiff::Timestamp;
use outrigger_common::{
    duration,
    metrics::{Gauge, Gauges, Histogram, IntCounterVec, counter, histogram},
};

use crate::{action::Delete, objects::job::Ending, plan::reason::Reason, state::State};

static DELETED: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("outrigger_jobs_deleted_total", "Jobs deleted, by how the Job ended.", &["outcome"]));

static LAG: LazyLock<Histogram> = LazyLock::new(|| {
    let buckets = [0.01, 0.1, 1.0, 10.0, 60.0, 600.0, 3600.0];
    histogram("outrigger_job_deletion_lag_seconds", "Time from a Job falling due to its deletion.", &buckets)
});

const WAITING: Gauge<0> =
    Gauge { name: "outrigger_jobs_waiting", help: "Finished Jobs that are due or will be.", labels: [] };

const BULK_DELAYED: Gauge<0> = Gauge {
    name: "outrigger_jobs_bulk_delayed",
    help: "Jobs that were delayed by --bulk-delay, and are not deleted yet.",
    labels: [],
};

pub fn start_at_zero() {
    for ending in [Ending::Succeeded, Ending::Failed] {
        DELETED.with_label_values(&[ending.as_str()]);
    }
    LazyLock::force(&LAG);
}

pub fn count(delete: &Delete, deleted_at: Timestamp) {
    DELETED.with_label_values(&[delete.ending.as_str()]).inc();
    LAG.observe(duration::between(delete.due, deleted_at).as_secs_f64());
}

pub fn measure(state: &State, gauges: &mut Gauges) {
    let waiting = gauges.findings().iter().filter(|(_, reason)| *reason == Reason::FinishedWithoutTtl.as_str()).count();
    gauges.count(&WAITING, [], waiting);
    gauges.count(&BULK_DELAYED, [], state.batches.bulk().map(|batch| batch.jobs.len()).sum());
}

//! client-go's `workqueue_*` metrics, for the queue of keys that have a task due.

use std::sync::LazyLock;

use prometheus::{Histogram, HistogramVec, IntCounter, IntCounterVec};

use super::{Gauge, counter, registered};

/// controller-runtime sets both to the controller's name, and dashboards use either.
const LABELS: [&str; 2] = ["name", "controller"];
/// client-go's buckets.
const BUCKETS: [f64; 12] = [1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0, 100.0, 1000.0];

static ADDS: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("workqueue_adds_total", "Keys that were added to the work queue.", &LABELS));
static RETRIES: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("workqueue_retries_total", "Actions that were requeued with backoff.", &LABELS));
static QUEUE_DURATION: LazyLock<HistogramVec> =
    LazyLock::new(|| seconds("workqueue_queue_duration_seconds", "How long a key waited for a worker."));
static WORK_DURATION: LazyLock<HistogramVec> =
    LazyLock::new(|| seconds("workqueue_work_duration_seconds", "How long a worker took for a key."));

fn seconds(name: &str, help: &str) -> HistogramVec {
    registered(prometheus::register_histogram_vec!(name, help, &LABELS, BUCKETS.to_vec()))
}

pub(crate) struct WorkQueue {
    pub adds: IntCounter,
    pub retries: IntCounter,
    pub queue_duration: Histogram,
    pub work_duration: Histogram,
}

impl WorkQueue {
    pub const DEPTH: Gauge<2> =
        Gauge { name: "workqueue_depth", help: "Keys that are waiting for a worker.", labels: LABELS };
    pub const UNFINISHED_WORK: Gauge<2> = Gauge {
        name: "workqueue_unfinished_work_seconds",
        help: "How long the tasks in flight have been running, added up.",
        labels: LABELS,
    };
    pub const LONGEST_RUNNING: Gauge<2> = Gauge {
        name: "workqueue_longest_running_processor_seconds",
        help: "How long the oldest task in flight has been running.",
        labels: LABELS,
    };

    pub fn new(controller: &str) -> Self {
        let labels = [controller; 2];
        Self {
            adds: ADDS.with_label_values(&labels),
            retries: RETRIES.with_label_values(&labels),
            queue_duration: QUEUE_DURATION.with_label_values(&labels),
            work_duration: WORK_DURATION.with_label_values(&labels),
        }
    }
}

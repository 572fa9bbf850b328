//! The metrics that every controller exports.

use std::sync::LazyLock;

use prometheus::{HistogramVec, IntCounterVec, IntGaugeVec};

use super::{Gauge, counter, registered};

pub(crate) const FINDINGS: Gauge<2> = Gauge {
    name: "outrigger_findings",
    help: "Findings that are active now. Only the leader exports them.",
    labels: ["controller", "reason"],
};

pub(crate) const API_AVAILABLE: Gauge<2> = Gauge {
    name: "outrigger_api_available",
    help: "1 if every watch of the resource is synced; 0 if it is not installed, or a watch is not synced.",
    labels: ["group", "resource"],
};

pub const READY: Gauge<1> = Gauge {
    name: "outrigger_ready",
    help: "1 if /readyz passes: every watch that the controller requires works.",
    labels: ["controller"],
};

pub const BUILD_INFO: Gauge<2> = Gauge {
    name: "outrigger_build_info",
    help: "Always 1. The labels say what is running.",
    labels: ["controller", "version"],
};

pub(crate) const ACTIVE_WORKERS: Gauge<1> =
    Gauge { name: "controller_runtime_active_workers", help: "Actions in flight.", labels: ["controller"] };

pub(crate) const MAX_CONCURRENT: Gauge<1> = Gauge {
    name: "controller_runtime_max_concurrent_reconciles",
    help: "How many actions may be in flight.",
    labels: ["controller"],
};

pub(crate) const CLOCK_SKEW: Gauge<1> = Gauge {
    name: "outrigger_clock_skew_seconds",
    help: "How far this machine's clock is ahead of the API server's. It is negative if ours is behind.",
    labels: ["controller"],
};

pub(crate) struct Shared {
    pub reconciles: IntCounterVec,
    pub reconcile_errors: IntCounterVec,
    pub reconcile_time: HistogramVec,
    pub requests: IntCounterVec,
    pub writes: IntCounterVec,
    pub conflicts: IntCounterVec,
    pub write_loops: IntCounterVec,
    pub watch_errors: IntCounterVec,
    pub leading: IntGaugeVec,
}

pub(crate) static SHARED: LazyLock<Shared> = LazyLock::new(|| Shared {
    reconciles: counter("controller_runtime_reconcile_total", "Actions taken, by result.", &["controller", "result"]),
    reconcile_errors: counter("controller_runtime_reconcile_errors_total", "Actions that failed.", &["controller"]),
    reconcile_time: registered(prometheus::register_histogram_vec!(
        "controller_runtime_reconcile_time_seconds",
        "How long an action took, with its live reads.",
        &["controller"]
    )),
    requests: counter("rest_client_requests_total", "Requests to the API server.", &["code", "method", "host"]),
    writes: counter(
        "outrigger_writes_total",
        "Writes, not counting Events and the Lease.",
        &["controller", "verb", "outcome"],
    ),
    conflicts: counter("outrigger_conflicts_total", "Writes that failed with a conflict.", &["controller"]),
    write_loops: counter(
        "outrigger_write_loops_total",
        "Repairs of an object that another client keeps undoing.",
        &["controller"],
    ),
    watch_errors: counter("outrigger_watch_errors_total", "Lists and watches that failed.", &["controller"]),
    leading: registered(prometheus::register_int_gauge_vec!(
        "leader_election_master_status",
        "1 if this replica holds the named lease.",
        &["name"]
    )),
});

impl Shared {
    /// A counter that first appears as 1 shows no increase, so alerts would miss the first error.
    pub fn start_at_zero(&self, controller: &str, host: &str) {
        for counter in [&self.reconcile_errors, &self.conflicts, &self.write_loops, &self.watch_errors] {
            counter.with_label_values(&[controller]);
        }
        for result in ["success", "error", "requeue"] {
            self.reconciles.with_label_values(&[controller, result]);
        }
        self.reconcile_time.with_label_values(&[controller]);
        for verb in ["create", "patch", "delete"] {
            for outcome in ["success", "conflict", "gone", "error"] {
                self.writes.with_label_values(&[controller, verb, outcome]);
            }
        }
        for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] {
            for code in ["200", "201", "401", "403", "404", "409", "422", "429", "500", "502", "503", "504", "<error>"]
            {
                self.requests.with_label_values(&[code, method, host]);
            }
        }
    }
}

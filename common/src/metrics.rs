//! Prometheus metrics. Names that controller-runtime also has mean the same here.
//!
//! Gauges are computed from the state at each scrape, so a series goes when its object goes.

use std::{collections::BTreeMap, sync::LazyLock};

use prometheus::{GaugeVec, HistogramVec, IntGaugeVec, Opts, Registry, TextEncoder};
pub use prometheus::{Histogram, IntCounterVec};

use crate::{ObjectRef, types::FindingState};

/// Registers a counter. Call it once for each name, from a `LazyLock`.
pub fn counter(name: &str, help: &str, labels: &[&str]) -> IntCounterVec {
    registered(prometheus::register_int_counter_vec!(name, help, labels))
}

/// Registers a histogram. Call it once for each name, from a `LazyLock`.
pub fn histogram(name: &str, help: &str, buckets: &[f64]) -> Histogram {
    registered(prometheus::register_histogram!(name, help, buckets.to_vec()))
}

#[expect(clippy::expect_used, reason = "names are literals, so any start of the program shows a bad one")]
fn registered<T>(metric: prometheus::Result<T>) -> T {
    metric.expect("a metric has a valid and unique name")
}

/// Describes a gauge with `N` labels. Label values must be bounded: no error text, no Job names.
pub struct Gauge<const N: usize> {
    pub name: &'static str,
    pub help: &'static str,
    pub labels: [&'static str; N],
}

/// The gauges of one scrape.
pub struct Gauges<'a> {
    tracked: Vec<&'a FindingState>,
    families: BTreeMap<&'static str, GaugeVec>,
}

impl<'a> Gauges<'a> {
    pub(crate) fn new(tracked: Vec<&'a FindingState>) -> Self {
        Self { tracked, families: BTreeMap::new() }
    }

    /// The object and reason of every finding that counts.
    pub fn findings(&self) -> Vec<(&'a ObjectRef, &'static str)> {
        self.tracked.iter().map(|tracked| (&tracked.object, tracked.reason)).collect()
    }

    /// Adds to a series, which starts at zero.
    pub fn add<const N: usize>(&mut self, gauge: &Gauge<N>, labels: [&str; N], value: impl Into<f64>) {
        let describe = || registered(GaugeVec::new(Opts::new(gauge.name, gauge.help), &gauge.labels));
        self.families.entry(gauge.name).or_insert_with(describe).with_label_values(&labels).add(value.into());
    }

    /// Adds a number of objects to a series.
    pub fn count<const N: usize>(&mut self, gauge: &Gauge<N>, labels: [&str; N], count: usize) {
        self.add(gauge, labels, u32::try_from(count).unwrap_or(u32::MAX));
    }

    /// These gauges and all registered metrics, in the text format.
    pub(crate) fn encode(self) -> prometheus::Result<String> {
        let scrape = Registry::new();
        for family in self.families.into_values() {
            scrape.register(Box::new(family))?;
        }
        let mut families = prometheus::gather();
        families.extend(scrape.gather());
        TextEncoder::new().encode_to_string(&families)
    }
}

pub(crate) const FINDINGS: Gauge<2> = Gauge {
    name: "outrigger_findings",
    help: "Findings that stand now. Only the leader exports them.",
    labels: ["controller", "reason"],
};

pub(crate) const API_AVAILABLE: Gauge<2> = Gauge {
    name: "outrigger_api_available",
    help: "1 if every watch of the resource is synced; 0 if it is not installed, or a watch is not synced.",
    labels: ["group", "resource"],
};

pub(crate) const READY: Gauge<1> = Gauge {
    name: "outrigger_ready",
    help: "1 if /readyz passes: every watch that the controller requires works.",
    labels: ["controller"],
};

pub(crate) const BUILD_INFO: Gauge<2> = Gauge {
    name: "outrigger_build_info",
    help: "Always 1. The labels say what is running.",
    labels: ["controller", "version"],
};

pub(crate) const ACTIVE_WORKERS: Gauge<1> =
    Gauge { name: "controller_runtime_active_workers", help: "Actions in flight.", labels: ["controller"] };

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
        "Writes, but for Events and the lease.",
        &["controller", "verb", "outcome"],
    ),
    conflicts: counter("outrigger_conflicts_total", "Writes that lost a race and were decided again.", &["controller"]),
    write_loops: counter(
        "outrigger_write_loops_total",
        "Repairs of an object that someone keeps undoing.",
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
    pub fn start_at_zero(&self, controller: &str) {
        for counter in [&self.reconcile_errors, &self.conflicts, &self.write_loops, &self.watch_errors] {
            counter.with_label_values(&[controller]);
        }
        for result in ["success", "error", "requeue"] {
            self.reconciles.with_label_values(&[controller, result]);
        }
        self.reconcile_time.with_label_values(&[controller]);
    }
}

//! Prometheus metrics. Names that controller-runtime also has mean the same here.
//!
//! Gauges are read from the state at each scrape, so a series goes when its object goes.

mod shared;
mod work_queue;

use std::collections::BTreeMap;

use prometheus::{GaugeVec, Opts, Registry, TextEncoder};
pub use prometheus::{Histogram, IntCounterVec};

pub use self::shared::{BUILD_INFO, READY};
pub(crate) use self::{
    shared::{ACTIVE_WORKERS, API_AVAILABLE, CLOCK_SKEW, FINDINGS, MAX_CONCURRENT, SHARED},
    work_queue::WorkQueue,
};
use crate::{ObjectRef, Reason};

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
#[derive(Default)]
pub struct Gauges<'a> {
    /// `None` on a standby replica, which reports no findings.
    findings: Option<&'a dyn Findings>,
    families: BTreeMap<&'static str, GaugeVec>,
}

/// The findings that count.
pub(crate) trait Findings {
    fn all(&self) -> Vec<(&ObjectRef, Reason)>;
    fn count(&self, reason: Reason) -> usize;
}

impl<'a> Gauges<'a> {
    pub(crate) fn new(findings: Option<&'a dyn Findings>) -> Self {
        Self { findings, families: BTreeMap::new() }
    }

    /// The object and reason of every finding that counts.
    pub fn findings(&self) -> Vec<(&'a ObjectRef, Reason)> {
        self.findings.map(Findings::all).unwrap_or_default()
    }

    /// How many of the [`findings`](Self::findings) have this reason. Its cost does not grow with their number.
    pub fn findings_with(&self, reason: Reason) -> usize {
        self.findings.map_or(0, |findings| findings.count(reason))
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
    pub fn encode(self) -> prometheus::Result<String> {
        let scrape = Registry::new();
        for family in self.families.into_values() {
            scrape.register(Box::new(family))?;
        }
        let mut families = prometheus::gather();
        families.extend(scrape.gather());
        TextEncoder::new().encode_to_string(&families)
    }
}

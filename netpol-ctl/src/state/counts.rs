//! The progress of each set. The totals are updated incrementally, so computing a status never iterates over the
//! policies.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::{action::events::PendingEvents, api::Failure};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub namespaces: u32,
    pub desired: u32,
    pub ready: u32,
    /// Writes that are yet to be tried.
    pub pending: u32,
    pub failed: u32,
    /// Policies that remain in a namespace that the set's selector, or their own, no longer selects.
    pub leftover: u32,
    /// The policies in `failed` whose delete is postponed. The reason can depend on the labels of other namespaces.
    pub held: u32,
}

/// One set in one namespace.
#[derive(Debug, Default)]
pub struct NamespaceCounts {
    pub counts: Counts,
    pub failures: Vec<Failure>,
    /// The keys of the labels that the set's policies refer to, and that the namespace lacks.
    pub missing_labels: BTreeSet<String>,
}

/// One set in all namespaces.
#[derive(Debug, Default)]
pub struct Rollup {
    pub events: PendingEvents,
    total: Counts,
    counts: BTreeMap<Arc<str>, Counts>,
    /// Each list is sorted by name, and not empty.
    failures: BTreeMap<Arc<str>, Vec<Failure>>,
    /// No entry is empty.
    pub missing_labels: BTreeMap<Arc<str>, BTreeSet<String>>,
    /// Namespaces that have not been planned since they or the set changed.
    unplanned: BTreeSet<Arc<str>>,
}

impl Rollup {
    pub(super) fn await_plan(&mut self, namespace: &Arc<str>) {
        self.unplanned.insert(namespace.clone());
    }

    /// Those in which the set has counts, or whose plan it awaits.
    pub fn namespaces(&self) -> impl Iterator<Item = &Arc<str>> {
        self.counts.keys().chain(&self.unplanned)
    }

    /// Returns whether that changed anything.
    pub(super) fn record(&mut self, namespace: &Arc<str>, new: NamespaceCounts) -> bool {
        let NamespaceCounts { counts, mut failures, missing_labels } = new;
        failures.sort();
        let was_unplanned = self.unplanned.remove(namespace);
        let old = self.counts.remove(namespace).unwrap_or_default();
        let old_failures = self.failures.remove(namespace).unwrap_or_default();
        let old_missing = self.missing_labels.remove(namespace).unwrap_or_default();
        let changed = was_unplanned || old != counts || old_failures != failures || old_missing != missing_labels;
        let total = self.total;
        self.total = Counts {
            namespaces: total.namespaces + counts.namespaces - old.namespaces,
            desired: total.desired + counts.desired - old.desired,
            ready: total.ready + counts.ready - old.ready,
            pending: total.pending + counts.pending - old.pending,
            failed: total.failed + counts.failed - old.failed,
            leftover: total.leftover + counts.leftover - old.leftover,
            held: total.held + counts.held - old.held,
        };
        if counts != Counts::default() {
            self.counts.insert(namespace.clone(), counts);
        }
        if !failures.is_empty() {
            self.failures.insert(namespace.clone(), failures);
        }
        if !missing_labels.is_empty() {
            self.missing_labels.insert(namespace.clone(), missing_labels);
        }
        changed
    }

    pub fn total(&self) -> Counts {
        self.total
    }

    /// Whether the total describes the set and the namespaces as they are now.
    pub fn is_complete(&self) -> bool {
        self.unplanned.is_empty()
    }

    /// Whether every write has been tried.
    pub fn is_settled(&self) -> bool {
        self.is_complete() && self.total.pending == 0
    }

    pub fn namespaces_with_leftovers(&self) -> impl Iterator<Item = &str> {
        self.counts.iter().filter(|(_, counts)| counts.leftover > 0).map(|(namespace, _)| &**namespace)
    }

    pub fn namespaces_with_held_deletes(&self) -> impl Iterator<Item = &Arc<str>> {
        let counts = (self.total.held > 0).then_some(&self.counts).into_iter().flatten();
        counts.filter(|(_, counts)| counts.held > 0).map(|(namespace, _)| namespace)
    }

    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.failures.values().flatten()
    }

    pub fn failure(&self, namespace: &str, name: &str) -> Option<&Failure> {
        let failures = self.failures.get(namespace)?;
        failures.get(failures.binary_search_by(|failure| failure.name.as_str().cmp(name)).ok()?)
    }
}

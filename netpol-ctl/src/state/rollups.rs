//! Every set's counts, and which sets a namespace's plan has to report to.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::counts::{NamespaceCounts, Rollup};

#[derive(Default)]
pub struct Rollups {
    by_set: BTreeMap<Arc<str>, Rollup>,
    /// By namespace, the sets that have counts there or await its plan. A set that is gone stays until that plan.
    involved: BTreeMap<Arc<str>, BTreeSet<Arc<str>>>,
}

impl Rollups {
    pub fn get(&self, set: &str) -> Option<&Rollup> {
        self.by_set.get(set)
    }

    pub fn get_mut(&mut self, set: &str) -> Option<&mut Rollup> {
        self.by_set.get_mut(set)
    }

    pub fn all(&self) -> impl Iterator<Item = (&Arc<str>, &Rollup)> {
        self.by_set.iter()
    }

    pub fn add(&mut self, set: &Arc<str>) {
        self.by_set.entry(set.clone()).or_default();
    }

    pub fn remove(&mut self, set: &str) {
        self.by_set.remove(set);
    }

    pub fn namespaces(&self) -> impl Iterator<Item = &Arc<str>> {
        self.involved.keys()
    }

    pub fn sets_in(&self, namespace: &str) -> impl Iterator<Item = &Arc<str>> + use<'_> {
        self.involved.get(namespace).into_iter().flatten()
    }

    pub fn is_involved(&self, set: &str, namespace: &str) -> bool {
        self.involved.get(namespace).is_some_and(|sets| sets.contains(set))
    }

    /// The set writes no status until the namespace has been planned.
    pub fn await_plan(&mut self, set: &Arc<str>, namespace: &Arc<str>) {
        if let Some(rollup) = self.by_set.get_mut(set) {
            rollup.await_plan(namespace);
            self.involved.entry(namespace.clone()).or_default().insert(set.clone());
        }
    }

    /// Takes in a namespace's plan. Returns the sets for which that changed anything.
    pub fn record(&mut self, namespace: &Arc<str>, mut counts: BTreeMap<Arc<str>, NamespaceCounts>) -> Vec<Arc<str>> {
        let mut sets = self.involved.remove(namespace).unwrap_or_default();
        sets.extend(counts.keys().cloned());
        if !counts.is_empty() {
            self.involved.insert(namespace.clone(), counts.keys().cloned().collect());
        }
        let changed = sets.into_iter().filter(|set| {
            let counts = counts.remove(set).unwrap_or_default();
            self.by_set.get_mut(set).is_some_and(|rollup| rollup.record(namespace, counts))
        });
        changed.collect()
    }
}

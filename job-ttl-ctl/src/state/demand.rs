//! The namespaces in which a Job is due, so that their workloads have to be watched.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use outrigger_common::{Name, duration};

/// The watches stay for the next Job, because a list costs the API server more than an idle watch.
const LINGER: Duration = Duration::from_mins(1);
/// Each namespace takes up to five connections, so beyond this many, watches of the whole cluster cost less.
const MOST_NAMESPACES: usize = 5;

#[derive(Default)]
pub struct Demand {
    jobs: BTreeMap<Arc<str>, BTreeSet<Arc<str>>>,
    /// When each namespace that has no such Job left is dropped.
    idle: BTreeMap<Arc<str>, Timestamp>,
    /// It lasts until no namespace is left, so that the watches are not replaced again and again.
    is_widespread: bool,
}

impl Demand {
    pub fn namespaces(&self) -> impl Iterator<Item = &Arc<str>> {
        self.jobs.keys()
    }

    /// Widespread demand has one set of watches, so any of its namespaces stands for all.
    pub fn is_syncing(&self, is_syncing: impl Fn(&str) -> bool) -> bool {
        self.namespaces().take(MOST_NAMESPACES).any(|namespace| is_syncing(namespace))
    }

    pub fn is_widespread(&self) -> bool {
        self.is_widespread
    }

    /// Returns whether a namespace was added or became idle.
    pub fn set(&mut self, Name { namespace, name }: &Name, is_needed: bool, now: Timestamp) -> bool {
        let Some(namespace) = namespace else { return false };
        if !is_needed {
            let was_last = self.jobs.get_mut(namespace).is_some_and(|jobs| jobs.remove(name) && jobs.is_empty());
            self.idle.extend(was_last.then(|| (namespace.clone(), duration::later(now, LINGER))));
            return was_last;
        }
        let is_new = !self.jobs.contains_key(namespace);
        self.idle.remove(namespace);
        self.jobs.entry(namespace.clone()).or_default().insert(name.clone());
        self.is_widespread |= self.jobs.len() > MOST_NAMESPACES;
        is_new
    }

    pub fn next_expiry(&self) -> Option<Timestamp> {
        self.idle.values().copied().min()
    }

    /// Drops the namespaces that have been idle for long enough. Returns whether there were any.
    pub fn expire(&mut self, now: Timestamp) -> bool {
        let before = self.jobs.len();
        for (namespace, _) in self.idle.extract_if(.., |_, until| *until <= now) {
            self.jobs.remove(&namespace);
        }
        self.is_widespread &= !self.jobs.is_empty();
        self.jobs.len() < before
    }
}

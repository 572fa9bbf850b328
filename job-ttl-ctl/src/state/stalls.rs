//! The stalled Jobs, and what we read because of them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use outrigger_common::{Change, Name, Store};

use super::{key::Key, runs::Runs};
use crate::objects::{cronjob::CronJob, obstacle::Obstacle};

#[derive(Default)]
pub struct Stalls {
    pub jobs: ByNamespace,
    /// Those of `jobs` that a CronJob owns.
    pub runs: Runs,
    /// Only the pods that have an obstacle.
    pub pods: Store<Obstacle>,
    pub events: Store<Obstacle>,
    pub cronjobs: Store<CronJob>,
}

/// A set of names that knows its namespaces.
#[derive(Default)]
pub struct ByNamespace(BTreeMap<Arc<str>, BTreeSet<Name>>);

impl ByNamespace {
    /// Returns whether that is a change.
    pub fn set(&mut self, name: &Name, is_member: bool) -> bool {
        let Some(namespace) = &name.namespace else { return false };
        if is_member {
            return self.0.entry(namespace.clone()).or_default().insert(name.clone());
        }
        let Some(names) = self.0.get_mut(namespace) else { return false };
        let was_member = names.remove(name);
        if names.is_empty() {
            self.0.remove(namespace);
        }
        was_member
    }

    pub fn namespaces(&self) -> impl ExactSizeIterator<Item = &Arc<str>> {
        self.0.keys()
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.0.values().flatten()
    }
}

impl Stalls {
    pub fn observe_pod(&mut self, change: Change<Obstacle>) -> Vec<Key> {
        let jobs = observe_obstacle(&mut self.pods, change);
        self.with_cronjobs(jobs)
    }

    pub fn observe_event(&mut self, change: Change<Obstacle>) -> Vec<Key> {
        let jobs = observe_obstacle(&mut self.events, change);
        self.with_cronjobs(jobs)
    }

    pub fn observe_cronjob(&mut self, change: Change<CronJob>) -> Vec<Key> {
        let name = change.object.key().clone();
        self.cronjobs.apply(change);
        self.runs.keys(&name).into_iter().chain([Key::CronJob(name)]).collect()
    }

    fn with_cronjobs(&self, jobs: Vec<Name>) -> Vec<Key> {
        let cronjobs: Vec<_> = jobs.iter().filter_map(|job| self.runs.cronjob_of(job)).cloned().collect();
        jobs.into_iter().map(Key::Job).chain(cronjobs.into_iter().map(Key::CronJob)).collect()
    }
}

/// Returns the Jobs that the change is about.
fn observe_obstacle(store: &mut Store<Obstacle>, change: Change<Obstacle>) -> Vec<Name> {
    let name = change.object.key().clone();
    let before = store.apply(change);
    let obstacles = before.iter().chain(store.get(&name)).filter_map(|stored| stored.value.as_ref().ok());
    obstacles.map(|it| Name { namespace: name.namespace.clone(), name: (*it.job_name).into() }).collect()
}

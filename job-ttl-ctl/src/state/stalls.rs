//! The stalled Jobs, and what we read because of them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use outrigger_common::{Change, Name, Store};

use super::key::Key;
use crate::objects::obstacle::{CronJob, Obstacle};

#[derive(Default)]
pub struct Stalls {
    pub jobs: ByNamespace,
    /// Those of `jobs` that a CronJob owns.
    pub cronjob_runs: ByNamespace,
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
        observe_obstacle(&mut self.pods, change)
    }

    pub fn observe_event(&mut self, change: Change<Obstacle>) -> Vec<Key> {
        observe_obstacle(&mut self.events, change)
    }

    pub fn observe_cronjob(&mut self, change: Change<CronJob>) -> Vec<Key> {
        let runs = change.object.namespace().and_then(|namespace| self.cronjob_runs.0.get(namespace));
        self.cronjobs.apply(change);
        runs.into_iter().flatten().cloned().map(Key::Job).collect()
    }
}

fn observe_obstacle(store: &mut Store<Obstacle>, change: Change<Obstacle>) -> Vec<Key> {
    let name = change.object.key().clone();
    let before = store.apply(change);
    let obstacles = before.iter().chain(store.get(&name)).filter_map(|stored| stored.value.as_ref().ok());
    obstacles.map(|it| Key::Job(Name { namespace: name.namespace.clone(), name: (*it.job_name).into() })).collect()
}

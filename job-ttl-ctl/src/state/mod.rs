//! What we have seen of the cluster, and which plans each change may alter.

pub mod batches;
pub mod demand;
pub mod groups;
mod key;
pub mod runs;
pub mod stalls;
mod waiters;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use outrigger_common::{Change, Name, Store};

pub use self::key::Key;
use self::{
    batches::Batches,
    demand::Demand,
    groups::{Group, Groups},
    stalls::Stalls,
    waiters::Waiters,
};
use crate::{
    action::Delete,
    objects::{
        job::{Job, Stage},
        pod::Pod,
        retention::KeepFor,
        waiter::Waiter,
    },
};

#[derive(Default)]
pub struct State {
    pub jobs: Store<Job>,
    /// Only finished pods, and only with `--keep-pods`.
    pub pods: Store<Pod>,
    /// Only the Namespaces that say something about retention.
    pub namespaces: Store<KeepFor>,
    /// The names in `--exclude-namespace` that exist.
    pub exclusions_found: BTreeSet<Arc<str>>,
    /// Objects that may be due because of a finish that we saw, and the time of that finish: their own, or
    /// that of a newer Job in their group. An entry lasts while every plan finds the object due.
    pub recent_finishes: BTreeMap<Key, Timestamp>,
    /// Whether the first lists are complete.
    pub has_planned: bool,
    /// Manual CronJob runs that have finished, and that nothing will delete.
    pub manual_runs: BTreeSet<Name>,
    pub batches: Batches,
    pub groups: Groups,
    pub stalls: Stalls,
    pub waiters: Waiters,
    pub demand: Demand,
    /// With `--events`, the deletes in each namespace that have no Event yet, oldest first.
    pub unrecorded: BTreeMap<Arc<str>, Vec<Delete>>,
}

impl State {
    pub fn keys(&self) -> Vec<Key> {
        let namespaces = self.namespaces.names().cloned().map(Key::Namespace);
        let jobs = self.jobs.names().chain(self.stalls.jobs.names()).cloned().map(Key::Job);
        let pods = self.pods.names().cloned().map(Key::Pod);
        // An object that was deleted while nothing could be planned is still in its batch.
        let gone = self.batches.members().chain(self.recent_finishes.keys()).filter(|key| !self.has(key)).cloned();
        let audits = self.unrecorded.keys().cloned().map(Key::Audit);
        let objects = namespaces.chain(jobs).chain(pods).chain(self.stalls.cronjobs.names().cloned().map(Key::CronJob));
        objects.chain(gone).chain(audits).chain([Key::Batches, Key::Workloads]).collect()
    }

    fn has(&self, key: &Key) -> bool {
        matches!(key, Key::Job(name) if self.jobs.get(name).is_some())
            || matches!(key, Key::Pod(name) if self.pods.get(name).is_some())
    }

    /// `group` is the Job's value of the `--group-by` label.
    pub fn observe_job(&mut self, change: Change<Job>, group: Option<Arc<str>>, keep_last: usize) -> Vec<Key> {
        let name = change.object.key().clone();
        let job = change.value.as_ref().and_then(|value| value.as_ref().ok());
        let finish = job.and_then(Job::finish);
        // A Job that Kubernetes or its manager may be about to delete must not take the place of one that stays.
        let is_lasting =
            job.is_some_and(|job| !job.has_ttl && job.markers.is_empty()) && !change.object.is_terminating();
        let before = self.jobs.apply(change).and_then(|before| before.value.ok());
        let was_unfinished = before.is_some_and(|job| matches!(job.stage, Stage::Unfinished(_) | Stage::Suspended(_)));

        let promoted = self.groups.remove(&name, keep_last);
        let displaced = group.zip(finish).filter(|_| is_lasting).and_then(|(value, finish)| {
            let group = Group { namespace: name.namespace.clone(), value, ending: finish.ending };
            self.groups.insert(&name, &group, finish.at, keep_last)
        });
        let keys: Vec<_> = [Some(name), displaced, promoted].into_iter().flatten().map(Key::Job).collect();
        if let Some(finish) = finish.filter(|_| was_unfinished) {
            self.recent_finishes.extend(keys.iter().map(|key| (key.clone(), finish.at)));
        }
        keys
    }

    /// The watch first shows a pod when it has finished.
    pub fn observe_pod(&mut self, change: Change<Pod>) -> Vec<Key> {
        let key = Key::Pod(change.object.key().clone());
        let finish = change.value.as_ref().and_then(|value| value.as_ref().ok()?.finish.ok());
        let is_new = self.pods.apply(change).is_none();
        if let Some(finish) = finish.filter(|_| is_new && self.has_planned) {
            self.recent_finishes.insert(key.clone(), finish.at);
        }
        vec![key]
    }

    pub fn observe_namespace(&mut self, change: Change<KeepFor>) -> Vec<Key> {
        let name = change.object.key().clone();
        if self.namespaces.apply(change).is_none() && self.namespaces.get(&name).is_none() {
            return Vec::new();
        }
        let jobs = self.jobs.in_namespace(&name.name).map(|job| Key::Job(job.object.key().clone()));
        let pods = self.pods.in_namespace(&name.name).map(|pod| Key::Pod(pod.object.key().clone()));
        jobs.chain(pods).chain([Key::Namespace(name)]).collect()
    }

    pub fn observe_workload(&mut self, change: Change<Vec<Waiter>>, crosses_namespaces: bool) -> Vec<Key> {
        let namespaces = self.waiters.observe(change, crosses_namespaces);
        let jobs = namespaces.iter().flat_map(|namespace| self.jobs.in_namespace(namespace));
        jobs.map(|job| Key::Job(job.object.key().clone())).collect()
    }

    /// Returns whether that is a change.
    pub fn observe_exclusion(&mut self, namespace: &Arc<str>, exists: bool) -> bool {
        if exists { self.exclusions_found.insert(namespace.clone()) } else { self.exclusions_found.remove(namespace) }
    }

    /// Returns the key that emits its Event, unless that one is waiting already.
    pub fn deleted(&mut self, delete: &Delete) -> Option<Key> {
        let namespace = delete.object.key().namespace.clone()?;
        let unrecorded = self.unrecorded.entry(namespace.clone()).or_default();
        unrecorded.push(delete.clone());
        (unrecorded.len() == 1).then_some(Key::Audit(namespace))
    }

    pub fn recorded(&mut self, namespace: &Arc<str>, deletes: usize) {
        let rest: Vec<_> = self.unrecorded.remove(namespace).into_iter().flatten().skip(deletes).collect();
        if !rest.is_empty() {
            self.unrecorded.insert(namespace.clone(), rest);
        }
    }
}

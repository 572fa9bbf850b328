//! What we have seen of the cluster, and which plans each change may alter.

pub mod batches;

use std::{collections::BTreeSet, sync::Arc};

use outrigger_common::{Change, Name, Store};

use self::batches::Batches;
use crate::objects::{
    job::{Job, Stage},
    retention::KeepFor,
};

#[derive(Default)]
pub struct State {
    pub jobs: Store<Job>,
    /// Only the Namespaces that say something about retention.
    pub namespaces: Store<KeepFor>,
    /// The names in `--exclude-namespace` that exist.
    pub exclusions_found: BTreeSet<Arc<str>>,
    /// Jobs that we saw finish, and that every plan since has found due.
    pub just_finished: BTreeSet<Name>,
    pub batches: Batches,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Namespace(Name),
    Job(Name),
    /// Warns of the bulk deletes that are waiting.
    Batches,
}

impl State {
    pub fn keys(&self) -> Vec<Key> {
        let namespaces = self.namespaces.names().cloned().map(Key::Namespace);
        // A Job that went while nothing could be planned is still in its batch.
        let gone = self.batches.jobs().chain(&self.just_finished).filter(|name| self.jobs.get(name).is_none());
        namespaces.chain(self.jobs.names().chain(gone).cloned().map(Key::Job)).chain([Key::Batches]).collect()
    }

    pub fn observe_job(&mut self, change: Change<Job>) -> Vec<Key> {
        let name = change.object.key().clone();
        let is_finished = |job: &Job| matches!(job.stage, Stage::Finished(..));
        let has_finished = matches!(&change.value, Some(Ok(job)) if is_finished(job));
        if self.jobs.apply(change).is_some_and(|before| before.value.is_ok_and(|job| !is_finished(&job)))
            && has_finished
        {
            self.just_finished.insert(name.clone());
        }
        vec![Key::Job(name)]
    }

    pub fn observe_namespace(&mut self, change: Change<KeepFor>) -> Vec<Key> {
        let name = change.object.key().clone();
        if self.namespaces.apply(change).is_none() && self.namespaces.get(&name).is_none() {
            return Vec::new();
        }
        let jobs = self.jobs.in_namespace(&name.name).map(|job| Key::Job(job.object.key().clone()));
        jobs.chain([Key::Namespace(name)]).collect()
    }

    /// Returns whether that is a change.
    pub fn observe_exclusion(&mut self, namespace: &Arc<str>, exists: bool) -> bool {
        if exists { self.exclusions_found.insert(namespace.clone()) } else { self.exclusions_found.remove(namespace) }
    }
}

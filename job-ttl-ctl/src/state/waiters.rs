//! The workloads whose init containers may wait for a Job.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use outrigger_common::{Change, Name, Stored};

use crate::objects::waiter::Waiter;

pub type Workload = Stored<Vec<Waiter>>;

/// A workload's name and kind.
type Id = (Name, Box<str>);

#[derive(Default)]
pub struct Waiters {
    workloads: BTreeMap<Id, Workload>,
    /// The workloads that may wait for the Jobs of each namespace.
    near: BTreeMap<Arc<str>, BTreeSet<Id>>,
}

impl Waiters {
    pub fn near(&self, namespace: &str) -> impl Iterator<Item = &Workload> {
        self.near.get(namespace).into_iter().flatten().filter_map(|id| self.workloads.get(id))
    }

    /// Returns the namespaces whose Jobs the change may affect. With `crosses_namespaces`, a workload also counts in
    /// each namespace that it names.
    pub fn observe(&mut self, change: Change<Vec<Waiter>>, crosses_namespaces: bool) -> BTreeSet<Arc<str>> {
        let Change { object, value } = change.filter_map(|waiters| (!waiters.is_empty()).then_some(waiters));
        if value.is_none() && self.workloads.is_empty() {
            return BTreeSet::new();
        }
        let id: Id = (object.key().clone(), object.resource().kind.as_ref().into());
        if self.workloads.get(&id).map(|stored| &stored.value) == value.as_ref() {
            return BTreeSet::new();
        }
        let before =
            self.workloads.remove(&id).map(|workload| reach(&workload, crosses_namespaces)).unwrap_or_default();
        for namespace in &before {
            if self.near.get_mut(namespace).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
                self.near.remove(namespace);
            }
        }
        let Some(workload) = value.map(|value| Stored { object, value }) else { return before };
        let after = reach(&workload, crosses_namespaces);
        for namespace in &after {
            self.near.entry(namespace.clone()).or_default().insert(id.clone());
        }
        self.workloads.insert(id, workload);
        &before | &after
    }
}

fn reach(workload: &Workload, crosses_namespaces: bool) -> BTreeSet<Arc<str>> {
    let words = workload.value.iter().flatten().filter(|_| crosses_namespaces).flat_map(|waiter| &waiter.words);
    words.map(|word| Arc::from(&**word)).chain(workload.object.key().namespace.clone()).collect()
}

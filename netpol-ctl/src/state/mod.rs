//! What we have seen of the cluster, and which plans each change may alter.

pub mod counts;
pub mod events;
mod pool;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
};

use outrigger_common::{Change, Name, ObjectRef, Store, Stored};

use self::{counts::Rollup, events::PendingEvents, pool::Pool};
use crate::{
    api::{Labels, PolicySpec},
    objects::{
        namespace::Namespace,
        policy::{Body, Policy},
        set::Set,
    },
};

#[derive(Default)]
pub struct State {
    pub sets: Store<Set>,
    /// The labels of each namespace that is not terminating.
    pub namespaces: BTreeMap<Arc<str>, Labels>,
    pub policies: Store<Rc<Policy>>,
    /// By set. Each set has one.
    pub rollups: BTreeMap<Arc<str>, Rollup>,
    shared_policies: Pool<Policy>,
    shared_specs: Pool<PolicySpec>,
}

/// A namespace's plan writes policies. A set's plan writes its Events and its status.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Namespace(Arc<str>),
    Set(Arc<str>),
}

impl State {
    pub fn keys(&self) -> Vec<Key> {
        // A namespace that went while nothing could be planned is still in the totals.
        let unplanned = self.rollups.values().flat_map(Rollup::unplanned);
        let namespaces: BTreeSet<_> = self.namespaces.keys().chain(unplanned).cloned().collect();
        namespaces.into_iter().map(Key::Namespace).chain(self.rollups.keys().cloned().map(Key::Set)).collect()
    }

    pub fn set(&self, name: &str) -> Option<&Stored<Set>> {
        self.sets.get(&Name::cluster(name))
    }

    /// `None` once that set is gone, even if another has its name.
    pub fn pending_events(&mut self, set: &ObjectRef) -> Option<&mut PendingEvents> {
        self.sets.get(set.key()).filter(|stored| stored.object.uid() == set.uid())?;
        Some(&mut self.rollups.get_mut(set.name())?.events)
    }

    pub fn observe_policy(&mut self, change: Change<Body>) -> Vec<Key> {
        let object = change.object.clone();
        self.policies.apply(change.map(|body| {
            let mut policy = Policy::seen(body, &object);
            policy.spec = self.shared_specs.share(policy.spec);
            self.shared_policies.share(Rc::new(policy))
        }));
        object.key().namespace.clone().map(Key::Namespace).into_iter().collect()
    }

    pub fn observe_namespace(&mut self, Change { object, value }: Change<Namespace>) -> Vec<Key> {
        let name = &object.key().name;
        let alive = value.and_then(Result::ok).filter(|_| !object.is_terminating());
        match alive.map(Namespace::into_labels) {
            labels if labels.as_ref() == self.namespaces.get(name) => return Vec::new(),
            Some(labels) => self.namespaces.insert(name.clone(), labels),
            None => self.namespaces.remove(name),
        };
        // If this namespace now matches a selector that matched nothing, the deletes in the others can go ahead.
        let held = self.rollups.values().flat_map(Rollup::namespaces_with_held_deletes);
        let affected: BTreeSet<_> = held.chain([name]).cloned().collect();
        for rollup in self.rollups.values_mut() {
            rollup.await_plans(&affected);
        }
        affected.into_iter().map(Key::Namespace).collect()
    }

    pub fn observe_set(&mut self, change: Change<Set>) -> Vec<Key> {
        let name = change.object.key().name.clone();
        let change = self.keeping_preview(change);
        let before = self.sets.apply(change);
        let after = self.sets.get(&Name::cluster(name.clone()));
        if before.as_ref().map(edition) == after.map(edition) {
            return vec![Key::Set(name)];
        }
        if before.as_ref().map(|set| set.object.uid()) != after.map(|set| set.object.uid()) {
            self.rollups.remove(&name);
        }
        if after.is_some() {
            self.rollups.entry(name.clone()).or_default().await_plans(self.namespaces.keys());
        }
        self.namespaces.keys().cloned().map(Key::Namespace).chain([Key::Set(name)]).collect()
    }

    /// A set from a file takes the place of the cluster's set of that name, and takes only its age.
    /// It also notes the switches that applying the file may leave on.
    fn keeping_preview(&self, live: Change<Set>) -> Change<Set> {
        match self.sets.get(live.object.key()) {
            Some(Stored { object, value: Ok(preview) }) if object.is_unborn() => {
                let mut preview = preview.clone();
                if let Some(Ok(live)) = live.value {
                    preview.created = live.created;
                    preview.omitted.retain(|switch| live.rules.as_deref().is_ok_and(switch.is_on));
                }
                Change::present(object.clone(), preview)
            }
            _ => live,
        }
    }

    /// Whether `check -f` is asking about some sets only.
    pub fn is_preview(&self) -> bool {
        self.sets.all().map(|set| &set.object).any(ObjectRef::is_unborn)
    }
}

/// All of a set that a namespace's plan depends on. A status write leaves it the same.
fn edition(set: &Stored<Set>) -> (&str, bool, Option<i64>) {
    (set.object.uid(), set.object.is_terminating(), set.readable().map(|set| set.generation))
}

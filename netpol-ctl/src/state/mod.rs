//! What we have seen of the cluster, and which plans each change may alter.
//!
//! Nothing here looks at every set for a namespace, or at every namespace for a set, so a cluster may have a
//! set for each of its namespaces.

pub mod admitted;
pub mod counts;
mod index;
mod owners;
mod pool;
mod rollups;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
};

use outrigger_common::{Change, Name, ObjectRef, Store, Stored};

use self::{admitted::Admitted, counts::Rollup, index::SelectorIndex, owners::Owners, pool::Pool, rollups::Rollups};
use crate::{
    action::events::PendingEvents,
    api::{Labels, PolicySpec},
    objects::{
        namespace::Namespace,
        policy::{Body, Policy},
        set::{Set, rules_in_force},
    },
};

#[derive(Default)]
pub struct State {
    pub sets: Store<Set>,
    /// The labels of each namespace that is not terminating.
    pub namespaces: BTreeMap<Arc<str>, Labels>,
    pub policies: Store<Rc<Policy>>,
    /// Each set has one.
    pub rollups: Rollups,
    pub index: SelectorIndex,
    pub admitted: Admitted,
    owners: Owners,
    /// `check -f` is asking about some sets only.
    pub is_preview: bool,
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
        // A namespace that was deleted while nothing could be planned is still in the totals.
        let namespaces: BTreeSet<_> = self.namespaces.keys().chain(self.rollups.namespaces()).cloned().collect();
        let sets = self.rollups.all().map(|(set, _)| Key::Set(set.clone()));
        namespaces.into_iter().map(Key::Namespace).chain(sets).collect()
    }

    /// The sets that may select the namespace, and those that have a policy in it.
    pub fn sets_in<'a>(&'a self, namespace: &str) -> BTreeSet<&'a str> {
        let candidates =
            self.namespaces.get(namespace).into_iter().flat_map(|labels| self.index.candidate_sets(labels));
        let mut sets: BTreeSet<_> = candidates.map(|set| &**set).collect();
        // Unlike collect, extend does not sort what is mostly one name over and over.
        sets.extend(self.policies.in_namespace(namespace).filter_map(owner));
        sets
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
        let before = self.policies.apply(change.map(|body| {
            let mut policy = Policy::seen(body, &object);
            policy.spec = self.shared_specs.share(policy.spec);
            self.shared_policies.share(Rc::new(policy))
        }));
        let Some(namespace) = &object.key().namespace else { return Vec::new() };
        if let Some(set) = before.as_ref().and_then(owner) {
            self.owners.remove(set, namespace);
        }
        if let Some(set) = self.policies.get(object.key()).and_then(owner) {
            self.owners.add(set, namespace);
            // It may be a leftover, which the set's status has to count.
            if !self.rollups.is_involved(set, namespace) {
                self.rollups.await_plan(&set.into(), namespace);
            }
        }
        vec![Key::Namespace(namespace.clone())]
    }

    pub fn observe_namespace(&mut self, Change { object, value }: Change<Namespace>) -> Vec<Key> {
        let name = &object.key().name;
        let alive = value.and_then(Result::ok).filter(|_| !object.is_terminating());
        let before = match alive.map(|namespace| namespace.into_labels(name)) {
            labels if labels.as_ref() == self.namespaces.get(name) => return Vec::new(),
            Some(labels) => self.namespaces.insert(name.clone(), labels),
            None => self.namespaces.remove(name),
        };
        self.index.relabel(name, before.as_ref(), self.namespaces.get(name));
        let sets: BTreeSet<Arc<str>> =
            self.sets_in(name).into_iter().map(Arc::from).chain(self.rollups.sets_in(name).cloned()).collect();
        let mut affected = BTreeSet::from([name.clone()]);
        for set in &sets {
            // If this namespace now matches a selector that matched nothing, the deletes in the others can go ahead.
            let held = self.rollups.get(set).into_iter().flat_map(Rollup::namespaces_with_held_deletes);
            for namespace in held.chain([name]).cloned().collect::<Vec<_>>() {
                self.rollups.await_plan(set, &namespace);
                affected.insert(namespace);
            }
        }
        affected.into_iter().map(Key::Namespace).collect()
    }

    pub fn observe_set(&mut self, change: Change<Set>) -> Vec<Key> {
        let name = change.object.key().name.clone();
        let change = self.keeping_preview(change);
        self.is_preview |= !change.object.is_stored();
        let before = self.sets.apply(change);
        let after = self.sets.get(&Name::cluster(name.clone()));
        if before.as_ref().map(edition) == after.map(edition) {
            return vec![Key::Set(name)];
        }
        let rules = after.and_then(Stored::readable).and_then(|set| rules_in_force(&set));
        self.index.reselect(&name, rules.map(|rules| &rules.selector));
        let counted = self.rollups.get(&name).into_iter().flat_map(Rollup::namespaces);
        let affected = counted.chain(self.index.candidate_namespaces(&name)).chain(self.owners.namespaces_of(&name));
        let affected: BTreeSet<_> = affected.cloned().collect();
        if before.as_ref().map(|set| set.object.uid()) != after.map(|set| set.object.uid()) {
            self.rollups.remove(&name);
        }
        if after.is_some() {
            self.rollups.add(&name);
        }
        for namespace in &affected {
            self.rollups.await_plan(&name, namespace);
        }
        affected.into_iter().map(Key::Namespace).chain([Key::Set(name)]).collect()
    }

    /// A set from a file takes the place of the cluster's set of that name, and takes only its age.
    /// It also notes the switches that applying the file may leave on.
    fn keeping_preview(&self, live: Change<Set>) -> Change<Set> {
        match self.sets.get(live.object.key()) {
            Some(Stored { object, value: Ok(preview) }) if !object.is_stored() => {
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
}

fn owner(policy: &Stored<Rc<Policy>>) -> Option<&str> {
    policy.value.as_ref().ok()?.owner()
}

/// All of a set that a namespace's plan depends on. A status write leaves it the same. An annotation can make a set
/// invalid, and does not change its generation.
fn edition(set: &Stored<Set>) -> (&str, bool, Option<(i64, bool)>) {
    (set.object.uid(), set.object.is_terminating(), set.readable().map(|set| (set.generation, set.rules.is_ok())))
}

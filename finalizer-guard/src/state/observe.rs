//! Applies changes to the state, and says which keys it concerns.

use std::sync::Arc;

use outrigger_common::{Change, Error, ObjectRef, Outcome, Stored};

use super::{
    claims,
    cluster::{GuardsFrom, State},
    guard::{Guard, Origin},
    inquiries::Answer,
    key::{Key, ObjectKey},
    operator::{OperatorState, Stage},
    related::RelatedChange,
};
use crate::{
    api::{Found, GroupResource, Kind, PutBack, Removal, Workload},
    objects::{Crd, Discovery, Finalizers, Pod},
};

pub enum Event {
    Guard(Box<Change<Found>>),
    Workload(Kind, Change<Finalizers>),
    Pod(Change<Pod>),
    Crd(Change<Crd>),
    Discovery(Change<Discovery>),
    Object(Arc<GroupResource>, Change<Finalizers>),
    Related(RelatedChange),
    /// The answer to an inquiry of the guard with this name.
    Answer(Arc<str>, Box<Answer>),
}

impl State {
    pub fn observe(&mut self, event: Event) -> Vec<Key> {
        match event {
            Event::Guard(change) => self.observe_guard(*change),
            Event::Workload(kind, Change { object, value }) => {
                let workload = Workload::new(kind, object.key());
                let is_new = if let Some(value) = value {
                    self.workloads.insert(workload.clone(), Stored { object, value }).is_none()
                } else {
                    self.workloads.remove(&workload);
                    false
                };
                let mut keys = self.keys_of_guards(|guard| guard.awaited().any(|operator| *operator == workload));
                for (name, guard) in self.guards.iter_mut().filter(|(_, guard)| is_new && guard.needs_answer()) {
                    let is_namesake = guard.awaited().any(|operator| operator.name == workload.name);
                    guard.inquiries.note_new_workload(is_namesake);
                    keys.push(Key::Operator(name.clone()));
                }
                keys.push(Key::Workload(workload.into()));
                keys
            }
            Event::Pod(change) => {
                let namespace = change.object.key().namespace.clone().unwrap_or_default();
                self.pods.apply(change.filter_map(Pod::owner));
                self.keys_of_guards(|guard| guard.awaited().any(|operator| operator.namespace == namespace))
            }
            Event::Crd(change) => {
                self.crds.apply(change);
                self.keys_of_guards(|_| true)
            }
            Event::Discovery(change) => {
                self.discovery.apply(change);
                self.keys_of_guards(|_| true)
            }
            Event::Related(change) => {
                self.related.apply(change);
                let concerned = self.guards.iter().filter(|(_, guard)| guard.needs_related());
                concerned.map(|(name, _)| Key::Report(name.clone())).collect()
            }
            Event::Answer(name, answer) => {
                if let Some(guard) = self.guards.get_mut(&name) {
                    guard.inquiries.finish(*answer);
                }
                self.keys_of_guards(|guard| *guard.name() == name)
            }
            Event::Object(_, change) if !self.is_in_scope(change.object.key()) => Vec::new(),
            Event::Object(resource, change) => {
                self.observe_object(&ObjectKey { resource, name: change.object.key().clone() }, change)
            }
        }
    }

    fn observe_guard(&mut self, Change { object, value }: Change<Found>) -> Vec<Key> {
        let name = object.key().name.clone();
        self.unreadable_guards.remove(&name);
        let installed = match value.map(|found| found?.0) {
            Some(Ok(guard)) => Some(guard).filter(|_| !object.is_terminating()),
            Some(Err(unreadable)) if self.guards_from != GuardsFrom::Nowhere => {
                self.unreadable_guards.insert(name.clone(), (object.clone(), unreadable));
                None
            }
            _ => None,
        };
        if self.guards_from == GuardsFrom::Nowhere {
            match installed.filter(|guard| guard.spec.hold) {
                Some(_) => self.holders.insert(name.clone(), object),
                None => self.holders.remove(&name),
            };
            return vec![Key::Report(name)];
        }
        if let Some(guard) = self.guards.get_mut(&name).filter(|guard| guard.origin == Origin::File) {
            guard.inherit_from(installed);
            return self.reconsider();
        }
        let known = self.guards.remove(&name).filter(|guard| guard.object.uid() == object.uid());
        if let Some(installed) = installed {
            let origin = if self.guards_from == GuardsFrom::Files { Origin::Bystander } else { Origin::Cluster };
            let mut guard = known.unwrap_or_else(|| Guard::new(object.clone(), origin, installed.spec.clone()));
            let matters = guard.update(object, installed);
            self.guards.insert(name.clone(), guard);
            if !matters {
                return vec![Key::Operator(name.clone()), Key::Report(name)];
            }
        }
        self.reconsider()
    }

    fn observe_object(&mut self, key: &ObjectKey, change: Change<Finalizers>) -> Vec<Key> {
        let (object, now) = (change.object.clone(), change.value.clone().and_then(Result::ok));
        let before = self.objects.entry(key.resource.clone()).or_default().apply(change);
        // An object gains no finalizer by being created with it, as from a backup, or by being rolled back with etcd.
        let before = before.filter(|old| old.object.uid() == object.uid() && !object.is_older_than(&old.object));
        let before = before.and_then(|old| old.value.ok());
        let is_gained = |name: &&str| before.as_ref().is_some_and(|before| before.iter().all(|old| old != *name));
        let gained = now.iter().flat_map(Finalizers::iter).filter(is_gained);
        let unexplained: Vec<_> = gained.filter(|name| !claims::is_still_guarded(self, key, name)).collect();
        let mut stopped = false;
        for guard in self.guards.values_mut().filter(|guard| guard.covers(key)) {
            if guard.notice_gain(key, now.as_ref(), &unexplained) && guard.put_back.is_none() {
                guard.put_back = Some(PutBack { object: object.to_string(), generation: guard.generation });
                stopped = true;
            }
        }
        if stopped {
            return self.reconsider();
        }
        self.recount(key);
        let mut keys = vec![Key::Object(key.clone())];
        keys.extend(self.keys_of_guards(|guard| guard.covers(key)));
        keys
    }

    /// Stores the new state of a guard's operator. If it changed, returns the keys that depend on it.
    pub fn set_operator_state(&mut self, name: &str, operator: OperatorState) -> Vec<Key> {
        let Some(guard) = self.guards.get_mut(name) else { return Vec::new() };
        // The listed operator is back, which explains a finalizer that came back.
        let explained = operator.stage == Stage::Guarding && guard.put_back.take().is_some();
        if guard.operator == operator && !explained {
            return Vec::new();
        }
        if operator.long_gone || !matches!(operator.stage, Stage::Gone(_)) {
            guard.seen_bare.clear();
        }
        if !matches!(operator.stage, Stage::Held(_)) {
            guard.stripped_once.clear();
        }
        guard.operator = operator;
        if !guard.needs_answer() {
            guard.inquiries.forget();
            guard.inquiries.has_operator_run |= guard.operator.stage == Stage::Guarding;
        }
        self.reconsider()
    }

    pub fn stripped(
        &mut self,
        key: &ObjectKey,
        guards: &[Arc<str>],
        removal: (&ObjectRef, &Removal),
        outcome: &Outcome,
    ) -> Vec<Key> {
        for guard in self.guards.values_mut().filter(|guard| guards.contains(guard.name())) {
            match outcome {
                Outcome::Changed => {
                    guard.removals.add(removal.0, removal.1.clone());
                    if matches!(guard.operator.stage, Stage::Held(_)) {
                        guard.stripped_once.insert(key.clone());
                    }
                }
                Outcome::Failed(error) => guard.counts.fail(key, error),
                Outcome::Admitted | Outcome::Unchanged => {}
            }
        }
        self.recount(key);
        self.keys_of_guards(|guard| guards.contains(guard.name()))
    }

    /// Keeps why the holds of these guards can't be changed on a workload, and forgets it for the others.
    pub fn note_hold_failures(&mut self, workload: &Workload, failures: &[(&str, &Error)]) -> Vec<Key> {
        let changed = self.guards.iter_mut().filter_map(|(name, guard)| {
            let failure = failures.iter().find(|(failed, _)| **failed == **name).map(|(_, error)| *error);
            let before = match failure {
                Some(error) => guard.hold_failures.insert(workload.clone(), error.clone()),
                None => guard.hold_failures.remove(workload),
            };
            (before.as_ref() != failure).then(|| Key::Report(name.clone()))
        });
        changed.collect()
    }

    /// Guards overlap, so a change in one may change the decision about any object.
    fn reconsider(&mut self) -> Vec<Key> {
        for key in self.object_keys().collect::<Vec<_>>() {
            self.recount(&key);
        }
        self.keys()
    }

    fn recount(&mut self, key: &ObjectKey) {
        let states: Vec<_> = self.guards.values().map(|guard| claims::object_state(self, guard, key)).collect();
        for (guard, state) in self.guards.values_mut().zip(states) {
            guard.counts.set(key, state);
            if state.is_some() && guard.origin == Origin::File {
                guard.matched_in.insert(key.name.namespace.clone());
            }
        }
    }

    fn keys_of_guards(&self, concerned: impl Fn(&Guard) -> bool) -> Vec<Key> {
        let mut keys = Vec::new();
        for guard in self.guards.values().filter(|guard| concerned(guard)) {
            keys.extend([Key::Operator(guard.name().clone()), Key::Report(guard.name().clone())]);
            if guard.may_hold() {
                keys.extend(guard.spec.operators.iter().map(|operator| Key::Workload(operator.clone().into())));
            }
        }
        keys
    }
}

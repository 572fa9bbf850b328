//! Running counts of one guard's objects, so that a strip costs the same among 10 and among 10,000.

use std::collections::BTreeMap;

use outrigger_common::{Error, Name};

use super::key::ObjectKey;
use crate::api::GroupResource;

#[derive(Debug, Default)]
pub struct Counts {
    states: BTreeMap<ObjectKey, ObjectState>,
    terminating: usize,
    due: usize,
    newest_due: u32,
    /// Why the last strip of an object that is still due failed.
    failures: BTreeMap<ObjectKey, Error>,
}

/// An object that carries a listed finalizer.
#[derive(Clone, Copy, Debug)]
pub struct ObjectState {
    pub terminating: bool,
    /// If a finalizer is due to be removed, how many inquiries had been started when it fell due.
    pub due_after: Option<u32>,
}

impl Counts {
    pub fn set(&mut self, key: &ObjectKey, state: Option<ObjectState>) {
        let known = self.due_after(key);
        let state =
            state.map(|state| ObjectState { due_after: state.due_after.map(|new| known.unwrap_or(new)), ..state });
        self.newest_due = self.newest_due.max(state.and_then(|state| state.due_after).unwrap_or_default());
        let old = match state {
            Some(state) => self.states.insert(key.clone(), state),
            None => self.states.remove(key),
        };
        let count = |state: Option<ObjectState>| {
            state.map_or((0, 0), |state| (state.terminating.into(), state.due_after.is_some().into()))
        };
        let (old, new): ((usize, usize), (usize, usize)) = (count(old), count(state));
        self.terminating = self.terminating + new.0 - old.0;
        self.due = self.due + new.1 - old.1;
        if !self.is_due(key) {
            self.failures.remove(key);
        }
    }

    pub fn fail(&mut self, key: &ObjectKey, error: &Error) {
        if self.is_due(key) {
            self.failures.insert(key.clone(), error.clone());
        }
    }

    fn is_due(&self, key: &ObjectKey) -> bool {
        self.due_after(key).is_some()
    }

    pub fn due_after(&self, key: &ObjectKey) -> Option<u32> {
        self.states.get(key)?.due_after
    }

    /// The highest `due_after` that an object has had.
    pub fn newest_due(&self) -> u32 {
        self.newest_due
    }

    /// The objects of one resource, in one namespace or in all.
    pub fn of<'a>(
        &'a self,
        resource: GroupResource,
        namespace: Option<&'a str>,
    ) -> impl Iterator<Item = (&'a ObjectKey, ObjectState)> {
        let first = ObjectKey {
            resource: resource.into(),
            name: Name { namespace: namespace.map(Into::into), name: "".into() },
        };
        let states = self.states.range(first.clone()..).map(|(key, state)| (key, *state));
        states.take_while(move |(key, _)| {
            key.resource == first.resource && (namespace.is_none() || key.name.namespace == first.name.namespace)
        })
    }

    pub fn objects(&self) -> usize {
        self.states.len()
    }

    pub fn terminating(&self) -> usize {
        self.terminating
    }

    pub fn due(&self) -> usize {
        self.due
    }

    /// Whether every strip that is due has been tried.
    pub fn all_tried(&self) -> bool {
        self.due == self.failures.len()
    }

    pub fn failures(&self) -> impl Iterator<Item = (&ObjectKey, &Error)> {
        self.failures.iter()
    }
}

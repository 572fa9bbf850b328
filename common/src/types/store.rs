//! A plain map for a controller's state.

use std::{collections::BTreeMap, ops::Deref};

use crate::{Change, Finding, Name, ObjectRef, Unreadable};

/// The latest projection of each object of one kind.
#[derive(Debug)]
pub struct Store<T>(BTreeMap<Name, Stored<T>>);

/// An object that exists. One that does not parse is still no evidence of absence.
#[derive(Clone, Debug)]
pub struct Stored<T> {
    pub object: ObjectRef,
    pub value: Result<T, Unreadable>,
}

/// An object that parsed. It dereferences to its projection.
#[derive(Debug)]
pub struct Readable<'a, T> {
    pub object: &'a ObjectRef,
    pub value: &'a T,
}

impl<T> Readable<'_, T> {
    pub fn name(&self) -> &str {
        self.object.name()
    }
}

impl<T> Deref for Readable<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> Stored<T> {
    pub fn readable(&self) -> Option<Readable<'_, T>> {
        Some(Readable { object: &self.object, value: self.value.as_ref().ok()? })
    }

    /// The `Unreadable` finding, if the object does not parse.
    pub fn unreadable<Action>(&self) -> Option<Finding<Action>> {
        Some(Finding::unreadable(&self.object, self.value.as_ref().err()?))
    }
}

impl<T> Store<T> {
    /// Returns what was stored before.
    pub fn apply(&mut self, Change { object, value }: Change<T>) -> Option<Stored<T>> {
        match value {
            Some(value) => self.0.insert(object.key().clone(), Stored { object, value }),
            None => self.0.remove(object.key()),
        }
    }

    pub fn get(&self, name: &Name) -> Option<&Stored<T>> {
        self.0.get(name)
    }

    pub fn all(&self) -> impl Iterator<Item = &Stored<T>> {
        self.0.values()
    }

    /// The objects that parse. For one namespace, filter [`in_namespace`](Self::in_namespace) with
    /// [`Stored::readable`].
    pub fn readable(&self) -> impl Iterator<Item = Readable<'_, T>> {
        self.all().filter_map(Stored::readable)
    }

    /// A finding for each object that does not parse.
    pub fn unreadable<Action>(&self) -> impl Iterator<Item = Finding<Action>> {
        self.all().filter_map(Stored::unreadable)
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.0.keys()
    }

    /// Costs as much as the namespace holds, however large the cluster is.
    pub fn in_namespace<'a>(&'a self, namespace: &str) -> impl Iterator<Item = &'a Stored<T>> + use<'a, T> {
        let first = Name::namespaced(namespace, "");
        let namespace = first.namespace.clone();
        self.0.range(first..).take_while(move |(name, _)| name.namespace == namespace).map(|(_, stored)| stored)
    }
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

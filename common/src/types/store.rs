//! A plain map for a controller's state.

use std::{collections::BTreeSet, ops::Deref};

use super::by_name::{ByName, Named};
use crate::{Change, Finding, Name, ObjectRef, Unreadable};

/// The latest projection of each object of one kind.
#[derive(Debug)]
pub struct Store<T>(BTreeSet<ByName<Box<Stored<T>>>>);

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

// A tree that is filled in order leaves over a third of its slots empty, so a slot holds only a pointer.
impl<T> Named for Box<Stored<T>> {
    fn key(&self) -> &Name {
        self.object.key()
    }
}

impl<T> Store<T> {
    /// Returns what was stored before.
    pub fn apply(&mut self, Change { object, value }: Change<T>) -> Option<Stored<T>> {
        let before = match value {
            Some(value) => self.0.replace(ByName(Box::new(Stored { object, value }))),
            None => self.0.take(object.key()),
        };
        before.map(|before| *before.0)
    }

    pub fn get(&self, name: &Name) -> Option<&Stored<T>> {
        self.0.get(name).map(|stored| &*stored.0)
    }

    pub fn all(&self) -> impl Iterator<Item = &Stored<T>> {
        self.0.iter().map(|stored| &*stored.0)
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
        self.all().map(|stored| stored.object.key())
    }

    /// Costs as much as the namespace holds, however large the cluster is.
    pub fn in_namespace<'a>(&'a self, namespace: &str) -> impl Iterator<Item = &'a Stored<T>> + use<'a, T> {
        let first = Name::namespaced(namespace, "");
        let namespace = first.namespace.clone();
        self.0
            .range(first..)
            .map(|stored| &*stored.0)
            .take_while(move |stored| stored.object.key().namespace == namespace)
    }
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self(BTreeSet::new())
    }
}

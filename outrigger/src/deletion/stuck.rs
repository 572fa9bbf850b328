//! Every deletion that is stuck, grouped by root cause, for `outrigger check`.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
};

use outrigger_common::{Name, ObjectRef, Resource};

use super::{Cause, Investigation, UNKNOWN_AGE, is_stuck};
use crate::{
    fix::Fix,
    reader::{Object, Reader},
    tree::Blocker,
};

#[derive(Default)]
pub struct Survey {
    pub causes: Vec<RootCause>,
    pub not_checked: Vec<String>,
    pub skipped: BTreeSet<String>,
    places: BTreeMap<Key, usize>,
}

pub struct RootCause {
    /// The first of several similar blockers, such as the objects that have the same finalizer.
    pub blocker: Blocker,
    /// The objects that wait for it, namespaces and CRDs first.
    pub waiting: Vec<ObjectRef>,
    seen: BTreeSet<Place>,
}

type Place = (String, Name);

/// One operator is one cause, however many objects wait for it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Controller(&'static str, String, Vec<Place>),
    Object(&'static str, Place),
}

fn place(object: &ObjectRef) -> Place {
    (object.resource().to_string(), object.key().clone())
}

/// With no `namespaces`, it looks at the whole cluster.
pub async fn survey(reader: &Reader, namespaces: &[Arc<str>]) -> Survey {
    let mut survey = Survey::default();
    let objects = survey.list(reader, namespaces).await;
    let terminating = objects.iter().filter(|object| object.id.is_terminating());
    let (mut stuck, young): (Vec<_>, Vec<_>) = terminating.partition(|object| is_stuck(reader, object));
    stuck.sort_by_key(|object| (object.id.namespace().is_some(), object.id.resource().kind != "Namespace"));
    let mut explained = BTreeSet::new();
    for object in stuck {
        if !explained.contains(&place(&object.id)) {
            let investigation = Investigation::new(reader, &object.id);
            let root = investigation.tree(object).await;
            explained.extend(root.deepest_first().iter().map(|blocker| place(&blocker.object)));
            survey.add(&root, &mut Vec::new());
            survey.not_checked.extend(investigation.not_checked.take());
            survey.skipped.extend(investigation.skipped.take());
        }
    }
    for object in young.into_iter().filter(|object| reader.may_be_later() && !explained.contains(&place(&object.id))) {
        survey.add(&Cause::AgeUnknown.of(&object.id, UNKNOWN_AGE).fix(Fix::pass_as_of()), &mut Vec::new());
    }

    let is_namespace = |object: &&Rc<Object>| object.id.resource().to_string() == "namespaces";
    let existing: BTreeSet<_> = objects.iter().filter(is_namespace).map(|namespace| namespace.id.name()).collect();
    // If no Namespace could be listed, that is already reported.
    let can_tell = !existing.is_empty() || !namespaces.is_empty();
    for object in
        objects.iter().filter(|object| can_tell && object.id.namespace().is_some_and(|name| !existing.contains(name)))
    {
        if let Some(missing) = Investigation::new(reader, &object.id).missing_namespace(&object.id).await {
            survey.add(&missing, &mut vec![object.id.clone()]);
        }
    }
    survey
}

impl Survey {
    async fn list(&mut self, reader: &Reader, namespaces: &[Arc<str>]) -> Vec<Rc<Object>> {
        let mut objects = Vec::new();
        for name in namespaces {
            match reader.get(&Resource::NAMESPACES, Name::cluster(name.clone())).await {
                Ok(namespace) => objects.extend(namespace),
                Err(error) => self.not_checked.push(error.to_string()),
            }
        }
        for scope in namespaces.iter().map(|name| Some(&**name)).chain(namespaces.is_empty().then_some(None)) {
            let inventory = reader.inventory(scope).await;
            objects.extend_from_slice(&inventory.objects);
            self.not_checked.extend_from_slice(&inventory.gaps);
            self.not_checked
                .extend(inventory.failed.iter().map(|(resource, error)| format!("cannot list {resource}: {error}")));
            self.skipped.extend(inventory.skipped.iter().cloned());
        }
        self.not_checked.extend(reader.discovery.failures.iter().map(ToString::to_string));
        objects
    }

    /// `above` are the objects that wait for `blocker`.
    fn add(&mut self, blocker: &Blocker, above: &mut Vec<ObjectRef>) {
        if blocker.fix.is_some() {
            let key = match &blocker.finalizer {
                Some(name) if blocker.cause.starts_with("Controller") => {
                    Key::Controller(blocker.cause, name.clone(), blocker.workloads.iter().map(place).collect())
                }
                _ => Key::Object(blocker.cause, place(&blocker.object)),
            };
            let index = *self.places.entry(key).or_insert(self.causes.len());
            if index == self.causes.len() {
                let seen = BTreeSet::from([place(&blocker.object)]);
                self.causes.push(RootCause { blocker: blocker.clone(), waiting: Vec::new(), seen });
            }
            if let Some(RootCause { waiting, seen, .. }) = self.causes.get_mut(index) {
                waiting.extend(above.iter().chain([&blocker.object]).filter(|one| seen.insert(place(one))).cloned());
            }
        }
        above.push(blocker.object.clone());
        blocker.blockers.iter().for_each(|below| self.add(below, above));
        above.pop();
    }
}

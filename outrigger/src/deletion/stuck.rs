//! Every deletion that is stuck, grouped by root cause, for `outrigger check`.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
};

use futures::{FutureExt, StreamExt, stream};
use jiff::Timestamp;
use outrigger_common::{Diagnosis, Finalizer, Name, ObjectRef, Reason, kinds, text::glob};

use super::{UNKNOWN_AGE, explain, finalizer, is_stuck, reason};
use crate::{
    lookup::Lookup,
    reader::{Object, Place, Reader, place},
    signs,
};

#[derive(Default)]
pub struct Survey {
    pub causes: Vec<RootCause>,
    pub not_checked: Vec<String>,
    pub skipped: BTreeSet<String>,
    /// When each object that is stuck was deleted.
    pub deleted: BTreeMap<Place, Timestamp>,
    places: BTreeMap<Key, usize>,
}

pub struct RootCause {
    /// The first of several similar blockers, such as the objects that have the same finalizer.
    pub blocker: Diagnosis,
    /// The objects of all those blockers.
    pub peers: Vec<ObjectRef>,
    /// The objects that wait for it, namespaces and CRDs first.
    pub waiting: Vec<ObjectRef>,
    /// When the first of them was deleted, or when the blocker began if that is known to be later.
    pub since: Option<Timestamp>,
    seen: BTreeSet<Place>,
}

/// One operator is one cause, however many objects wait for it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Controller(Reason, String, Vec<Place>),
    Object(Reason, Place),
}

fn is_about_a_controller(reason: Reason) -> bool {
    reason::CONTROLLERS.contains(&reason) || reason == reason::CONTROLLER_MANAGER_PENDING
}

/// With no `namespaces`, it looks at the whole cluster. The namespaces that match a pattern in `last` come last.
pub async fn survey(reader: &Reader, namespaces: &[Arc<str>], last: &[String]) -> Survey {
    let mut survey = Survey::default();
    let objects = survey.list(reader, namespaces).await;
    let terminating = objects.iter().filter(|object| object.id.is_terminating());
    let (mut stuck, young): (Vec<_>, Vec<_>) = terminating.partition(|object| is_stuck(reader, object));
    stuck.sort_by_cached_key(|object| {
        let id = &object.id;
        let is_last = last.iter().any(|pattern| glob(pattern, id.namespace().unwrap_or(id.name())));
        (is_last, id.namespace().is_some(), !id.resource().is(&kinds::NAMESPACES))
    });
    survey.deleted =
        stuck.iter().filter_map(|object| Some((place(&object.id), object.metadata.deleted_at()?))).collect();
    // A resource that can't be listed in the whole cluster takes a request for each of these.
    let homes = stuck.iter().filter(|object| object.id.resource().is(&kinds::NAMESPACES));
    stream::iter(homes).for_each_concurrent(8, |home| reader.inventory(Some(home.id.name())).map(drop)).await;
    let mut explained = BTreeSet::new();
    for object in stuck {
        if !explained.contains(&place(&object.id)) {
            let lookup = Lookup::new(reader, &object.id);
            let root = explain(&lookup, object).await;
            explained.extend(root.deepest_first().iter().map(|blocker| place(&blocker.object)));
            survey.add(&root, &mut Vec::new(), object.metadata.deleted_at());
            survey.not_checked.extend(lookup.not_checked.take());
            survey.skipped.extend(lookup.skipped.take());
        }
    }
    for object in young.into_iter().filter(|object| reader.may_be_later() && !explained.contains(&place(&object.id))) {
        survey.add(
            &Diagnosis::new(&object.id, reason::AGE_UNKNOWN, UNKNOWN_AGE).fix(reason::AGE_UNKNOWN.fix()),
            &mut Vec::new(),
            None,
        );
    }

    for cause in survey.causes.iter_mut().filter(|cause| cause.blocker.reason == reason::CONTROLLER_RUNNING) {
        let object = cause.blocker.object.clone();
        signs::quote(&Lookup::new(reader, &object), &mut cause.blocker).await;
    }

    let is_namespace = |object: &&Rc<Object>| object.id.resource().is(&kinds::NAMESPACES);
    let existing: BTreeSet<_> = objects.iter().filter(is_namespace).map(|namespace| namespace.id.name()).collect();
    // If no Namespace could be listed, that is already reported.
    let can_tell = !existing.is_empty() || !namespaces.is_empty();
    for object in
        objects.iter().filter(|object| can_tell && object.id.namespace().is_some_and(|name| !existing.contains(name)))
    {
        if let Some(missing) = finalizer::missing_namespace(&Lookup::new(reader, &object.id), &object.id).await {
            survey.add(&missing, &mut vec![object.id.clone()], object.metadata.deleted_at());
        }
    }
    survey
}

impl Survey {
    async fn list(&mut self, reader: &Reader, namespaces: &[Arc<str>]) -> Vec<Rc<Object>> {
        let mut objects = Vec::new();
        for name in namespaces {
            match reader.get(&kinds::NAMESPACES, Name::cluster(name.clone())).await {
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
    fn add(&mut self, blocker: &Diagnosis, above: &mut Vec<ObjectRef>, deleted: Option<Timestamp>) {
        if blocker.fix.is_some() {
            let key = match &blocker.finalizer {
                Some(Finalizer { name, workloads, .. }) if is_about_a_controller(blocker.reason) => {
                    Key::Controller(blocker.reason, name.clone(), workloads.iter().map(place).collect())
                }
                _ => Key::Object(blocker.reason, place(&blocker.object)),
            };
            let index = *self.places.entry(key).or_insert(self.causes.len());
            if index == self.causes.len() {
                let seen = BTreeSet::from([place(&blocker.object)]);
                self.causes.push(RootCause {
                    blocker: blocker.clone(),
                    peers: Vec::new(),
                    waiting: Vec::new(),
                    since: None,
                    seen,
                });
            }
            if let Some(RootCause { peers, waiting, since, seen, .. }) = self.causes.get_mut(index) {
                let began = deleted.max(blocker.since).max(blocker.finalizer.as_ref().and_then(|it| it.since));
                *since = since.iter().copied().chain(began).min();
                peers.push(blocker.object.clone());
                waiting.extend(above.iter().chain([&blocker.object]).filter(|one| seen.insert(place(one))).cloned());
            }
        }
        above.push(blocker.object.clone());
        blocker.causes.iter().for_each(|below| self.add(below, above, deleted));
        above.pop();
    }
}

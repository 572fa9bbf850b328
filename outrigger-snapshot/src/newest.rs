//! The newest copy of each object, in the order of an API server's list.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use super::{Snapshot, kinds::GroupResource, object::Object};

/// A resource, and a namespace or all of them.
type Scope = (GroupResource, Option<String>);
type Objects = Arc<[Arc<Object>]>;

/// The lists that have been asked for.
#[derive(Default)]
pub(crate) struct Newest(Mutex<BTreeMap<Scope, Objects>>);

impl Snapshot {
    pub(crate) fn newest(&self, resource: &GroupResource, namespace: Option<&str>) -> Objects {
        if self.parts_of(resource, namespace).next().is_none() {
            return Objects::default();
        }
        let sorted = || {
            let mut objects: Vec<_> = self.objects(resource, namespace).collect();
            objects.sort_by_key(|it| (&it.namespace, &it.name, Reverse(it.resource_version)));
            objects.dedup_by_key(|it| (&it.namespace, &it.name));
            objects.into_iter().cloned().collect()
        };
        let mut lists = self.newest.0.lock().unwrap_or_else(PoisonError::into_inner);
        lists.entry((resource.clone(), namespace.map(str::to_owned))).or_insert_with(sorted).clone()
    }

    pub(crate) fn find(&self, resource: &GroupResource, namespace: Option<&str>, name: &str) -> Option<Arc<Object>> {
        let objects = self.newest(resource, namespace);
        // A file in a namespace's folder can have objects that name no namespace, or another one.
        if objects.first()?.namespace != objects.last()?.namespace {
            return objects.iter().find(|object| object.name == name).cloned();
        }
        objects.get(objects.binary_search_by_key(&name, |object| &object.name).ok()?).cloned()
    }
}

//! Reads single objects. If many of one kind are asked for, one list replaces a request for each.

use std::{
    any::TypeId,
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
};

use outrigger_common::{
    Error, Name, Resource, Source,
    kinds::{CONFIG_MAPS, SECRETS},
};
use serde::de::DeserializeOwned;

use super::{Object, Reader};

/// After this many objects of one namespace, the namespace is listed.
const MOST_IN_A_NAMESPACE: usize = 8;
/// After this many requests in all, the cluster is.
const MOST_REQUESTS: usize = 24;

/// The names that took a request of their own, by resource and namespace. Each type of fields is read apart.
#[derive(Default)]
pub(super) struct Gets(RefCell<BTreeMap<(Resource, TypeId), Requests>>);

#[derive(Default)]
struct Requests {
    names: BTreeSet<Name>,
    by_namespace: BTreeMap<Option<Arc<str>>, usize>,
}

impl Gets {
    /// The list that is to answer, if any.
    fn list_for<T: 'static>(&self, resource: &Resource, name: &Name) -> Option<Source> {
        let mut all = self.0.borrow_mut();
        let Requests { names, by_namespace } = all.entry((resource.clone(), TypeId::of::<T>())).or_default();
        let in_namespace = by_namespace.entry(name.namespace.clone()).or_default();
        if names.contains(name) {
            None
        } else if name.namespace.is_some() && *in_namespace >= MOST_IN_A_NAMESPACE {
            Some(Source::within(resource.clone(), name.namespace.as_deref()))
        } else if names.len() >= MOST_REQUESTS {
            Some(Source::all(resource.clone()))
        } else {
            *in_namespace += 1;
            names.insert(name.clone());
            None
        }
    }
}

impl Reader {
    /// The whole object. `None` is proof that it does not exist.
    pub async fn get<T: DeserializeOwned + 'static>(
        &self,
        resource: &Resource,
        name: Name,
    ) -> Result<Option<Rc<Object<T>>>, Error> {
        let resource = resource.clone().whole();
        // A snapshot answers at once, and the data of bystanders is not ours to read.
        let may_list = self.origin.snapshot.is_none() && ![SECRETS, CONFIG_MAPS].iter().any(|it| it.is(&resource));
        if may_list && let Some(source) = self.gets.list_for::<T>(&resource, &name) {
            let index = self.index(source, by_name::<T>).await;
            if index.error.is_none() {
                return Ok(index.get(&name.to_string()).first().cloned());
            }
        }
        let listing = self.list(Source::one(resource, name)).await;
        listing.error.clone().map_or_else(|| Ok(listing.objects.first().cloned()), Err)
    }
}

fn by_name<T>(object: &Object<T>) -> Vec<String> {
    vec![object.id.key().to_string()]
}

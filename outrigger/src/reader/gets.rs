//! Reads single objects. If many of one kind are asked for, one list replaces a request for each.

use std::{
    any::TypeId,
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use outrigger_common::{
    Error, Name, Resource, Source,
    kinds::{CONFIG_MAPS, SECRETS},
};
use serde::de::DeserializeOwned;

use super::{Object, Reader};

/// How many objects of one namespace, and of the cluster, take a request each in any case.
const IN_A_NAMESPACE: usize = 8;
const IN_THE_CLUSTER: usize = 24;
/// A list delivers about this many objects in the time of one request.
const OBJECTS_PER_REQUEST: usize = 100;

/// What has been asked of each list that could answer. Each type of fields is read apart.
#[derive(Default)]
pub(super) struct Gets(RefCell<BTreeMap<(Source, TypeId), Demand>>);

#[derive(Default)]
struct Demand {
    names: BTreeSet<Name>,
    /// The length of the list, once it has been asked for.
    length: Option<usize>,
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
        // A list can be filtered for this user, as OpenShift's projects are, so only a get proves absence.
        if may_list
            && let Some(source) = self.list_for::<T>(&resource, &name).await
            && let Some(object) = self.index(source, by_name::<T>).await.get(&name.to_string()).first()
        {
            return Ok(Some(object.clone()));
        }
        let listing = self.list(Source::one(resource, name)).await;
        listing.error.clone().map_or_else(|| Ok(listing.objects.first().cloned()), Err)
    }

    /// The list that costs less than the gets that it has been asked for.
    async fn list_for<T: 'static>(&self, resource: &Resource, name: &Name) -> Option<Source> {
        let namespace = name.namespace.as_deref().map(|namespace| (Some(namespace), IN_A_NAMESPACE));
        // Once the cluster has been listed, it answers for every namespace.
        for (namespace, least) in [(None, IN_THE_CLUSTER)].into_iter().chain(namespace) {
            let key = (Source::within(resource.clone(), namespace), TypeId::of::<T>());
            let (asked, length) = {
                let mut demands = self.gets.0.borrow_mut();
                let Demand { names, length } = demands.entry(key.clone()).or_default();
                names.insert(name.clone());
                (names.len(), *length)
            };
            let length = match length {
                _ if asked <= least => continue,
                Some(length) => length,
                None => self.origin.connection.count(resource.clone(), namespace).await.unwrap_or(usize::MAX),
            };
            self.gets.0.borrow_mut().entry(key.clone()).or_default().length = Some(length);
            if asked > length / OBJECTS_PER_REQUEST {
                return Some(key.0);
            }
        }
        None
    }
}

fn by_name<T>(object: &Object<T>) -> Vec<String> {
    vec![object.id.key().to_string()]
}

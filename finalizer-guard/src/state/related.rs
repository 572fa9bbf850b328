//! Namespaces, webhooks and their Services. They explain why an object is stuck, and never decide a strip.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use outrigger_common::{
    Change, Context, Name, ObjectRef, Source, Store, Stored, kinds,
    kinds::{
        Present,
        webhook::{ClientConfig, Configuration, ServiceReference, Webhook},
    },
};

use crate::objects::{NAMESPACES, Namespace};

#[derive(Default)]
pub struct RelatedObjects {
    namespaces: Store<Namespace>,
    terminating: BTreeSet<Arc<str>>,
    /// By kind: a mutating and a validating configuration often share a name.
    configurations: BTreeMap<String, Store<Configuration>>,
    services: Store<Present>,
}

pub enum RelatedChange {
    Namespace(Change<Namespace>),
    Configuration(Change<Configuration>),
    Service(Change<Present>),
}

impl RelatedObjects {
    pub fn apply(&mut self, change: RelatedChange) {
        match change {
            RelatedChange::Namespace(change) => {
                let name = &change.object.key().name;
                if change.value.is_some() && change.object.is_terminating() {
                    self.terminating.insert(name.clone());
                } else {
                    self.terminating.remove(name);
                }
                self.namespaces.apply(change);
            }
            RelatedChange::Configuration(change) => {
                self.configurations.entry(change.object.resource().kind.to_string()).or_default().apply(change);
            }
            RelatedChange::Service(change) => drop(self.services.apply(change)),
        }
    }

    pub fn namespace(&self, name: &str) -> Option<&Namespace> {
        self.namespaces.get(&Name::cluster(name))?.value.as_ref().ok()
    }

    pub fn terminating_namespaces(&self) -> impl Iterator<Item = (&str, &Namespace)> {
        self.terminating.iter().filter_map(|name| Some((&**name, self.namespace(name)?)))
    }

    pub fn lacks_namespace(&self, name: &str, context: &Context) -> bool {
        context.status(&Source::all(NAMESPACES)).is_synced() && self.namespaces.get(&Name::cluster(name)).is_none()
    }

    /// Each admission webhook, after its configuration.
    pub fn webhooks(&self) -> impl Iterator<Item = (&ObjectRef, &Webhook)> {
        self.configurations.values().flat_map(Store::all).flat_map(|Stored { object, value }| {
            value.iter().flat_map(|configuration| &configuration.webhooks).map(move |webhook| (object, webhook))
        })
    }

    /// Whether the address is that of a Service that does not exist.
    pub fn lacks_service(&self, address: &ClientConfig, context: &Context) -> bool {
        address.service.as_ref().is_some_and(|service| {
            context.status(&service_source(service)).is_synced() && self.services.get(&service.key()).is_none()
        })
    }
}

pub fn service_source(service: &ServiceReference) -> Source {
    Source::one(kinds::SERVICES.metadata_only(), service.key())
}

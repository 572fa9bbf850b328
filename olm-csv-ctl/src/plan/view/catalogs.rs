//! The CatalogSources that a namespace depends on.

use outrigger_common::{IfAbsent, Name, NotSynced, Readable, Source};

use super::View;
use crate::{
    objects::{CATALOGS, Catalog, Missing, Subscription},
    state::{Key, distinct},
};

pub enum CatalogState<'a> {
    Found(&'a Catalog),
    Missing,
    Syncing,
    /// Why it can't be read.
    Unknown(String),
}

impl<'a> View<'a> {
    pub fn catalog_homes(&self) -> Vec<Key> {
        distinct(self.subscriptions.iter().flat_map(|subscription| subscription.value.catalog_homes()))
    }

    pub fn catalog_sources(&self) -> impl Iterator<Item = Source> {
        self.catalog_homes().into_iter().map(|home| Source::in_namespace(CATALOGS, home))
    }

    pub fn catalog_state(&self, catalog: &Name) -> CatalogState<'a> {
        let Some(home) = catalog.namespace.clone().filter(|home| self.catalog_homes().contains(home)) else {
            return CatalogState::Missing;
        };
        let stored = self.state.catalogs.get(catalog).map(|stored| &stored.value);
        match (self.context.require(&Source::in_namespace(CATALOGS, home), IfAbsent::Empty), stored) {
            (Err(NotSynced::Syncing), _) => CatalogState::Syncing,
            (Err(NotSynced::Failing(error)), _) => CatalogState::Unknown(error.to_string()),
            (Ok(()), Some(Err(why))) => CatalogState::Unknown(format!("it does not parse: {why}")),
            (Ok(()), Some(Ok(found))) => CatalogState::Found(found),
            (Ok(()), None) => CatalogState::Missing,
        }
    }

    /// Whether OLM says that the Subscription's catalog offers nothing at all.
    pub fn finds_no_catalog(&self, subscription: &Readable<Subscription>) -> bool {
        self.conflicts().any(|conflict| conflict.missing.get(subscription.name()) == Some(&Missing::Catalog))
    }
}

//! The little that we keep of a CatalogSource.

use outrigger_common::Resource;
use serde::Deserialize;

pub const CATALOGS: Resource = Resource::new("operators.coreos.com", "v1alpha1", "CatalogSource", "catalogsources");

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Catalog {
    status: Status,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    connection_state: ConnectionState,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConnectionState {
    last_observed_state: Box<str>,
}

impl Catalog {
    /// A Subscription's `catalogHealth` is no substitute: it can say healthy while the catalog is down.
    pub fn connection(&self) -> &str {
        &self.status.connection_state.last_observed_state
    }
}

//! The fields of a CatalogSource that the plan needs.

use jiff::Timestamp;
use outrigger_common::Resource;
use serde::Deserialize;

pub const CATALOGS: Resource = Resource::new("operators.coreos.com", "v1alpha1", "CatalogSource", "catalogsources");

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Catalog {
    /// A Subscription's `catalogHealth` is no substitute: it can say healthy while the catalog is down.
    pub connection: Box<str>,
    /// When a catalog that is not READY may have begun to start. `None` if it is READY.
    pub starting_since: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Metadata,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    creation_timestamp: Timestamp,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    connection_state: ConnectionState,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConnectionState {
    last_observed_state: Box<str>,
    last_connect: Option<String>,
}

impl From<Wire> for Catalog {
    fn from(Wire { metadata: Metadata { creation_timestamp: created }, status }: Wire) -> Self {
        let ConnectionState { last_observed_state: connection, last_connect } = status.connection_state;
        let changed = last_connect.and_then(|time| time.parse().ok()).unwrap_or(created);
        let starting_since = match &*connection {
            "READY" => None,
            // Every failed attempt updates `lastConnect`, so it does not show when the outage began.
            "TRANSIENT_FAILURE" => Some(changed.min(created)),
            _ => Some(changed),
        };
        Self { connection, starting_since }
    }
}

//! At which version to ask for a guarded resource: its CRD says, or else discovery.

use outrigger_common::{Resource, Source};
use serde::Deserialize;

use crate::api::GroupResource;

/// How a resource is served.
#[derive(Clone, Debug, Deserialize)]
pub struct Served {
    pub kind: String,
    pub version: String,
    pub namespaced: bool,
}

impl Served {
    /// The page size also keeps this apart from our own watches, if pods or Deployments are guarded.
    pub fn source(&self, GroupResource { group, resource }: &GroupResource) -> Source {
        Source::all(Resource::discovered(group, &self.version, &self.kind, resource).metadata_only().page_size(500))
    }
}

/// The resources of one API group.
#[derive(Debug, Deserialize)]
pub struct Discovery {
    resources: Vec<Discovered>,
}

#[derive(Debug, Deserialize)]
struct Discovered {
    name: String,
    #[serde(flatten)]
    served: Served,
}

impl Discovery {
    pub fn served(&self, resource: &str) -> Option<&Served> {
        self.resources.iter().find(|discovered| discovered.name == resource).map(|discovered| &discovered.served)
    }
}

#[derive(Debug, Deserialize)]
#[serde(from = "Wire")]
pub struct Crd {
    /// `None` if it serves no version.
    pub served: Option<Served>,
    /// Where its conversion webhook is.
    pub converter: Option<String>,
}

#[derive(Deserialize)]
struct Wire {
    spec: Spec,
}

#[derive(Deserialize)]
struct Spec {
    names: Names,
    scope: String,
    versions: Vec<Version>,
    conversion: Option<Conversion>,
}

#[derive(Deserialize)]
struct Names {
    kind: String,
}

#[derive(Deserialize)]
struct Version {
    name: String,
    served: bool,
    storage: bool,
}

#[derive(Deserialize)]
struct Conversion {
    webhook: Option<Webhook>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Webhook {
    client_config: Address,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Address {
    Service { service: Service },
    Url { url: String },
}

#[derive(Deserialize)]
struct Service {
    namespace: String,
    name: String,
}

impl From<Wire> for Crd {
    fn from(Wire { spec }: Wire) -> Self {
        // The conversion webhook goes with its operator, and only the storage version works without it.
        let version = spec.versions.into_iter().filter(|version| version.served).max_by_key(|version| version.storage);
        let namespaced = spec.scope == "Namespaced";
        let webhook = spec.conversion.and_then(|conversion| conversion.webhook);
        Self {
            served: version.map(|version| Served { kind: spec.names.kind, version: version.name, namespaced }),
            converter: webhook.map(|webhook| match webhook.client_config {
                Address::Service { service } => format!("Service {}/{}", service.namespace, service.name),
                Address::Url { url } => url,
            }),
        }
    }
}

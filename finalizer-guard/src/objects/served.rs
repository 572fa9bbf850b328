//! At which version to ask for a guarded resource: its CRD says, or else discovery.

use outrigger_common::{
    Resource,
    kinds::webhook::{ClientConfig, Operation, Request},
};
use serde::Deserialize;

use crate::api::GroupResource;

/// Differs from the default so that the engine tells the watch of a guarded resource from our own watch of
/// the same kind, as when Services or Deployments are guarded.
const PAGE_SIZE: u32 = 4000;

/// How a resource is served.
#[derive(Clone, Debug, Deserialize)]
pub struct Served {
    pub kind: String,
    pub version: String,
    pub namespaced: bool,
}

impl Served {
    pub fn resource(&self, GroupResource { group, resource }: &GroupResource) -> Resource {
        Resource::discovered(group, &self.version, &self.kind, resource).metadata_only().page_size(PAGE_SIZE)
    }

    /// We keep too little of an object to know its labels.
    pub fn request<'a>(&self, operation: Operation, resource: &'a Resource) -> Request<'a> {
        Request { operation, resource, is_namespaced: self.namespaced, labels: None, namespace_labels: None }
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
    pub converter: Option<ClientConfig>,
    /// Whether the version that kubectl and Kubernetes' controllers prefer is not the storage version.
    pub prefers_converted: bool,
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
    client_config: ClientConfig,
}

impl From<Wire> for Crd {
    fn from(Wire { spec }: Wire) -> Self {
        let served = spec.versions.iter().filter(|version| version.served);
        let preferred = served.max_by_key(|version| kube::core::Version::parse(&version.name).priority());
        let prefers_converted = preferred.is_some_and(|version| !version.storage);
        // The conversion webhook goes with its operator, and only the storage version works without it.
        let version = spec.versions.into_iter().filter(|version| version.served).max_by_key(|version| version.storage);
        let namespaced = spec.scope == "Namespaced";
        let webhook = spec.conversion.and_then(|conversion| conversion.webhook);
        Self {
            served: version.map(|version| Served { kind: spec.names.kind, version: version.name, namespaced }),
            converter: webhook.map(|webhook| webhook.client_config),
            prefers_converted,
        }
    }
}

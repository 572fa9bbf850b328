//! The Service behind a webhook or an APIService.

use outrigger_common::{Name, Resource, Source};
use serde::Deserialize;

use super::Investigation;
use crate::reader::or_default;

const SERVICES: Resource = Resource::new("", "v1", "Service", "services");
const SLICES: Resource = Resource::new("discovery.k8s.io", "v1", "EndpointSlice", "endpointslices");

#[derive(Deserialize)]
pub struct ServiceReference {
    pub namespace: String,
    pub name: String,
    pub port: Option<i32>,
}

/// How the API server reaches a webhook or an aggregated API. It has a URL if it has no Service.
#[derive(Default, Deserialize)]
pub struct ClientConfig {
    pub service: Option<ServiceReference>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    Missing,
    NoEndpoints,
    /// It has ready endpoints, or they could not be read.
    MayAnswer,
}

#[derive(Deserialize)]
struct Service {
    #[serde(default)]
    spec: ServiceSpec,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ServiceSpec {
    external_name: Option<String>,
}

#[derive(Deserialize)]
struct Slice {
    #[serde(default, deserialize_with = "or_default")]
    endpoints: Vec<Endpoint>,
}

#[derive(Deserialize)]
struct Endpoint {
    #[serde(default)]
    conditions: EndpointConditions,
}

#[derive(Default, Deserialize)]
struct EndpointConditions {
    ready: Option<bool>,
}

impl Investigation<'_> {
    pub(super) async fn backend(&self, service: Option<&ServiceReference>) -> Backend {
        let Some(ServiceReference { namespace, name, .. }) = service else { return Backend::MayAnswer };
        match self.noted(self.reader.get::<Service>(&SERVICES, Name::namespaced(&**namespace, &**name)).await) {
            Some(None) => return Backend::Missing,
            Some(Some(found)) if found.fields.spec.external_name.is_none() => {}
            _ => return Backend::MayAnswer,
        }
        let source = Source::in_namespace(SLICES, &**namespace).labelled(format!("kubernetes.io/service-name={name}"));
        let slices = self.reader.list::<Slice>(source).await;
        let mut endpoints = slices.objects.iter().flat_map(|slice| &slice.fields.endpoints);
        let is_unknown = self.noted(slices.error.clone().map_or(Ok(()), Err)).is_none();
        if is_unknown || endpoints.any(|endpoint| endpoint.conditions.ready != Some(false)) {
            Backend::MayAnswer
        } else {
            Backend::NoEndpoints
        }
    }
}

impl Backend {
    pub fn evidence(self, service: Option<&ServiceReference>) -> Option<String> {
        let ServiceReference { namespace, name, .. } = service?;
        match self {
            Self::Missing => Some(format!("Its Service {namespace}/{name} does not exist.")),
            Self::NoEndpoints => Some(format!("Its Service {namespace}/{name} has no ready endpoint.")),
            Self::MayAnswer => None,
        }
    }
}

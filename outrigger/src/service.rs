//! The Service behind a webhook or an APIService.

use std::collections::BTreeMap;

use outrigger_common::{
    Diagnosis, Name, Source,
    kinds::{ENDPOINT_SLICES, SERVICES, or_default, webhook::ServiceReference},
};
use serde::Deserialize;

use crate::{lookup::Lookup, why};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    Missing,
    NoEndpoints,
    /// It has ready endpoints, or they could not be read.
    MayAnswer,
}

#[derive(Deserialize)]
pub struct Service {
    #[serde(default)]
    pub spec: ServiceSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceSpec {
    pub external_name: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub selector: BTreeMap<String, String>,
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

pub async fn backend(lookup: &Lookup<'_>, service: Option<&ServiceReference>) -> Backend {
    let Some(ServiceReference { namespace, name, .. }) = service else { return Backend::MayAnswer };
    match lookup.get::<Service>(&SERVICES, Name::namespaced(&**namespace, &**name)).await {
        Some(None) => return Backend::Missing,
        Some(Some(found)) if found.fields.spec.external_name.is_none() => {}
        _ => return Backend::MayAnswer,
    }
    let source =
        Source::in_namespace(ENDPOINT_SLICES, &**namespace).labelled(format!("kubernetes.io/service-name={name}"));
    let slices = lookup.reader.list::<Slice>(source).await;
    let mut endpoints = slices.objects.iter().flat_map(|slice| &slice.fields.endpoints);
    let is_unknown = lookup.noted(slices.error.clone().map_or(Ok(()), Err)).is_none();
    if is_unknown || endpoints.any(|endpoint| endpoint.conditions.ready != Some(false)) {
        Backend::MayAnswer
    } else {
        Backend::NoEndpoints
    }
}

/// Why the Service has no ready endpoint, if the lookup goes that far.
pub async fn causes(lookup: &Lookup<'_>, service: Option<&ServiceReference>) -> Vec<Diagnosis> {
    let Some(reference) = service.filter(|_| lookup.follows_workloads) else { return Vec::new() };
    match (backend(lookup, service).await, lookup.get::<Service>(&SERVICES, reference.key()).await.flatten()) {
        (Backend::NoEndpoints, Some(found)) => why::behind_service(lookup, &found).await,
        _ => Vec::new(),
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

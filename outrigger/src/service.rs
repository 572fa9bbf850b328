//! The Service behind a webhook or an APIService.

use std::collections::BTreeMap;

use jiff::Timestamp;
use outrigger_common::{
    Diagnosis, Name, ObjectRef, Source,
    kinds::{ENDPOINT_SLICES, ManagedFields, SERVICES, or_default, webhook::ServiceReference},
};
use serde::Deserialize;

use crate::lookup::Lookup;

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
    #[serde(default)]
    metadata: Written,
    #[serde(default, deserialize_with = "or_default")]
    endpoints: Vec<Endpoint>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Written {
    #[serde(deserialize_with = "or_default")]
    managed_fields: ManagedFields,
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
    let slices = lookup.reader.list::<Slice>(slices_of(namespace, name)).await;
    let mut endpoints = slices.objects.iter().flat_map(|slice| &slice.fields.endpoints);
    let is_unknown = lookup.noted(slices.error.clone().map_or(Ok(()), Err)).is_none();
    if is_unknown || endpoints.any(|endpoint| endpoint.conditions.ready != Some(false)) {
        Backend::MayAnswer
    } else {
        Backend::NoEndpoints
    }
}

fn slices_of(namespace: &str, service: &str) -> Source {
    Source::in_namespace(ENDPOINT_SLICES, namespace).labelled(format!("kubernetes.io/service-name={service}"))
}

/// When the Service was created, or its endpoints last changed.
pub async fn last_change(lookup: &Lookup<'_>, service: &ServiceReference) -> Option<Timestamp> {
    let created = lookup.get::<Service>(&SERVICES, service.key()).await??.metadata.creation_timestamp;
    let slices = lookup.list::<Slice>(slices_of(&service.namespace, &service.name)).await;
    let times =
        slices.iter().map(|it| it.fields.metadata.managed_fields.last_edit().max(it.metadata.creation_timestamp));
    times.fold(created, Option::max)
}

/// Why the Service has no ready endpoint, if the lookup goes that far.
pub async fn causes(lookup: &Lookup<'_>, service: Option<&ServiceReference>) -> Vec<Diagnosis> {
    match (lookup.workloads, service) {
        (Some(workloads), Some(reference)) if backend(lookup, service).await == Backend::NoEndpoints => {
            (workloads.behind_service)(lookup, &ObjectRef::named(SERVICES, reference.key())).await
        }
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

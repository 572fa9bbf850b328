//! A workload of any kind, or a pod: what its pods look like, and whether one of them runs.

use std::{collections::BTreeMap, iter};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use outrigger_common::{
    Name, ObjectRef,
    kinds::{self, SERVICE_ACCOUNTS, or_default, workload},
};
use serde::Deserialize;

use crate::reader::Object;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Workload {
    metadata: Labelled,
    pub spec: Spec,
    #[serde(deserialize_with = "or_default")]
    pub status: workload::Status,
}

#[derive(Default, Deserialize)]
struct Labelled {
    #[serde(default, deserialize_with = "or_default")]
    labels: BTreeMap<String, String>,
}

/// A pod's spec, or a spec with a pod's template.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub replicas: Option<u32>,
    pub paused: bool,
    pub selector: Option<LabelSelector>,
    #[serde(alias = "jobTemplate")]
    template: Option<Box<Workload>>,
    service_account_name: Option<String>,
    #[serde(deserialize_with = "or_default")]
    containers: Vec<Container>,
}

#[derive(Deserialize)]
struct Container {
    #[serde(default)]
    image: String,
}

/// Whether it keeps pods running, as the workload of an operator does.
pub fn is_long_running(object: &ObjectRef) -> bool {
    [kinds::DEPLOYMENTS, kinds::STATEFUL_SETS, kinds::DAEMON_SETS].iter().any(|kind| kind.is(object.resource()))
}

impl Object<Workload> {
    fn pod(&self) -> &Workload {
        iter::successors(Some(&self.fields), |level| level.spec.template.as_deref()).last().unwrap_or(&self.fields)
    }

    pub fn account(&self) -> Option<ObjectRef> {
        let name = self.pod().spec.service_account_name.as_deref().filter(|name| !name.is_empty()).unwrap_or("default");
        Some(ObjectRef::named(SERVICE_ACCOUNTS, Name::namespaced(self.id.namespace()?, name)))
    }

    pub fn pod_labels(&self) -> &BTreeMap<String, String> {
        &self.pod().metadata.labels
    }

    /// Whether a Service with this selector selects its pods.
    pub fn is_selected_by(&self, selector: &BTreeMap<String, String>) -> bool {
        !selector.is_empty() && selector.iter().all(|(key, value)| self.pod_labels().get(key) == Some(value))
    }

    /// Without their registries, paths and tags, which differ between mirrors.
    pub fn images(&self) -> impl Iterator<Item = &str> {
        self.pod().spec.containers.iter().map(|Container { image }| {
            let name = image.split('@').next().unwrap_or_default().rsplit('/').next().unwrap_or_default();
            name.split(':').next().unwrap_or_default()
        })
    }

    pub fn problem(&self) -> Option<workload::Problem> {
        workload::problem(self.fields.spec.replicas, &self.fields.status)
    }
}

//! The FinalizerGuard kind. The doc comments are what `kubectl explain` prints.

use std::sync::Arc;

use kube::CustomResource;
use outrigger_common::Resource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{finalizer::Pattern, resource::GroupResource, status::Status, workload::Workload};

pub const GUARDS: Resource = Resource::new("outrigger.dev", "v1alpha1", "FinalizerGuard", "finalizerguards");

/// Which finalizers to remove once an operator is gone.
#[derive(Clone, Debug, PartialEq, CustomResource, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "outrigger.dev",
    version = "v1alpha1",
    kind = "FinalizerGuard",
    category = "outrigger",
    status = "Status",
    doc = "Removes the finalizers that an uninstalled operator leaves behind.",
    validation = Rule::new("size(self.metadata.name) <= 63").message("a guard's name has at most 63 characters"),
    printcolumn = r#"{"name": "Phase", "type": "string", "jsonPath": ".status.phase"}"#,
    printcolumn = r#"{"name": "Objects", "type": "integer", "jsonPath": ".status.objects"}"#,
    printcolumn = r#"{"name": "Terminating", "type": "integer", "jsonPath": ".status.terminating"}"#,
    printcolumn = r#"{"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name": "Message", "type": "string", "priority": 1, "jsonPath": ".status.conditions[?(@.type==\"Ready\")].message"}"#
)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-preserve-unknown-fields" = true))]
pub struct Spec {
    /// The operator's workloads. The operator counts as uninstalled when all of them and their pods are gone.
    #[schemars(length(min = 1, max = 32))]
    pub operators: Vec<Workload>,
    /// The kinds on which the operator sets finalizers.
    #[schemars(length(min = 1, max = 128))]
    pub resources: Vec<Guarded>,
    /// How long the operator must be gone before a finalizer is removed, such as 0s, 90s or 5m.
    #[serde(default = "five_minutes")]
    pub grace_period: String,
    /// Which objects lose their finalizers. Terminating means only objects that are being deleted, and All means every
    /// object.
    #[serde(default)]
    pub release: Release,
    /// Keep a finalizer on the operator's workloads, so that after an uninstall their pods keep running until they have
    /// finalized the terminating objects.
    #[serde(default)]
    pub hold: bool,
    /// When a CRD is being deleted, remove its objects' finalizers after gracePeriod, even if the operator exists.
    #[serde(default)]
    pub release_on_crd_deletion: bool,
    /// Act on terminating objects even if the operator was never seen. Use this on a cluster that is already stuck.
    #[serde(default)]
    pub assume_installed: bool,
}

impl Spec {
    /// Whether every entry of `resources` has `namespaces`.
    pub fn limits_namespaces(&self) -> bool {
        self.resources.iter().all(|guarded| guarded.namespaces.is_some())
    }

    pub fn namespaces(&self) -> impl Iterator<Item = &str> {
        self.resources.iter().flat_map(|guarded| guarded.namespaces.iter().flatten()).map(String::as_str)
    }
}

fn five_minutes() -> String {
    "5m".to_owned()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Release {
    #[default]
    Terminating,
    All,
}

/// The finalizers to remove from the objects of one resource.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-preserve-unknown-fields" = true))]
pub struct Guarded {
    /// The API group. Empty for the core group.
    #[serde(default)]
    pub group: Arc<str>,
    /// The lowercase plural name of the resource, as in an RBAC rule.
    pub resource: Arc<str>,
    /// The finalizers to remove. No others are touched.
    #[schemars(length(min = 1, max = 16))]
    pub finalizers: Vec<Pattern>,
    /// Limits this entry to objects in these namespaces. Use it if the operator is installed more than once.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1))]
    pub namespaces: Option<Vec<String>>,
}

impl Guarded {
    pub fn group_resource(&self) -> GroupResource {
        GroupResource { group: self.group.clone(), resource: self.resource.clone() }
    }

    pub fn covers(&self, resource: &GroupResource, namespace: Option<&str>) -> bool {
        self.group == resource.group
            && self.resource == resource.resource
            && self.namespaces.as_ref().is_none_or(|only| only.iter().any(|only| Some(&**only) == namespace))
    }
}

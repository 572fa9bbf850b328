//! What is asked: one finalizer on one object, and what the caller already knows.

use std::{collections::BTreeMap, rc::Rc};

use jiff::Timestamp;
use outrigger_common::{Name, Resource, kinds::Present};
use serde::Deserialize;

use super::names::is_client;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Question {
    pub resource: Resource,
    /// An empty name stands for any object.
    pub object: Name,
    pub finalizer: String,
    pub traces: Traces,
    pub hints: Rc<Hints>,
}

/// What the object's `managedFields` say.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Traces {
    /// The field manager that added the finalizer.
    pub adder: Option<String>,
    /// The last update since the deletion that changed the status, or that came from the adder.
    pub last_write: Option<(Timestamp, String)>,
}

/// What the CLI's catalogue or a guard's spec says of the operator.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hints {
    /// The name of the operator.
    pub operator: String,
    /// The workloads that remove this finalizer in a default install.
    pub controllers: Vec<KnownWorkload>,
    /// The operator's other workloads, which do not.
    pub components: Vec<KnownWorkload>,
    pub may_run_outside: bool,
    /// The operator is installed once for each namespace, so a workload without permission here is another instance.
    pub is_per_namespace: bool,
    pub ignored_workloads: Vec<Ignored>,
    pub ignored_users: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ignored {
    /// `None` for a workload of any kind.
    pub kind: Option<String>,
    pub name: Name,
}

/// In the name and in the values of the labels, `*` matches any text.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownWorkload {
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    manager: String,
    subresource: String,
    time: Option<Timestamp>,
    fields_v1: Fields,
}

#[derive(Default, Deserialize)]
struct Fields {
    #[serde(default, rename = "f:metadata")]
    metadata: MetadataFields,
}

#[derive(Default, Deserialize)]
struct MetadataFields {
    #[serde(default, rename = "f:finalizers")]
    finalizers: BTreeMap<String, Present>,
}

impl Traces {
    /// `managed_fields` is the JSON of that list.
    pub fn of(managed_fields: Option<&str>, finalizer: &str, deleted_at: Option<Timestamp>) -> Self {
        let entries: Vec<Entry> = managed_fields.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        let key = format!("v:{}", serde_json::Value::from(finalizer));
        let adders = entries.iter().filter(|entry| entry.fields_v1.metadata.finalizers.contains_key(&key));
        // Several managers can own one entry of a set, and a program says more than a person's client.
        let adder = adders.map(|entry| &entry.manager).min_by_key(|manager| is_client(manager));
        let writes = entries.iter().filter_map(|Entry { manager, subresource, time, .. }| {
            let is_kubernetes = ["kube-controller-manager", "kube-apiserver", "kubelet"].contains(&manager.as_str());
            let is_relevant = Some(manager) == adder || subresource == "status";
            let time = time.filter(|time| deleted_at.is_some_and(|deleted_at| *time > deleted_at))?;
            (is_relevant && !is_client(manager) && !is_kubernetes).then(|| (time, manager.clone()))
        });
        Self { last_write: writes.max(), adder: adder.cloned() }
    }
}

//! A Node.

use std::collections::BTreeMap;

use jiff::Timestamp;
use outrigger_common::kinds::ObservedCondition;
use serde::Deserialize;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Node {
    pub labels: BTreeMap<String, String>,
    pub joined: Option<Timestamp>,
    pub cordoned: bool,
    /// From the taint that Kubernetes adds to a cordoned node.
    pub cordoned_at: Option<Timestamp>,
    pub readiness: Readiness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    Ready,
    /// The Ready condition has been False or Unknown since this time.
    NotReady(Option<Timestamp>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Vec<ObservedCondition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    creation_timestamp: Option<Timestamp>,
    labels: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    unschedulable: bool,
    taints: Vec<Taint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Taint {
    key: String,
    time_added: Option<Timestamp>,
}

impl From<Wire> for Node {
    fn from(Wire { metadata, spec, status }: Wire) -> Self {
        let not_ready = status.conditions.iter().find(|it| it.type_() == "Ready" && !it.is("Ready", "True"));
        let cordon = spec.taints.iter().find(|taint| taint.key == "node.kubernetes.io/unschedulable");
        Self {
            labels: metadata.labels,
            joined: metadata.creation_timestamp,
            cordoned: spec.unschedulable,
            cordoned_at: cordon.and_then(|taint| taint.time_added),
            readiness: not_ready.map_or(Readiness::Ready, |it| Readiness::NotReady(it.last_transition_time())),
        }
    }
}

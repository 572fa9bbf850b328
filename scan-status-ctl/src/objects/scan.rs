//! A ComplianceScan.

use std::collections::BTreeMap;

use jiff::Timestamp;
use outrigger_common::{
    ObjectRef,
    kinds::{Lifetime, Present},
};
use serde::Deserialize;
use serde_json::Value;

use super::{Node, ScanResult, settings::Settings};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts about one object")]
pub struct Scan {
    pub lifetime: Lifetime,
    pub settings: Settings,
    pub has_status: bool,
    pub suite: Option<String>,
    pub check_count: Option<String>,
    pub phase: Phase,
    pub result: ScanResult,
    /// It outlives its cause, so it counts only beside the result ERROR.
    pub error: String,
    /// Also names the run: its results carry the same instant.
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    /// `None` for a Platform scan.
    pub nodes: Option<NodeTarget>,
    pub rescan_requested: bool,
    /// When the field manager that set the annotation last wrote.
    pub rescan_requested_at: Option<Timestamp>,
    /// A CEL scanner writes its results itself, with no ConfigMap and no aggregator.
    pub aggregates: bool,
    pub has_volume: bool,
    /// Where the operator has put the volume, which is its own namespace.
    pub storage_namespace: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct NodeTarget {
    selector: BTreeMap<String, String>,
    pub strict: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Phase {
    #[default]
    Pending,
    Launching,
    Running,
    Aggregating,
    Done,
    #[serde(other)]
    Unknown,
}

impl Scan {
    /// Whether the operator has nothing more to do with it.
    pub fn is_settled(&self, object: &ObjectRef) -> bool {
        self.phase == Phase::Done && !self.rescan_requested && !object.is_terminating()
    }
}

impl NodeTarget {
    /// As `kubectl get nodes -l` takes it.
    pub fn selector(&self) -> String {
        self.selector.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(",")
    }

    pub fn matches(&self, node: &Node) -> bool {
        self.selector.iter().all(|(key, value)| node.labels.get(key) == Some(value))
    }
}

impl Phase {
    pub const ALL: [Self; 6] =
        [Self::Pending, Self::Launching, Self::Running, Self::Aggregating, Self::Done, Self::Unknown];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "PENDING",
            Self::Launching => "LAUNCHING",
            Self::Running => "RUNNING",
            Self::Aggregating => "AGGREGATING",
            Self::Done => "DONE",
            Self::Unknown => "UNKNOWN",
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: Labels,
    annotations: Annotations,
    managed_fields: Vec<ManagedFields>,
    #[serde(flatten)]
    lifetime: Lifetime,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ManagedFields {
    time: Option<Timestamp>,
    fields_v1: Value,
}

#[derive(Default, Deserialize)]
struct Labels {
    #[serde(rename = "compliance.openshift.io/suite")]
    suite: Option<String>,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "compliance.openshift.io/check-count")]
    check_count: Option<String>,
    #[serde(rename = "compliance.openshift.io/rescan")]
    rescan: Present,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    scan_type: String,
    scanner_type: String,
    node_selector: BTreeMap<String, String>,
    strict_node_scan: Option<bool>,
    timeout: String,
    scan_limits: BTreeMap<String, Value>,
    raw_result_storage: Storage,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Storage {
    size: String,
    enabled: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: Option<Phase>,
    result: ScanResult,
    errormsg: String,
    start_timestamp: Option<Timestamp>,
    end_timestamp: Option<Timestamp>,
    results_storage: StorageReference,
}

#[derive(Default, Deserialize)]
struct StorageReference {
    namespace: Option<String>,
}

impl From<Wire> for Scan {
    fn from(Wire { metadata, spec, status }: Wire) -> Self {
        // As in the operator: the type ignores case and defaults to Node, and only Linux is scanned.
        let mut selector = spec.node_selector;
        selector.insert("kubernetes.io/os".to_owned(), "linux".to_owned());
        let nodes = NodeTarget { selector, strict: spec.strict_node_scan.unwrap_or(true) };
        let rescan = "/f:metadata/f:annotations/f:compliance.openshift.io~1rescan";
        let requesters = metadata.managed_fields.iter().filter(|manager| manager.fields_v1.pointer(rescan).is_some());
        Self {
            rescan_requested_at: requesters.filter_map(|manager| manager.time).max(),
            lifetime: metadata.lifetime,
            settings: Settings { timeout: spec.timeout, size: spec.raw_result_storage.size, limits: spec.scan_limits },
            has_status: status.phase.is_some(),
            error: status.errormsg,
            suite: metadata.labels.suite,
            check_count: metadata.annotations.check_count,
            phase: status.phase.unwrap_or_default(),
            result: status.result,
            started: status.start_timestamp,
            ended: status.end_timestamp,
            nodes: (!spec.scan_type.eq_ignore_ascii_case("Platform")).then_some(nodes),
            rescan_requested: metadata.annotations.rescan.is_some(),
            aggregates: spec.scanner_type != "CEL",
            has_volume: spec.raw_result_storage.enabled.unwrap_or(true),
            storage_namespace: status.results_storage.namespace.filter(|namespace| !namespace.is_empty()),
        }
    }
}

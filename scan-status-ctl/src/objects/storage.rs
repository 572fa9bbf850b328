//! Where a run leaves its output: a ConfigMap from each scanner, and a volume for the reports.

use jiff::Timestamp;
use outrigger_common::kinds::Present;
use serde::Deserialize;

use super::ScanLabel;

/// A scanner's ConfigMap, from its metadata alone.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct RawResult {
    pub scan: Box<str>,
    /// `None` for a Platform scan.
    pub node: Option<Box<str>>,
    /// An aggregator has read it, and the next one will skip it.
    pub processed: bool,
    pub created: Option<Timestamp>,
}

/// A PersistentVolumeClaim. It has the name of its scan.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Claim {
    pub pending: bool,
    pub storage_class: Option<String>,
    pub created: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    storage_class_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    creation_timestamp: Option<Timestamp>,
    labels: ScanLabel,
    annotations: Annotations,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "openscap-scan-result/node")]
    node: Option<Box<str>>,
    #[serde(rename = "compliance-remediations/processed")]
    processed: Present,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    phase: String,
}

impl From<Wire> for RawResult {
    fn from(Wire { metadata: Metadata { creation_timestamp: created, labels, annotations }, .. }: Wire) -> Self {
        Self { scan: labels.scan, node: annotations.node, processed: annotations.processed.is_some(), created }
    }
}

impl From<Wire> for Claim {
    fn from(Wire { metadata, spec, status }: Wire) -> Self {
        Self {
            pending: status.phase == "Pending",
            storage_class: spec.storage_class_name,
            created: metadata.creation_timestamp,
        }
    }
}

//! The little that we keep of each kind of object.

mod check;
mod node;
mod pod;
mod result;
mod scan;
mod storage;
mod suite;

use outrigger_common::Resource;

pub use check::{Check, CheckStatus, Severity};
pub use node::Node;
pub use pod::{Pod, Trouble, Workload};
pub use result::ScanResult;
pub use scan::{NodeTarget, Phase, Scan};
pub use storage::{Claim, RawResult};
pub use suite::{Entry, Suite, Summary};

const GROUP: &str = "compliance.openshift.io";
pub const SCANS: Resource = Resource::new(GROUP, "v1alpha1", "ComplianceScan", "compliancescans");
pub const SCAN_NAMES: Resource = SCANS.metadata_only();
pub const SUITES: Resource = Resource::new(GROUP, "v1alpha1", "ComplianceSuite", "compliancesuites");
pub const RESULTS: Resource =
    Resource::new(GROUP, "v1alpha1", "ComplianceCheckResult", "compliancecheckresults").metadata_only().page_size(250);
pub const NODES: Resource = Resource::new("", "v1", "Node", "nodes").page_size(25);
pub const PODS: Resource = Resource::new("", "v1", "Pod", "pods").page_size(25);
pub const RAW_RESULTS: Resource = Resource::new("", "v1", "ConfigMap", "configmaps").metadata_only();
pub const CLAIMS: Resource = Resource::new("", "v1", "PersistentVolumeClaim", "persistentvolumeclaims");

/// The only link from a pod or a ConfigMap to its scan.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct ScanLabel {
    #[serde(rename = "compliance.openshift.io/scan-name")]
    scan: Box<str>,
}

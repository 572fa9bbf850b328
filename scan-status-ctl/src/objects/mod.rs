//! The fields that we cache for each kind of object.

mod check;
mod deployment;
mod node;
mod pod;
mod result;
mod scan;
mod settings;
mod setup;
mod storage;
mod suite;

pub use check::{Check, CheckStatus, Severity};
pub use deployment::{Deployment, OPERATOR, Role};
pub use node::{Node, Readiness};
pub use outrigger_common::kinds::{CLAIMS, DEPLOYMENTS, NODES, PODS};
use outrigger_common::{Resource, kinds};
pub use pod::{LOG_COLLECTOR, Pod, RESOURCE_COLLECTOR, Trouble, Workload};
pub use result::ScanResult;
pub use scan::{NodeTarget, Phase, Scan};
pub use settings::{LowLimit, MEBIBYTE, quantity};
pub use setup::{Binding, Content, ContentState, Profile, Reference, ScanSetting};
pub use storage::{Claim, RawResult};
pub use suite::{Entry, Suite, Summary};

const GROUP: &str = "compliance.openshift.io";
pub const SCANS: Resource = Resource::new(GROUP, "v1alpha1", "ComplianceScan", "compliancescans");
pub const SCAN_NAMES: Resource = SCANS.metadata_only();
pub const SUITES: Resource = Resource::new(GROUP, "v1alpha1", "ComplianceSuite", "compliancesuites");
pub const RESULTS: Resource =
    Resource::new(GROUP, "v1alpha1", "ComplianceCheckResult", "compliancecheckresults").metadata_only();
pub const BINDINGS: Resource = Resource::new(GROUP, "v1alpha1", "ScanSettingBinding", "scansettingbindings");
pub const SCAN_SETTINGS: Resource = Resource::new(GROUP, "v1alpha1", "ScanSetting", "scansettings");
pub const BUNDLES: Resource = Resource::new(GROUP, "v1alpha1", "ProfileBundle", "profilebundles");
pub const PROFILES: Resource = Resource::new(GROUP, "v1alpha1", "Profile", "profiles").metadata_only();
pub const TAILORED_PROFILES: Resource = Resource::new(GROUP, "v1alpha1", "TailoredProfile", "tailoredprofiles");
pub const RAW_RESULTS: Resource = kinds::CONFIG_MAPS.metadata_only();

/// The only link from a pod or a ConfigMap to its scan.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct ScanLabel {
    #[serde(rename = "compliance.openshift.io/scan-name")]
    scan: Box<str>,
}

//! A ComplianceSuite.

use jiff::Timestamp;
use outrigger_common::kinds::{Lifetime, ObservedCondition, Present};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Phase, Reference, ScanResult};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Suite {
    /// The names in `spec.scans`.
    pub scans: Vec<String>,
    pub lifetime: Lifetime,
    /// The ScanSettingBinding that owns it, and overwrites its spec.
    pub binding: Option<String>,
    pub has_status: bool,
    pub phase: Phase,
    pub ready: bool,
    pub ready_changed: Option<Timestamp>,
    /// The setting, if any, that has the operator apply or remove remediations when it reconciles the suite.
    pub remediates_by: Option<Setting>,
    pub summary: Summary,
}

/// As a sentence names it.
type Setting = &'static str;

/// All of a suite's status that we may write. `phase` gates remediations, and so is not here.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub result: ScanResult,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_message: Option<String>,
    pub scan_statuses: Vec<Entry>,
}

/// A patch replaces the whole list, so an entry keeps every field that it came with.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Entry {
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub result: ScanResult,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Suite {
    pub fn lists(&self, scan: &str) -> bool {
        self.scans.iter().any(|listed| listed == scan)
    }
}

impl Entry {
    pub fn phase(&self) -> Option<Phase> {
        Phase::deserialize(self.rest.get("phase")?).ok()
    }

    pub fn started(&self) -> Option<Timestamp> {
        Timestamp::deserialize(self.rest.get("startTimestamp")?).ok()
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
    annotations: Annotations,
    owner_references: Vec<Reference>,
    #[serde(flatten)]
    lifetime: Lifetime,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "compliance.openshift.io/apply-remediations")]
    apply_remediations: Present,
    #[serde(rename = "compliance.openshift.io/remove-outdated")]
    remove_outdated: Present,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    scans: Vec<Named>,
    auto_apply_remediations: bool,
    auto_update_remediations: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: Option<Phase>,
    result: ScanResult,
    error_message: Option<String>,
    scan_statuses: Vec<Entry>,
    conditions: Vec<ObservedCondition>,
}

impl From<Wire> for Suite {
    fn from(Wire { metadata, spec, status }: Wire) -> Self {
        let settings = [
            (spec.auto_apply_remediations, "spec.autoApplyRemediations"),
            (spec.auto_update_remediations, "spec.autoUpdateRemediations"),
            (metadata.annotations.apply_remediations.is_some(), "the apply-remediations annotation"),
            (metadata.annotations.remove_outdated.is_some(), "the remove-outdated annotation"),
        ];
        let binding = metadata.owner_references.into_iter().find(|owner| owner.kind == "ScanSettingBinding");
        let ready = status.conditions.iter().find(|condition| condition.type_() == "Ready");
        Self {
            lifetime: metadata.lifetime,
            binding: binding.map(|binding| binding.name),
            has_status: status.phase.is_some(),
            ready_changed: ready.and_then(ObservedCondition::last_transition_time),
            scans: spec.scans.into_iter().map(|scan| scan.name).collect(),
            phase: status.phase.unwrap_or_default(),
            ready: ready.is_some_and(|ready| ready.is("Ready", "True")),
            remediates_by: settings.into_iter().find_map(|(is_set, setting)| is_set.then_some(setting)),
            summary: Summary {
                result: status.result,
                error_message: status.error_message,
                scan_statuses: status.scan_statuses,
            },
        }
    }
}

//! The fields of an InstallPlan that the plan needs. The whole object can contain every manifest of its bundles.

use jiff::Timestamp;
use outrigger_common::{Resource, kinds::ObservedCondition};
use serde::Deserialize;

use super::words::Words;

pub const INSTALL_PLANS: Resource = Resource::new("operators.coreos.com", "v1alpha1", "InstallPlan", "installplans");

#[derive(Debug, Deserialize)]
#[serde(from = "Wire")]
pub struct InstallPlan {
    pub phase: PlanPhase,
    pub is_approved: bool,
    pub started: Option<Timestamp>,
    /// Why it is not installed, if it says so.
    pub words: Words,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum PlanPhase {
    Planning,
    RequiresApproval,
    Installing,
    Complete,
    Failed,
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    approved: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: PlanPhase,
    message: String,
    start_time: Option<String>,
    conditions: Vec<ObservedCondition>,
    bundle_lookups: Vec<BundleLookup>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BundleLookup {
    conditions: Vec<ObservedCondition>,
}

impl From<Wire> for InstallPlan {
    fn from(Wire { spec, status }: Wire) -> Self {
        let failure = status.conditions.iter().find(|condition| condition.is("Installed", "False"));
        let mut lookups = status.bundle_lookups.iter().flat_map(|lookup| &lookup.conditions);
        let lookup = lookups.find(|condition| condition.status() == "True" && status.message.is_empty());
        Self {
            phase: status.phase,
            is_approved: spec.approved,
            started: status.start_time.and_then(|time| time.parse().ok()),
            words: failure.or(lookup).map_or_else(|| Words::new("", &status.message, None), Words::from),
        }
    }
}

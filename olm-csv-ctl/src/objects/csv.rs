//! The little that we keep of a ClusterServiceVersion.

use jiff::Timestamp;
use outrigger_common::Resource;
use serde::{Deserialize, de::IgnoredAny};

use super::{properties::package_in, requirement::Requirement};

pub const CSVS: Resource =
    Resource::new("operators.coreos.com", "v1alpha1", "ClusterServiceVersion", "clusterserviceversions");
/// OLM copies a CSV into every namespace that its operator serves.
pub const NOT_A_COPY: &str = "!olm.copiedFrom";

#[derive(Debug, Deserialize)]
#[serde(try_from = "Wire")]
pub struct Csv {
    /// From its properties. A CSV's name and labels are no guide to its package.
    pub package: Option<Box<str>>,
    pub replaces: Option<Box<str>>,
    pub phase: Phase,
    pub created: Timestamp,
    pub generation: i64,
    pub is_copy: bool,
    /// Whether its pods serve an aggregated API or convert custom resources. Both stop working without the CSV.
    pub serves_an_api: bool,
    /// `None` unless it is Failed or Pending.
    pub trouble: Option<Box<Trouble>>,
}

/// What the status of a Failed or Pending CSV says.
#[derive(Debug)]
pub struct Trouble {
    pub reason: String,
    pub message: String,
    pub since: Option<Timestamp>,
    pub unmet: Vec<Requirement>,
    /// At least one requirement is unmet, and installing the bundle creates all that are.
    pub needs_reinstall: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Phase {
    Pending,
    InstallReady,
    Installing,
    Succeeded,
    Failed,
    Replacing,
    Deleting,
    #[default]
    #[serde(other)]
    Unknown,
}

impl Csv {
    pub fn needs_reinstall(&self) -> bool {
        self.trouble.as_ref().is_some_and(|trouble| trouble.needs_reinstall)
    }

    pub fn has_too_many_operator_groups(&self) -> bool {
        self.trouble.as_ref().is_some_and(|trouble| trouble.reason == "TooManyOperatorGroups")
    }
}

impl Phase {
    pub fn is_broken(self) -> bool {
        matches!(self, Self::Failed | Self::Pending)
    }

    pub fn is_outgoing(self) -> bool {
        matches!(self, Self::Replacing | Self::Deleting)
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
    creation_timestamp: Timestamp,
    generation: i64,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "operatorframework.io/properties")]
    properties: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    replaces: Option<Box<str>>,
    customresourcedefinitions: Definitions<Crd>,
    apiservicedefinitions: Definitions<IgnoredAny>,
    webhookdefinitions: Vec<Webhook>,
}

#[derive(Default, Deserialize)]
struct Definitions<T> {
    owned: Option<Vec<T>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Crd {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Webhook {
    #[serde(rename = "type")]
    type_: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: Phase,
    reason: String,
    message: String,
    last_transition_time: String,
    #[serde(rename = "requirementStatus")]
    requirements: Vec<Requirement>,
}

impl Spec {
    fn serves_an_api(&self) -> bool {
        self.apiservicedefinitions.owned.as_ref().is_some_and(|services| !services.is_empty())
            || self.webhookdefinitions.iter().any(|webhook| webhook.type_ == "ConversionWebhook")
    }
}

impl Trouble {
    fn new(spec: &Spec, status: Status) -> Self {
        // With any other reason OLM stopped before it checked the requirements, so the list is out of date.
        let is_current = status.reason == "RequirementsNotMet";
        let unmet: Vec<_> = status.requirements.into_iter().filter(|one| is_current && !one.is_met()).collect();
        let owns_crd = |name: &str| spec.customresourcedefinitions.owned.iter().flatten().any(|crd| crd.name == name);
        Self {
            needs_reinstall: !unmet.is_empty() && unmet.iter().all(|one| one.is_created_by_install(owns_crd)),
            unmet,
            since: status.last_transition_time.parse().ok(),
            reason: status.reason,
            message: status.message,
        }
    }
}

impl TryFrom<Wire> for Csv {
    type Error = String;

    fn try_from(Wire { metadata, spec, status }: Wire) -> Result<Self, String> {
        let package = metadata.annotations.properties.as_deref().map(package_in).transpose();
        Ok(Self {
            package: package.map_err(|why| format!("annotation operatorframework.io/properties: {why}"))?.flatten(),
            phase: status.phase,
            created: metadata.creation_timestamp,
            generation: metadata.generation,
            is_copy: status.reason == "Copied",
            serves_an_api: spec.serves_an_api(),
            trouble: status.phase.is_broken().then(|| Box::new(Trouble::new(&spec, status))),
            replaces: spec.replaces.filter(|name| !name.is_empty()),
        })
    }
}

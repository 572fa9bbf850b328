//! A ClusterServiceVersion as the API server sends it, and how it is reduced to a [`Csv`].

use jiff::Timestamp;
use serde::{Deserialize, de::IgnoredAny};

use super::{Csv, InstallMode, Phase, Trouble};
use crate::objects::{properties::package_in, requirement::Requirement, words::Words};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wire {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    annotations: Annotations,
    creation_timestamp: Timestamp,
    deletion_timestamp: Option<Timestamp>,
    generation: i64,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "operatorframework.io/properties")]
    properties: Option<String>,
    #[serde(rename = "olm.operatorGroup")]
    group: Option<Box<str>>,
    #[serde(rename = "olm.targetNamespaces")]
    targets: Option<Box<str>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    replaces: Option<Box<str>>,
    customresourcedefinitions: Definitions<Crd>,
    apiservicedefinitions: Definitions<IgnoredAny>,
    webhookdefinitions: Vec<Webhook>,
    #[serde(rename = "installModes")]
    install_modes: Vec<Mode>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Mode {
    #[serde(rename = "type")]
    type_: InstallMode,
    supported: bool,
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
    last_transition_time: Option<String>,
    #[serde(rename = "requirementStatus")]
    requirements: Vec<Requirement>,
    /// The last 20 phases, oldest first.
    conditions: Vec<Transition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Transition {
    phase: Phase,
    last_transition_time: Option<String>,
}

impl Spec {
    fn serves_an_api(&self) -> bool {
        self.apiservicedefinitions.owned.as_ref().is_some_and(|services| !services.is_empty())
            || self.webhookdefinitions.iter().any(|webhook| webhook.type_ == "ConversionWebhook")
    }
}

impl Status {
    fn not_succeeded_since(&self, created: Timestamp) -> Timestamp {
        let recent = self.conditions.iter().rev().take_while(|transition| transition.phase != Phase::Succeeded);
        let times = recent.map(|transition| &transition.last_transition_time).chain([&self.last_transition_time]);
        let earliest = times.filter_map(|time| time.as_deref()?.parse().ok()).min().unwrap_or(created);
        let has_only_failures =
            !self.conditions.is_empty() && self.conditions.iter().all(|one| one.phase != Phase::Succeeded);
        if has_only_failures && created != Timestamp::default() { earliest.min(created) } else { earliest }
    }
}

impl Trouble {
    fn new(spec: &Spec, status: Status, created: Timestamp) -> Self {
        let since = status.not_succeeded_since(created);
        // With any other reason OLM stopped before it checked the requirements, so the list is out of date.
        let is_current = status.phase.is_broken() && status.reason == "RequirementsNotMet";
        let unmet: Vec<_> = status.requirements.iter().filter(|one| is_current && !one.is_met()).collect();
        let owns_crd = |name: &str| spec.customresourcedefinitions.owned.iter().flatten().any(|crd| crd.name == name);
        // OLM's own message only says that "one or more requirements couldn't be found".
        let listed: Vec<_> = unmet.iter().map(ToString::to_string).collect();
        let message = if listed.is_empty() { status.message } else { listed.join(", ") };
        Self {
            words: Words::new(&status.reason, &message, status.last_transition_time.and_then(|time| time.parse().ok())),
            since,
            needs_reinstall: !unmet.is_empty() && unmet.iter().all(|one| one.is_created_by_install(owns_crd)),
            missing_accounts: unmet.iter().map(|one| one.missing_account()).collect::<Option<_>>().unwrap_or_default(),
            needs_newer_kubernetes: unmet.iter().any(|one| one.is_min_kube_version()),
        }
    }
}

impl TryFrom<Wire> for Csv {
    type Error = String;

    fn try_from(Wire { metadata, spec, status }: Wire) -> Result<Self, String> {
        let package = metadata.annotations.properties.as_deref().map(package_in).transpose();
        let transition = status.last_transition_time.as_deref().and_then(|time| time.parse().ok());
        Ok(Self {
            package: package.map_err(|why| format!("annotation operatorframework.io/properties: {why}"))?.flatten(),
            phase: status.phase,
            created: metadata.creation_timestamp,
            deleted: metadata.deletion_timestamp,
            generation: metadata.generation,
            is_copy: status.reason == "Copied",
            serves_an_api: spec.serves_an_api(),
            supported_modes: spec.install_modes.iter().filter(|mode| mode.supported).map(|mode| mode.type_).collect(),
            crds: spec.customresourcedefinitions.owned.iter().flatten().map(|crd| crd.name.as_str().into()).collect(),
            group: metadata.annotations.group,
            targets: metadata.annotations.targets,
            phase_since: transition.unwrap_or(metadata.creation_timestamp),
            trouble: (status.phase != Phase::Succeeded)
                .then(|| Box::new(Trouble::new(&spec, status, metadata.creation_timestamp))),
            replaces: spec.replaces.filter(|name| !name.is_empty()),
        })
    }
}

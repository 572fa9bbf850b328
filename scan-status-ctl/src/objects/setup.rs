//! The objects from which the operator makes a suite: a binding, its profiles and its ScanSetting.

use jiff::Timestamp;
use outrigger_common::kinds::ObservedCondition;
use serde::Deserialize;

/// A ScanSettingBinding.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Binding {
    pub profiles: Vec<Reference>,
    pub setting: Option<String>,
    /// The operator sets Ready to False while the ScanSetting is suspended.
    pub is_suspended: bool,
    pub is_ready: bool,
    pub message: String,
    pub since: Option<Timestamp>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Reference {
    pub kind: String,
    pub name: String,
}

/// A ProfileBundle or a TailoredProfile.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Content {
    pub state: ContentState,
    pub error: String,
    pub since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum ContentState {
    #[serde(rename = "VALID", alias = "READY")]
    Usable,
    #[serde(rename = "INVALID", alias = "ERROR")]
    Invalid,
    #[default]
    #[serde(other)]
    Pending,
}

/// A Profile, from its metadata alone.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Profile {
    pub bundle: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct ScanSetting {
    roles: Option<Vec<String>>,
}

impl ScanSetting {
    /// The first role that the operator rejects. `@all` has to be the only one.
    pub fn invalid_role(&self) -> Option<&str> {
        let roles = self.roles.as_deref().filter(|roles| *roles != ["@all"])?;
        let is_valid = |role: &str| {
            (1..=39).contains(&role.len()) && role.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        };
        roles.iter().map(String::as_str).find(|role| !is_valid(role))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Wire {
    metadata: Metadata,
    profiles: Option<Vec<Reference>>,
    settings_ref: Option<Reference>,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    creation_timestamp: Option<Timestamp>,
    labels: Labels,
}

#[derive(Default, Deserialize)]
struct Labels {
    #[serde(rename = "compliance.openshift.io/profile-bundle")]
    bundle: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    #[serde(alias = "dataStreamStatus")]
    state: ContentState,
    error_message: String,
    conditions: Vec<ObservedCondition>,
}

impl Wire {
    fn ready(&self) -> Option<&ObservedCondition> {
        self.status.conditions.iter().find(|condition| condition.type_() == "Ready")
    }

    fn since(&self) -> Option<Timestamp> {
        self.ready().and_then(ObservedCondition::last_transition_time).or(self.metadata.creation_timestamp)
    }
}

impl From<Wire> for Binding {
    fn from(wire: Wire) -> Self {
        let ready = wire.ready().cloned().unwrap_or_default();
        Self {
            is_suspended: ready.reason() == "Suspended",
            is_ready: ready.is("Ready", "True"),
            message: ready.message().to_owned(),
            since: wire.since(),
            profiles: wire.profiles.unwrap_or_default(),
            setting: wire.settings_ref.map(|setting| setting.name),
        }
    }
}

impl From<Wire> for Content {
    fn from(wire: Wire) -> Self {
        Self { since: wire.since(), state: wire.status.state, error: wire.status.error_message }
    }
}

impl From<Wire> for Profile {
    fn from(wire: Wire) -> Self {
        Self { bundle: wire.metadata.labels.bundle }
    }
}

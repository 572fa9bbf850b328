//! The fields that all kinds share.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, de::IgnoredAny};

/// A field that matters only by being present. Its value is skipped without being stored.
pub type Present = Option<IgnoredAny>;

/// Reads `null` as a field that was left out, as Kubernetes does. Go writes `null` for some empty lists.
pub fn or_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// When an object was created and deleted, from its `metadata`.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Lifetime {
    #[serde(rename = "creationTimestamp")]
    pub created: Option<Timestamp>,
    #[serde(rename = "deletionTimestamp")]
    pub deleted: Option<Timestamp>,
    pub finalizers: Vec<String>,
}

/// A status condition that another controller wrote. Any of its fields may be missing or null.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObservedCondition {
    #[serde(rename = "type")]
    type_: Option<String>,
    status: Option<String>,
    reason: Option<String>,
    message: Option<String>,
    last_transition_time: Option<String>,
    observed_generation: Option<serde_json::Value>,
}

impl ObservedCondition {
    /// Whether this is the condition `type_` with `status`, as in `is("Ready", "False")`.
    pub fn is(&self, type_: &str, status: &str) -> bool {
        self.type_() == type_ && self.status.as_deref() == Some(status)
    }

    pub fn type_(&self) -> &str {
        self.type_.as_deref().unwrap_or_default()
    }

    pub fn status(&self) -> &str {
        self.status.as_deref().unwrap_or_default()
    }

    pub fn reason(&self) -> &str {
        self.reason.as_deref().unwrap_or_default()
    }

    pub fn message(&self) -> &str {
        self.message.as_deref().unwrap_or_default()
    }

    pub fn observed_generation(&self) -> Option<i64> {
        self.observed_generation.as_ref()?.as_i64()
    }

    /// `None` if the field is missing or is not a timestamp.
    pub fn last_transition_time(&self) -> Option<Timestamp> {
        self.last_transition_time.as_deref()?.parse().ok()
    }
}

/// `metadata.managedFields`, without the lists of fields.
#[derive(Debug, Default, Deserialize)]
pub struct ManagedFields(Vec<ManagedFieldsEntry>);

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct ManagedFieldsEntry {
    manager: String,
    subresource: String,
    time: Option<Timestamp>,
}

impl ManagedFields {
    /// When the status was last changed, by the API server's clock.
    pub fn last_status_update(&self) -> Option<Timestamp> {
        self.0.iter().filter(|entry| entry.subresource == "status").filter_map(|entry| entry.time).max()
    }

    /// When the object itself was last changed.
    pub fn last_edit(&self) -> Option<Timestamp> {
        self.0.iter().filter(|entry| entry.subresource.is_empty()).filter_map(|entry| entry.time).max()
    }

    /// The field managers that wrote the object itself. One that wrote only its status does not manage it.
    pub fn managers(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|entry| entry.subresource.is_empty()).map(|entry| &*entry.manager)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_with_odd_fields_still_parses() {
        let json = r#"{"type": "Ready", "status": "False", "reason": null, "lastTransitionTime": "yesterday"}"#;
        let condition: ObservedCondition = serde_json::from_str(json).unwrap();
        assert!(condition.is("Ready", "False") && !condition.is("Ready", "True"));
        assert_eq!((condition.reason(), condition.message(), condition.last_transition_time()), ("", "", None));
    }
}

//! What the controller reports on a set.

use outrigger_common::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the controller last saw. The counts are 0 while the set is invalid or suspended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The metadata.generation that this status describes.
    pub observed_generation: i64,
    /// Ready is True when every selected namespace has every policy as declared, and nothing is left to delete.
    pub conditions: Vec<Condition>,
    /// How many namespaces the set selects.
    pub selected_namespaces: u32,
    /// How many NetworkPolicies the set should have, across all of those namespaces.
    pub desired_policies: u32,
    /// How many of those NetworkPolicies exist and match the set.
    pub ready_policies: u32,
    /// How many NetworkPolicies could not be created, restored or deleted.
    pub failed_policies: u32,
    /// How many NetworkPolicies of the set remain in namespaces that the set's namespaceSelector, or the policy's own,
    /// no longer selects. They still apply to traffic.
    #[schemars(with = "u32")]
    pub leftover_policies: Option<u32>,
    /// The first 20 NetworkPolicies that failed, sorted by namespace and name.
    pub failures: Vec<Failure>,
    /// How many namespaces lack a label that a policy refers to. The peers that need it are left out there.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub namespaces_missing_labels: u32,
    /// The first 20 of those namespaces, by name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_labels: Vec<MissingLabels>,
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
fn is_zero(count: &u32) -> bool {
    *count == 0
}

impl Status {
    /// The CRD gives this field a default, so it is absent only if the API server prunes fields that we write.
    pub fn is_pruned(&self) -> bool {
        self.leftover_policies.is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MissingLabels {
    /// The namespace's name.
    pub namespace: String,
    /// The keys of the labels that it lacks.
    pub labels: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    /// The NetworkPolicy's namespace.
    pub namespace: String,
    /// The NetworkPolicy's name.
    pub name: String,
    /// Conflict, WriteFailed, WriteHeld, PruneHeld, NothingSelected or Unreadable.
    pub reason: String,
    /// A human-readable description of the failure.
    pub message: String,
}

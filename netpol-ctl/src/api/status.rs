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
    /// How many NetworkPolicies the set calls for, in all of them.
    pub desired_policies: u32,
    /// How many of those are as declared.
    pub ready_policies: u32,
    /// How many NetworkPolicies could not be created, restored or deleted.
    pub failed_policies: u32,
    /// How many NetworkPolicies the set has left in namespaces that it no longer selects. They still apply to traffic.
    #[schemars(with = "u32")]
    pub leftover_policies: Option<u32>,
    /// The first 20 that failed, by namespace and name.
    pub failures: Vec<Failure>,
}

impl Status {
    /// Whether writing `self` would change what is stored. The CRD of version 0.1.0 drops
    /// `leftoverPolicies`, and later ones default it.
    pub fn differs_from(&self, stored: &Self) -> bool {
        *stored != Self { leftover_policies: stored.leftover_policies.and(self.leftover_policies), ..self.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    /// The NetworkPolicy's namespace.
    pub namespace: String,
    /// The NetworkPolicy's name.
    pub name: String,
    /// Conflict, WriteFailed, PruneHeld, NothingSelected or Unreadable.
    pub reason: String,
    /// The cause, for a person.
    pub message: String,
}

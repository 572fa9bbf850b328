//! A guard's status. `operators` and `putBack` are also what a restart remembers.

use outrigger_common::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::workload::Workload;

/// What the guard has seen, and what it is doing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Unarmed, Guarding, Waiting, Releasing, Released or Blocked.
    pub phase: Option<Phase>,
    /// The metadata.generation that the status describes.
    pub observed_generation: Option<i64>,
    /// How many objects have a finalizer that the guard lists.
    pub objects: Option<u32>,
    /// How many of those objects are terminating.
    pub terminating: Option<u32>,
    /// How many of those objects have finalizers that are due to be removed.
    pub pending: Option<u32>,
    /// Each listed operator, and whether it has been seen to exist.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operators: Vec<Sighting>,
    /// Set if a listed finalizer was added to an object after the operator was gone.
    pub put_back: Option<PutBack>,
    /// The latest removals of finalizers, up to 20, with the latest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removals: Vec<Removal>,
    /// The conditions Armed and Ready.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
}

impl Status {
    /// What stopped the guard, unless it has been edited since.
    pub fn put_back_at(&self, generation: i64) -> Option<PutBack> {
        self.put_back.clone().filter(|put_back| put_back.generation == generation)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Phase {
    Unarmed,
    Guarding,
    Waiting,
    Releasing,
    Released,
    Blocked,
}

impl Phase {
    pub const ALL: [Self; 6] =
        [Self::Unarmed, Self::Guarding, Self::Waiting, Self::Releasing, Self::Released, Self::Blocked];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unarmed => "Unarmed",
            Self::Guarding => "Guarding",
            Self::Waiting => "Waiting",
            Self::Releasing => "Releasing",
            Self::Released => "Released",
            Self::Blocked => "Blocked",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sighting {
    /// The entry of spec.operators.
    pub workload: Workload,
    /// Whether it has existed since spec.operators last changed.
    pub seen: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PutBack {
    /// The object that got the finalizer.
    pub object: String,
    /// The guard's metadata.generation at the time. No finalizer is removed until that changes.
    pub generation: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Removal {
    /// When the finalizers were removed.
    pub time: String,
    /// The object's resource and API group, such as scaledobjects.keda.sh.
    pub resource: String,
    /// The object's namespace, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The object's name.
    pub name: String,
    /// The finalizers that were removed.
    pub finalizers: Vec<String>,
}

//! An operator's Deployment or StatefulSet.

use std::{fmt, sync::Arc};

use outrigger_common::{Name, Resource, Source, kinds};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const PODS: Resource = kinds::PODS.metadata_only();

/// A Deployment or a StatefulSet.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-preserve-unknown-fields" = true))]
pub struct Workload {
    /// Deployment or StatefulSet.
    pub kind: Kind,
    /// The workload's namespace.
    pub namespace: Arc<str>,
    /// The workload's name.
    pub name: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum Kind {
    Deployment,
    StatefulSet,
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Deployment, Self::StatefulSet];

    pub fn resource(self) -> Resource {
        match self {
            Self::Deployment => kinds::DEPLOYMENTS.metadata_only(),
            Self::StatefulSet => kinds::STATEFUL_SETS.metadata_only(),
        }
    }
}

impl Workload {
    pub fn new(kind: Kind, name: &Name) -> Self {
        Self { kind, namespace: name.namespace.clone().unwrap_or_default(), name: name.name.clone() }
    }

    pub fn key(&self) -> Name {
        Name::namespaced(self.namespace.clone(), self.name.clone())
    }

    pub fn source(&self) -> Source {
        Source::one(self.kind.resource(), self.key())
    }

    /// The workloads of its kind and name, in every namespace.
    pub fn in_any_namespace(&self) -> Source {
        Source::named(self.kind.resource(), self.name.clone())
    }

    pub fn has_kind_and_name_of(&self, other: &Self) -> bool {
        self.kind == other.kind && self.name == other.name
    }

    /// Every pod in its namespace: the selector goes with the workload.
    pub fn pods(&self) -> Source {
        Source::in_namespace(PODS, self.namespace.clone())
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind.resource().kind, self.namespace, self.name)
    }
}

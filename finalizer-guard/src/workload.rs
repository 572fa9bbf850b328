//! An operator's Deployment or StatefulSet, and how to tell its pods once it is gone.

use std::{fmt, sync::Arc};

use outrigger_common::{Name, Resource, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const PODS: Resource = Resource::new("", "v1", "Pod", "pods").metadata_only();

/// A Deployment or a StatefulSet.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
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
            Self::Deployment => Resource::new("apps", "v1", "Deployment", "deployments").metadata_only(),
            Self::StatefulSet => Resource::new("apps", "v1", "StatefulSet", "statefulsets").metadata_only(),
        }
    }
}

impl Workload {
    pub fn new(kind: Kind, name: &Name) -> Self {
        Self { kind, namespace: name.namespace.clone().unwrap_or_default(), name: name.name.clone() }
    }

    pub fn source(&self) -> Source {
        Source::one(self.kind.resource(), Name::namespaced(self.namespace.clone(), self.name.clone()))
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

#[derive(Deserialize)]
pub struct Pod {
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    generate_name: String,
    labels: Labels,
}

#[derive(Default, Deserialize)]
struct Labels {
    #[serde(rename = "pod-template-hash")]
    template_hash: Option<String>,
    #[serde(rename = "statefulset.kubernetes.io/pod-name")]
    stateful_name: Option<String>,
}

/// The workload that made a pod.
#[derive(Debug, PartialEq, Eq)]
pub struct PodOwner {
    pub kind: Kind,
    pub name: Box<str>,
}

impl Pod {
    /// Goes by `generateName`, which unlike an owner reference survives `--cascade=orphan`.
    pub fn owner(self) -> Option<PodOwner> {
        let Metadata { generate_name, labels } = self.metadata;
        let parent = generate_name.strip_suffix('-')?;
        let (kind, name) = match labels.stateful_name {
            Some(_) => (Kind::StatefulSet, parent),
            None => (Kind::Deployment, parent.strip_suffix(&labels.template_hash?)?.strip_suffix('-')?),
        };
        Some(PodOwner { kind, name: name.into() })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_pod_belongs_to_exactly_the_workload_that_made_it() {
        let cases = [
            ("keda-5d9c-", json!({"pod-template-hash": "5d9c"}), Some((Kind::Deployment, "keda"))),
            ("keda-metrics-5d9c-", json!({"pod-template-hash": "5d9c"}), Some((Kind::Deployment, "keda-metrics"))),
            ("argo-", json!({"statefulset.kubernetes.io/pod-name": "argo-0"}), Some((Kind::StatefulSet, "argo"))),
            ("keda-", json!({"job-name": "keda"}), None),
            ("", json!({"pod-template-hash": "5d9c"}), None),
        ];
        for (prefix, labels, owner) in cases {
            let pod: Pod =
                serde_json::from_value(json!({"metadata": {"generateName": prefix, "labels": labels}})).unwrap();
            assert_eq!(pod.owner(), owner.map(|(kind, name)| PodOwner { kind, name: name.into() }), "{prefix}");
        }
    }
}

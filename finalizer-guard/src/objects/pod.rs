//! Which workload a pod belongs to, even after that workload is gone.

use serde::Deserialize;

use crate::api::Kind;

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

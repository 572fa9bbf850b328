//! The labels that Kubernetes adds to the pods that it creates from a template.

use std::collections::BTreeMap;

use super::objects::{Shape, Template};

/// A placeholder for a hash or a generated name. It is not a valid label value, so a selector can match only its key.
const UNKNOWN: &str = "<unknown>";

const MOST_INDEXES: usize = 1000;

/// The labels and ports that a controller's pods will have, each with the pod's hostname if the pods are numbered.
pub fn shapes(kind: &str, name: &str, template: &Template) -> BTreeMap<Shape, Vec<String>> {
    let job_name = if kind == "Job" { name } else { UNKNOWN };
    let shared: &[_] = match kind {
        "Deployment" => &[("pod-template-hash", UNKNOWN)],
        "StatefulSet" => &[("controller-revision-hash", UNKNOWN)],
        "DaemonSet" => &[("controller-revision-hash", UNKNOWN), ("pod-template-generation", UNKNOWN)],
        "Job" | "CronJob" if !template.has_manual_selector => &[
            ("batch.kubernetes.io/job-name", job_name),
            ("job-name", job_name),
            ("batch.kubernetes.io/controller-uid", UNKNOWN),
            ("controller-uid", UNKNOWN),
        ],
        _ => &[],
    };
    let shape = with_labels(&template.shape, shared);
    if kind != "StatefulSet" && !template.is_indexed_job {
        return BTreeMap::from([(shape, Vec::new())]);
    }
    let pods = template.indexes.clone().take(MOST_INDEXES).map(|index| {
        let (pod, index) = (format!("{name}-{index}"), index.to_string());
        let own: &[(&str, &str)] = if template.is_indexed_job {
            &[("batch.kubernetes.io/job-completion-index", index.as_str())]
        } else {
            &[("statefulset.kubernetes.io/pod-name", pod.as_str()), ("apps.kubernetes.io/pod-index", index.as_str())]
        };
        (with_labels(&shape, own), vec![pod.clone()])
    });
    pods.collect()
}

/// The template of a Job that is in the cluster has the real values already, and they stay.
fn with_labels(shape: &Shape, labels: &[(&str, &str)]) -> Shape {
    let mut shape = shape.clone();
    for (key, value) in labels {
        shape.labels.entry((*key).to_owned()).or_insert_with(|| (*value).to_owned());
    }
    shape
}

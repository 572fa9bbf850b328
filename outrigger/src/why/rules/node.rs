//! Why a node is not Ready, or can't be drained.

use outrigger_common::{
    Diagnosis, Source,
    kinds::PODS,
    text::{counted, valid_name},
};
use serde::Deserialize;

use super::{
    any_kind, budget, fine,
    pod::{self, Pod},
    reason,
};
use crate::{
    deletion::{self, undecided::unknown},
    lookup::Lookup,
    reader::{Object, WithConditions},
};

#[derive(Deserialize)]
pub struct Node {
    #[serde(default)]
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    unschedulable: bool,
}

pub async fn explain(lookup: &Lookup<'_>, node: &Object<Node>) -> Diagnosis {
    let id = &node.id;
    let Some(whole) = lookup.whole::<WithConditions>(id).await else { return unknown(id, "could not be read") };
    if let Some(not_ready) = deletion::pod::not_ready(lookup, &whole) {
        return not_ready;
    }
    if !node.fields.spec.unschedulable {
        return any_kind::trouble(lookup, id).await.unwrap_or_else(|| fine(id, "is Ready, and is not cordoned"));
    }
    let source = Source::all(PODS).with_fields(format!("spec.nodeName={}", valid_name(id.name())));
    let listing = lookup.listing::<Pod>(source).await;
    // A drain leaves the pods of DaemonSets, and static pods, whose owner is the node.
    let stays =
        |pod: &Object<Pod>| pod.metadata.owner_references.iter().any(|it| ["DaemonSet", "Node"].contains(&&*it.kind));
    let left = listing.objects.iter().filter(|pod| !stays(pod) && !pod.fields.has_ended());
    let (terminating, running): (Vec<_>, Vec<_>) = left.cloned().partition(|pod| pod.id.is_terminating());
    let mut causes = pod::causes(lookup, &terminating).await;
    let mut is_complete = listing.error.is_none();
    for pod in &running {
        match budget::against_eviction(lookup, pod).await {
            Some(budgets) if budgets.is_empty() => {}
            Some(budgets) => causes.push(Diagnosis::waiting(&pod.id, "can't be evicted").because(budgets)),
            None => is_complete = false,
        }
    }
    let state =
        format!("is cordoned, with {} left to drain", counted(terminating.len() + running.len(), "pod", "pods"));
    if !causes.is_empty() {
        Diagnosis::new(id, reason::DRAIN_BLOCKED, state).because(causes)
    } else if is_complete {
        let drained = fine(id, state).evidence(["It is Ready, and no PodDisruptionBudget refuses an eviction."]);
        any_kind::trouble(lookup, id).await.unwrap_or(drained)
    } else {
        unknown(id, "is cordoned, and its pods or their budgets could not be listed")
    }
}

//! A pod that its kubelet has not confirmed as stopped.

use outrigger_common::{Name, ObjectRef, Resource, duration};
use serde::Deserialize;

use super::{Cause, Investigation};
use crate::{
    fix::Fix,
    reader::{Object, WithConditions, or_default},
    tree::Blocker,
};

pub const PODS: Resource = Resource::new("", "v1", "Pod", "pods");
const NODES: Resource = Resource::new("", "v1", "Node", "nodes");

#[derive(Deserialize)]
pub struct Pod {
    #[serde(default)]
    pub spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub node_name: Option<String>,
    #[serde(deserialize_with = "or_default")]
    volumes: Vec<Volume>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Volume {
    name: String,
    persistent_volume_claim: Option<Claim>,
    ephemeral: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Claim {
    claim_name: String,
}

/// Kubernetes protects a claim only from a pod that has a node, even one that has finished.
pub fn uses(pod: &Object<Pod>, claim: &str) -> bool {
    let names = |volume: &Volume| match &volume.persistent_volume_claim {
        Some(named) => named.claim_name == claim,
        None => volume.ephemeral.is_some() && format!("{}-{}", pod.id.name(), volume.name) == claim,
    };
    pod.fields.spec.node_name.is_some() && pod.fields.spec.volumes.iter().any(names)
}

impl Investigation<'_> {
    /// `None` if only finalizers hold the pod. The kubelet sets the grace period to 0 once the pod has stopped.
    pub(super) async fn pod(&self, object: &Object) -> Option<Blocker> {
        let (id, metadata) = (&object.id, &object.metadata);
        if metadata.deletion_grace_period_seconds.unwrap_or_default() == 0 && !metadata.finalizers.is_empty() {
            return None;
        }
        let left = duration::between(self.reader.now, metadata.deletion_timestamp?);
        if !left.is_zero() && self.reader.may_be_later() {
            let message = "may be past its grace period, but its age is unknown";
            return Some(Cause::AgeUnknown.of(id, message).fix(Fix::pass_as_of()));
        }
        if !left.is_zero() {
            let message = format!("has {} of its grace period left", duration::human(left));
            return Some(Cause::InGracePeriod.of(id, message).fix(Fix::advice("Wait for the pod to stop.")));
        }
        let node = self.whole::<Pod>(id).await.and_then(|pod| pod.fields.spec.node_name.clone());
        let cause = match node {
            Some(node) => self.node(id, &node).await,
            None => self.unknown(id, "is on a node that could not be read"),
        };
        Some(Cause::GracePeriodOver.of(id, "is past its grace period").blocked_by([cause]))
    }

    async fn node(&self, pod: &ObjectRef, name: &str) -> Blocker {
        let id = ObjectRef::unborn(NODES, Name::cluster(name));
        let node = match self.noted(self.reader.get::<WithConditions>(&NODES, id.key().clone()).await) {
            Some(Some(node)) => node,
            Some(None) => {
                let advice = "kube-controller-manager deletes the pods of a missing node within minutes. If it does not, read its log.";
                return Cause::NodeMissing.of(&id, "does not exist").fix(Fix::advice(advice));
            }
            None => return self.unknown(&id, "could not be read"),
        };
        let ready = node.fields.status.find("Ready");
        if ready.is_some_and(|condition| condition.is("Ready", "True")) {
            let advice =
                "Look for FailedKillPod Events, and fix the container runtime, the CNI or the CSI driver on that node:";
            let fix = self.reader.commands(pod).kubectl(advice, "describe", &[]);
            return Cause::PodNotStopping.of(&id, "is Ready, but its kubelet has not stopped the pod").fix(fix);
        }
        let message = match ready.and_then(outrigger_common::ObservedCondition::last_transition_time) {
            Some(time) => format!("has not been Ready for {}", self.reader.since(time)),
            None => "is not Ready".to_owned(),
        };
        let taint = ["kubectl", "taint", "node", name, "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute"];
        let fix = self.reader.commands(&id).run(&format!("Make sure that {name} is powered off, then:"), &taint);
        let evidence = ready.map(outrigger_common::ObservedCondition::message).filter(|message| !message.is_empty());
        Cause::NodeNotReady.of(&id, message).evidence(evidence).fix(fix)
    }
}

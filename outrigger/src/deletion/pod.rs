//! A pod that its kubelet has not confirmed as stopped.

use outrigger_common::{
    Command, Diagnosis, Fix, Name, ObjectRef, duration,
    kinds::{NODES, ObservedCondition, or_default, workload},
    text::valid_name,
};
use serde::Deserialize;

use super::{reason, undecided::unknown};
use crate::lookup::Lookup;
use crate::reader::{Conditions, Object};

#[derive(Deserialize)]
pub struct Pod {
    #[serde(default)]
    pub spec: Spec,
    #[serde(default, deserialize_with = "or_default")]
    pub status: workload::Status,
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

const OUT_OF_SERVICE: &str = "node.kubernetes.io/out-of-service";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub spec: NodeSpec,
    #[serde(deserialize_with = "or_default")]
    pub status: NodeStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeStatus {
    #[serde(flatten)]
    pub conditions: Conditions,
    node_info: NodeInfo,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeInfo {
    kubelet_version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NodeSpec {
    pub unschedulable: bool,
    taints: Vec<Taint>,
}

#[derive(Deserialize)]
struct Taint {
    key: String,
}

/// Kubernetes protects a claim only from a pod that has a node, even one that has finished.
pub fn claims(pod: &Object<Pod>) -> Vec<String> {
    let Spec { node_name, volumes } = &pod.fields.spec;
    let claims =
        volumes.iter().filter(|_| node_name.is_some()).filter_map(|volume| match &volume.persistent_volume_claim {
            Some(named) => Some(named.claim_name.clone()),
            None => volume.ephemeral.map(|_| format!("{}-{}", pod.id.name(), volume.name)),
        });
    claims.collect()
}

/// `None` if only finalizers hold the pod. The kubelet sets the grace period to 0 once the pod has stopped.
pub async fn explain(lookup: &Lookup<'_>, object: &Object) -> Option<Diagnosis> {
    let (id, metadata) = (&object.id, &object.metadata);
    if metadata.deletion_grace_period_seconds.unwrap_or_default() == 0 && !metadata.finalizers.is_empty() {
        return None;
    }
    let left = duration::between(lookup.reader.now, metadata.deletion_timestamp?);
    if !left.is_zero() && lookup.reader.may_be_later() {
        let message = "may be past its grace period, but its age is unknown";
        return Some(Diagnosis::new(id, reason::AGE_UNKNOWN, message).fix(reason::AGE_UNKNOWN.fix()));
    }
    if !left.is_zero() {
        let message = format!("has {} of its grace period left", duration::human(left));
        return Some(Diagnosis::new(id, reason::IN_GRACE_PERIOD, message).fix(reason::IN_GRACE_PERIOD.fix()));
    }
    let node = lookup.whole::<Pod>(id).await.and_then(|pod| pod.fields.spec.node_name.clone());
    let cause = match node {
        Some(name) => self::node(lookup, id, &name).await,
        None => unknown(id, "is on a node that could not be read"),
    };
    Some(Diagnosis::new(id, reason::GRACE_PERIOD_OVER, "is past its grace period").because([cause]))
}

async fn node(lookup: &Lookup<'_>, pod: &ObjectRef, name: &str) -> Diagnosis {
    let id = ObjectRef::named(NODES, Name::cluster(name));
    let node = match lookup.get::<Node>(&NODES, id.key().clone()).await {
        Some(Some(node)) => node,
        Some(None) => {
            return Diagnosis::new(&id, reason::NODE_MISSING, "does not exist").fix(reason::NODE_MISSING.fix());
        }
        None => return unknown(&id, "could not be read"),
    };
    not_ready(lookup, &node).unwrap_or_else(|| {
        let fix = reason::POD_NOT_STOPPING.fix().inspect(Command::on("describe", pod));
        Diagnosis::new(&node.id, reason::POD_NOT_STOPPING, "is Ready, but its kubelet has not stopped the pod").fix(fix)
    })
}

/// `None` if the node is Ready.
pub fn not_ready(lookup: &Lookup<'_>, node: &Object<Node>) -> Option<Diagnosis> {
    let (name, ready) = (valid_name(node.id.name()), node.fields.status.conditions.find("Ready"));
    let fix = match ready.map(ObservedCondition::status) {
        Some("True") => return None,
        Some("False") => Fix::new("Fix what the node's kubelet reports:").inspect(Command::on("describe", &node.id)),
        _ if untaint(node).is_some() => {
            Fix::new(format!("It already has the taint {OUT_OF_SERVICE}. Repair it, and then remove that."))
        }
        _ => Fix::new(format!("If you can't bring {name} back, make sure that it is powered off, and then taint it:"))
            .run(taint(name, "=nodeshutdown:NoExecute"))
            .note("Once the node is repaired, remove the taint, or it will run no pods:")
            .run(taint(name, "-")),
    };
    // No API says which feature gates the controller manager has. It is at least as new as the kubelet.
    let may_be_alpha = ready.map(ObservedCondition::status) != Some("False")
        && node.fields.status.node_info.kubelet_version.starts_with("v1.25.");
    let alpha = "Kubernetes 1.25 ignores that taint without the feature gate NodeOutOfServiceVolumeDetach. If the pods \
                 stay, delete the Node once it is powered off.";
    let fix = if may_be_alpha { fix.caution(alpha) } else { fix };
    let state = match ready.and_then(ObservedCondition::last_transition_time) {
        Some(time) => format!("has not been Ready for {}", lookup.reader.since(time)),
        None => "is not Ready".to_owned(),
    };
    let evidence = ready.map(ObservedCondition::message).filter(|message| !message.is_empty());
    let since = ready.and_then(ObservedCondition::last_transition_time);
    Some(Diagnosis::new(&node.id, reason::NODE_NOT_READY, state).since(since).evidence(evidence).fix(fix))
}

/// The command that removes the out-of-service taint, if the node has it.
pub fn untaint(node: &Object<Node>) -> Option<Command> {
    node.fields.spec.taints.iter().any(|it| it.key == OUT_OF_SERVICE).then(|| taint(valid_name(node.id.name()), "-"))
}

fn taint(node: &str, ending: &str) -> Command {
    Command::kubectl(&["taint", "node", node, &format!("{OUT_OF_SERVICE}{ending}")])
}

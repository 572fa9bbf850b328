//! Why a node is not Ready, or can't be drained.

use std::rc::Rc;

use outrigger_common::{
    Diagnosis, ObjectRef, Source,
    kinds::PODS,
    text::{counted, enumerated, valid_name},
};

use super::{
    any_kind, budget, fine,
    pod::{self, Pod},
    reason,
};
use crate::{
    deletion::{self, pod::Node, undecided::unknown},
    label::full_label,
    lookup::Lookup,
    reader::Object,
    reason::deletion::{CONTROLLER_RUNNING, CONTROLLER_UNKNOWN},
};

const MOST_NAMED: usize = 6;

struct Drain {
    pods: usize,
    blockers: Vec<Diagnosis>,
    /// Whether every pod and budget was read.
    is_known: bool,
    unmanaged: Option<String>,
}

pub async fn explain(lookup: &Lookup<'_>, node: &Object<Node>) -> Diagnosis {
    let id = &node.id;
    if let Some(not_ready) = deletion::pod::not_ready(lookup, node) {
        return not_ready;
    }
    if let Some(untaint) = deletion::pod::untaint(node) {
        let state = "is Ready, but is still tainted as out of service, so it runs no pods";
        return Diagnosis::new(id, reason::OUT_OF_SERVICE, state).fix(reason::OUT_OF_SERVICE.fix().run(untaint));
    }
    let ready = if node.fields.spec.unschedulable {
        let Drain { pods, blockers, is_known, unmanaged } = drain(lookup, id).await;
        let state = format!("is cordoned, with {} left to drain", counted(pods, "pod", "pods"));
        match (blockers.is_empty(), is_known) {
            (false, _) => return Diagnosis::new(id, reason::DRAIN_BLOCKED, state).because(blockers),
            (true, false) => return unknown(id, "is cordoned, and its pods or their budgets could not be listed"),
            (true, true) => fine(id, state)
                .evidence(["It is Ready, and no PodDisruptionBudget refuses an eviction."])
                .evidence(unmanaged),
        }
    } else {
        fine(id, "is Ready, and is not cordoned")
    };
    // A problem detector can add any condition, and so can a network plugin that works.
    let others =
        node.fields.status.conditions.conditions.iter().filter(|it| it.status() == "True" && it.type_() != "Ready");
    let others = enumerated(others.map(|it| it.type_().to_owned()), MOST_NAMED);
    match any_kind::trouble(lookup, id).await {
        Some(trouble) => trouble,
        None if others.is_empty() => ready,
        None => unknown(id, &format!("{}, but reports {others}, which may or may not be a problem", ready.state)),
    }
}

/// A controller such as Karpenter drains a node before it removes its finalizer.
pub async fn terminating(lookup: &Lookup<'_>, node: &Object) -> Diagnosis {
    let (mut deletion, Drain { blockers, .. }) = (deletion::explain(lookup, node).await, drain(lookup, &node.id).await);
    if !blockers.is_empty() {
        let may_be_draining = |it: &&mut Diagnosis| [CONTROLLER_RUNNING, CONTROLLER_UNKNOWN].contains(&it.reason);
        deletion.causes.iter_mut().filter(may_be_draining).for_each(|cause| cause.fix = None);
        deletion
            .causes
            .insert(0, Diagnosis::new(&node.id, reason::DRAIN_BLOCKED, "can't be drained").because(blockers));
    }
    deletion
}

async fn drain(lookup: &Lookup<'_>, node: &ObjectRef) -> Drain {
    let source = Source::all(PODS).with_fields(format!("spec.nodeName={}", valid_name(node.name())));
    let listing = lookup.listing::<Pod>(source).await;
    // A drain leaves the pods of DaemonSets, and static pods, whose owner is the node.
    let stays = |pod: &Rc<Object<Pod>>| {
        pod.metadata.owner_references.iter().any(|it| ["DaemonSet", "Node"].contains(&&*it.kind))
    };
    let left = listing.objects.iter().filter(|pod| !stays(pod) && !pod.fields.has_ended());
    let (terminating, running): (Vec<_>, Vec<_>) = left.cloned().partition(|pod| pod.id.is_terminating());
    let (budgets, has_every_budget) = budget::against_eviction(lookup, &running).await;
    let blockers = [pod::causes(lookup, &terminating).await, budgets].concat();
    let bare = running.iter().find(|pod| pod.metadata.owner_references.is_empty());
    let unmanaged =
        bare.map(|pod| format!("kubectl drain refuses a pod that has no controller, such as {}.", full_label(&pod.id)));
    Drain {
        unmanaged,
        pods: terminating.len() + running.len(),
        blockers,
        is_known: listing.error.is_none() && has_every_budget,
    }
}

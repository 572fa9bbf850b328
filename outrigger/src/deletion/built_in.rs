//! The finalizers of Kubernetes itself. Each protects something, so the fix is never to remove it.

use outrigger_common::{
    Command, Diagnosis, Fix, Name, ObjectRef, Source,
    kinds::{CLAIMS, PODS, webhook::Operation},
    text::counted,
};
use serde::{Deserialize, de::IgnoredAny};

use super::{
    admission, api, awaited,
    pod::{self, Pod},
    reason,
    undecided::{pending, unknown},
};
use crate::{label::full_label, lookup::Lookup, reader::Object};

/// The finalizers whose cause only Events show, with what each waits for and the advice.
const EXPLAINED: [(&str, &str, &str); 7] = [
    (
        "service.kubernetes.io/load-balancer-cleanup",
        "its load balancer to be deleted",
        "Fix the cloud error in its Events. If it has none, see whether a cloud controller runs:",
    ),
    ("kubernetes.io/pv-controller", "its disk to be deleted", "Fix the error in its VolumeFailedDelete Events:"),
    (
        "external-provisioner.volume.kubernetes.io/finalizer",
        "its CSI driver to delete the disk",
        "Restore the CSI driver and its credentials, and fix the error in the volume's Events:",
    ),
    (
        "batch.kubernetes.io/job-tracking",
        "the Job controller to count it",
        "See whether the pod has finished, and whether admission refuses the Job controller's patch:",
    ),
    ("kubernetes.io/vac-protection", "the volumes that use it to be deleted", "Move those volumes to another class:"),
    (
        "resource.kubernetes.io/delete-protection",
        "the pods that use it to be deleted",
        "Delete the pods in its status.reservedFor:",
    ),
    ("networking.k8s.io/service-cidr-finalizer", "its addresses to be released", "Delete the Services that have them:"),
];

#[derive(Deserialize)]
struct Volume {
    spec: VolumeSpec,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VolumeSpec {
    claim_ref: Option<ClaimReference>,
}

#[derive(Deserialize)]
struct ClaimReference {
    namespace: String,
    name: String,
    uid: Option<String>,
}

/// `None` if the finalizer needs no explanation of its own.
pub async fn explain(lookup: &Lookup<'_>, object: &Object, finalizer: &str) -> Option<Diagnosis> {
    let id = &object.id;
    Some(match finalizer {
        "kubernetes.io/pvc-protection" => claim(lookup, id).await,
        "kubernetes.io/pv-protection" => volume(lookup, id).await,
        "foregroundDeletion" => dependents(lookup, id, true).await,
        "orphan" => dependents(lookup, id, false).await,
        _ => {
            let (_, awaited, advice) = EXPLAINED.iter().find(|(name, ..)| *name == finalizer)?;
            let blocker = Diagnosis::new(id, reason::KUBERNETES_FINALIZER, format!("waits for {awaited}"));
            blocker
                .evidence([format!("It has the finalizer {finalizer}.")])
                .fix(Fix::new(*advice).inspect(Command::on("describe", id)))
        }
    })
}

async fn claim(lookup: &Lookup<'_>, id: &ObjectRef) -> Diagnosis {
    let pods = lookup.reader.list::<Pod>(Source::within(PODS, id.namespace())).await;
    let mut users = Vec::new();
    for pod in pods.objects.iter().filter(|pod| pod::uses(pod, id.name())) {
        users.extend(
            user(lookup, &pod.id, "uses the claim", "Delete the pod, or the workload that would create it again:")
                .await,
        );
    }
    match (users.is_empty(), lookup.noted(pods.error.clone().map_or(Ok(()), Err))) {
        (false, _) => Diagnosis::new(id, reason::CLAIM_IN_USE, "is in use").because(users),
        (true, Some(())) => pending(lookup, id, "the claim protection controller, although no pod uses it").await,
        (true, None) => unknown(id, "may be in use by a pod that could not be listed"),
    }
}

async fn volume(lookup: &Lookup<'_>, id: &ObjectRef) -> Diagnosis {
    let Some(volume) = lookup.whole::<Volume>(id).await else { return unknown(id, "may be bound to a claim") };
    if let Some(ClaimReference { namespace, name, uid }) = &volume.fields.spec.claim_ref {
        match lookup.get::<IgnoredAny>(&CLAIMS, Name::namespaced(&**namespace, &**name)).await {
            Some(Some(claim)) if uid.as_ref().is_none_or(|uid| uid == claim.id.uid()) => {
                let user = self::user(
                    lookup,
                    &claim.id,
                    "is bound to the volume",
                    "If you no longer need its data, delete the claim:",
                )
                .await;
                return Diagnosis::new(id, reason::VOLUME_BOUND, "is bound to a claim").because(user);
            }
            Some(_) => {}
            None => return unknown(id, "may be bound to a claim that could not be read"),
        }
    }
    pending(lookup, id, "the volume protection controller, although no claim is bound to it").await
}

/// The blockers of an object that has to be deleted first.
async fn user(lookup: &Lookup<'_>, id: &ObjectRef, message: &str, advice: &str) -> Vec<Diagnosis> {
    match lookup.whole(id).await {
        Some(object) if object.id.is_terminating() => awaited(lookup, &object).await,
        _ => {
            vec![Diagnosis::new(id, reason::NOT_DELETED, message).fix(Fix::new(advice).run(Command::on("delete", id)))]
        }
    }
}

/// In the foreground, the garbage collector deletes the dependents. Otherwise it removes their references.
async fn dependents(lookup: &Lookup<'_>, id: &ObjectRef, is_foreground: bool) -> Diagnosis {
    let inventory = lookup.inventory(id.namespace()).await;
    let dependents = inventory.dependents_of(id).iter().filter(|object| {
        let mut owners = object.metadata.owner_references.iter();
        owners.any(|owner| owner.uid == id.uid() && (!is_foreground || owner.block_owner_deletion == Some(true)))
    });
    let dependents: Vec<_> = dependents.collect();
    let mut blockers = Vec::new();
    for dependent in &dependents {
        if is_foreground && dependent.id.is_terminating() {
            blockers.extend(awaited(lookup, dependent).await);
            continue;
        }
        let operation = if is_foreground { Operation::Delete } else { Operation::Update };
        let webhooks = admission::webhooks(lookup, dependent, operation).await;
        blockers.push(if webhooks.is_empty() {
            pending(lookup, &dependent.id, "the garbage collector").await
        } else {
            Diagnosis::new(&dependent.id, reason::NOT_DELETED, format!("still refers to {}", full_label(id)))
                .because(webhooks)
        });
    }
    if !dependents.is_empty() {
        let count = counted(dependents.len(), "dependent", "dependents");
        let message = format!("waits for {count} to be {}", if is_foreground { "deleted" } else { "orphaned" });
        return Diagnosis::new(id, reason::DEPENDENTS_REMAIN, message).because(blockers);
    }
    for (resource, error) in &inventory.failed {
        blockers.push(api::failed_list(lookup, id, resource, error).await);
    }
    if inventory.gaps.is_empty() && inventory.skipped.is_empty() {
        pending(lookup, id, "the garbage collector, although it has no dependents").await.because(blockers)
    } else {
        unknown(id, "may wait for dependents that could not be listed").because(blockers)
    }
}

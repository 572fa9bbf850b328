//! The finalizers of Kubernetes itself. Each protects something, so the fix is never to remove it.

use outrigger_common::{Name, ObjectRef, Resource, text::counted};
use serde::{Deserialize, de::IgnoredAny};

use super::{
    Cause, Investigation,
    admission::Operation,
    pod::{self, PODS, Pod},
};
use crate::{
    reader::{Object, within},
    tree::{Blocker, full_label},
};

const CLAIMS: Resource = Resource::new("", "v1", "PersistentVolumeClaim", "persistentvolumeclaims");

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

impl Investigation<'_> {
    /// `None` if the finalizer needs no explanation of its own.
    pub(super) async fn built_in(&self, object: &Object, finalizer: &str) -> Option<Blocker> {
        let id = &object.id;
        Some(match finalizer {
            "kubernetes.io/pvc-protection" => self.claim(id).await,
            "kubernetes.io/pv-protection" => self.volume(id).await,
            "foregroundDeletion" => self.dependents(id, true).await,
            "orphan" => self.dependents(id, false).await,
            _ => {
                let (_, awaited, advice) = EXPLAINED.iter().find(|(name, ..)| *name == finalizer)?;
                let blocker = Cause::KubernetesFinalizer.of(id, format!("waits for {awaited}"));
                blocker.evidence([format!("It has the finalizer {finalizer}.")]).fix(self.reader.commands(id).kubectl(
                    advice,
                    "describe",
                    &[],
                ))
            }
        })
    }

    async fn claim(&self, id: &ObjectRef) -> Blocker {
        let pods = self.reader.list::<Pod>(within(PODS, id.namespace())).await;
        let mut users = Vec::new();
        for pod in pods.objects.iter().filter(|pod| pod::uses(pod, id.name())) {
            users.extend(
                self.user(&pod.id, "uses the claim", "Delete the pod, or the workload that would create it again:")
                    .await,
            );
        }
        match (users.is_empty(), self.noted(pods.error.clone().map_or(Ok(()), Err))) {
            (false, _) => Cause::ClaimInUse.of(id, "is in use").blocked_by(users),
            (true, Some(())) => self.pending(id, "the claim protection controller, although no pod uses it").await,
            (true, None) => self.unknown(id, "may be in use by a pod that could not be listed"),
        }
    }

    async fn volume(&self, id: &ObjectRef) -> Blocker {
        let Some(volume) = self.whole::<Volume>(id).await else { return self.unknown(id, "may be bound to a claim") };
        if let Some(ClaimReference { namespace, name, uid }) = &volume.fields.spec.claim_ref {
            match self.noted(self.reader.get::<IgnoredAny>(&CLAIMS, Name::namespaced(&**namespace, &**name)).await) {
                Some(Some(claim)) if uid.as_ref().is_none_or(|uid| uid == claim.id.uid()) => {
                    let user = self
                        .user(&claim.id, "is bound to the volume", "If you no longer need its data, delete the claim:")
                        .await;
                    return Cause::VolumeBound.of(id, "is bound to a claim").blocked_by(user);
                }
                Some(_) => {}
                None => return self.unknown(id, "may be bound to a claim that could not be read"),
            }
        }
        self.pending(id, "the volume protection controller, although no claim is bound to it").await
    }

    /// The blockers of an object that has to be deleted first.
    async fn user(&self, id: &ObjectRef, message: &str, advice: &str) -> Vec<Blocker> {
        match self.whole(id).await {
            Some(object) if object.id.is_terminating() => self.awaited(&object).await,
            _ => vec![Cause::NotDeleted.of(id, message).fix(self.reader.commands(id).kubectl(advice, "delete", &[]))],
        }
    }

    /// In the foreground, the garbage collector deletes the dependents. Otherwise it removes their references.
    async fn dependents(&self, id: &ObjectRef, is_foreground: bool) -> Blocker {
        let inventory = self.inventory(id.namespace()).await;
        let dependents = inventory.objects.iter().filter(|object| {
            let mut owners = object.metadata.owner_references.iter();
            owners.any(|owner| owner.uid == id.uid() && (!is_foreground || owner.block_owner_deletion == Some(true)))
        });
        let dependents: Vec<_> = dependents.collect();
        let mut blockers = Vec::new();
        for dependent in &dependents {
            if is_foreground && dependent.id.is_terminating() {
                blockers.extend(self.awaited(dependent).await);
                continue;
            }
            let operation = if is_foreground { Operation::Delete } else { Operation::Update };
            let webhooks = self.webhooks(dependent, operation).await;
            blockers.push(if webhooks.is_empty() {
                self.pending(&dependent.id, "the garbage collector").await
            } else {
                Cause::NotDeleted.of(&dependent.id, format!("still refers to {}", full_label(id))).blocked_by(webhooks)
            });
        }
        if !dependents.is_empty() {
            let count = counted(dependents.len(), "dependent", "dependents");
            let message = format!("waits for {count} to be {}", if is_foreground { "deleted" } else { "orphaned" });
            return Cause::DependentsRemain.of(id, message).blocked_by(blockers);
        }
        for (resource, error) in &inventory.failed {
            blockers.push(self.failed_list(id, resource, error).await);
        }
        if inventory.gaps.is_empty() && inventory.skipped.is_empty() {
            self.pending(id, "the garbage collector, although it has no dependents").await.blocked_by(blockers)
        } else {
            self.unknown(id, "may wait for dependents that could not be listed").blocked_by(blockers)
        }
    }
}

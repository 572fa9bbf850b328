//! The finalizers of Kubernetes itself. Each protects something, so the fix is never to remove it.

use outrigger_common::{Command, Diagnosis, Fix, kinds::JOB_TRACKING};

use super::{dependents, load_balancer, reason, storage};
use crate::{lookup::Lookup, reader::Object};

/// The finalizers whose cause only Events show, with what each waits for and the advice.
const EXPLAINED: [(&str, &str, &str); 7] = [
    (
        load_balancer::FINALIZER,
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
        JOB_TRACKING,
        "the Job controller to count it",
        "See whether the pod has finished, and whether kube-controller-manager runs:",
    ),
    ("kubernetes.io/vac-protection", "the volumes that use it to be deleted", "Move those volumes to another class:"),
    (
        "resource.kubernetes.io/delete-protection",
        "the pods that use it to be deleted",
        "Delete the pods in its status.reservedFor:",
    ),
    ("networking.k8s.io/service-cidr-finalizer", "its addresses to be released", "Delete the Services that have them:"),
];

/// `None` if the finalizer needs no explanation of its own.
pub async fn explain(lookup: &Lookup<'_>, object: &Object, finalizer: &str) -> Option<Diagnosis> {
    let id = &object.id;
    Some(match finalizer {
        "kubernetes.io/pvc-protection" => storage::claim(lookup, id).await,
        storage::VOLUME_PROTECTION => storage::volume(lookup, id).await,
        "foregroundDeletion" => dependents::explain(lookup, object, true).await,
        "orphan" => dependents::explain(lookup, object, false).await,
        load_balancer::FINALIZER if let Some(needless) = load_balancer::needless(lookup, object).await => needless,
        _ => {
            let (_, awaited, advice) = EXPLAINED.iter().find(|(name, ..)| *name == finalizer)?;
            let blocker = Diagnosis::new(id, reason::KUBERNETES_FINALIZER, format!("waits for {awaited}"));
            blocker
                .evidence([format!("It has the finalizer {finalizer}.")])
                .fix(Fix::new(*advice).inspect(Command::on("describe", id)))
        }
    })
}

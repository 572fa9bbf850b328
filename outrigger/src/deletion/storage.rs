//! A claim that a pod uses, and a volume that is bound to a claim.

use outrigger_common::{
    Command, Diagnosis, Fix, Name, ObjectRef, Source,
    kinds::{CLAIMS, PODS, VOLUMES},
};
use serde::{Deserialize, de::IgnoredAny};

use super::{
    holders::{self, in_use_by},
    pod, reason,
    undecided::{pending, unknown},
};
use crate::{lookup::Lookup, reader::Object};

pub const VOLUME_PROTECTION: &str = "kubernetes.io/pv-protection";
const DELETES_THE_DISK: [&str; 2] =
    ["kubernetes.io/pv-controller", "external-provisioner.volume.kubernetes.io/finalizer"];

#[derive(Deserialize)]
pub struct Volume {
    #[serde(default)]
    spec: VolumeSpec,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct VolumeSpec {
    persistent_volume_reclaim_policy: Option<String>,
    claim_ref: Option<ClaimReference>,
}

#[derive(Deserialize)]
struct ClaimReference {
    namespace: String,
    name: String,
    uid: Option<String>,
}

impl Volume {
    pub fn claim(&self) -> Option<ObjectRef> {
        let ClaimReference { namespace, name, .. } = self.spec.claim_ref.as_ref()?;
        Some(ObjectRef::named(CLAIMS, Name::namespaced(&**namespace, &**name)))
    }

    /// A volume still names its claim after that has gone, and another claim may have the name by now.
    pub fn is_bound_to(&self, claim: &ObjectRef) -> bool {
        self.spec.claim_ref.as_ref().is_some_and(|it| it.uid.as_ref().is_none_or(|uid| uid == claim.uid()))
    }

    /// Whether its data goes when its claim does.
    pub fn is_erased_with_claim(&self) -> bool {
        matches!(self.spec.persistent_volume_reclaim_policy.as_deref(), Some("Delete" | "Recycle"))
    }
}

pub async fn claim(lookup: &Lookup<'_>, id: &ObjectRef) -> Diagnosis {
    let pods = lookup.index(Source::within(PODS, id.namespace()), pod::claims).await;
    let mut users = Vec::new();
    for pod in pods.get(id.name()) {
        let fix =
            Fix::new("Delete the pod, or the workload that would create it again:").run(Command::on("delete", &pod.id));
        users.extend(in_use_by(lookup, &pod.id, "uses the claim", fix).await);
    }
    match (users.is_empty(), &pods.error) {
        (false, _) => Diagnosis::new(id, reason::CLAIM_IN_USE, "is in use").because(users),
        (true, None) => pending(lookup, id, "the claim protection controller, although no pod uses it").await,
        (true, Some(_)) => unknown(id, "may be in use by a pod that could not be listed"),
    }
}

pub async fn volume(lookup: &Lookup<'_>, id: &ObjectRef) -> Diagnosis {
    match claim_of(lookup, id).await {
        Some(Some(claim)) => {
            let fix = Fix::new("If you no longer need its data, delete the claim:").run(Command::on("delete", &claim));
            let user = in_use_by(lookup, &claim, "is bound to the volume", fix).await;
            Diagnosis::new(id, reason::VOLUME_BOUND, "is bound to a claim").because(user)
        }
        Some(None) => pending(lookup, id, "the volume protection controller, although no claim is bound to it").await,
        None => unknown(id, "may be bound to a claim that could not be read"),
    }
}

/// A volume's claim goes first, then its attachments, and then its disk. Returns the diagnoses for a finalizer whose
/// turn has not come, which are none if another finalizer already leads to the cause.
pub async fn before_its_turn(lookup: &Lookup<'_>, object: &Object, finalizer: &str) -> Option<Vec<Diagnosis>> {
    let (id, finalizers) = (&object.id, &object.metadata.finalizers);
    let is_attacher = |name: &str| name.starts_with("external-attacher/");
    let is_later = |name: &str| is_attacher(name) || DELETES_THE_DISK.contains(&name);
    if !id.resource().is(&VOLUMES) || !is_later(finalizer) {
        return None;
    }
    if claim_of(lookup, id).await.flatten().is_some() {
        let is_first = finalizers.iter().find(|name| is_later(name)).is_some_and(|first| first == finalizer);
        let is_told = !is_first || finalizers.iter().any(|name| name == VOLUME_PROTECTION);
        return Some(if is_told { Vec::new() } else { vec![volume(lookup, id).await] });
    }
    let attacher = finalizers.iter().find(|name| is_attacher(name) && !is_attacher(finalizer))?;
    (!holders::of(lookup, object, attacher).await.is_empty()).then(Vec::new)
}

/// `None` if that could not be read.
async fn claim_of(lookup: &Lookup<'_>, volume: &ObjectRef) -> Option<Option<ObjectRef>> {
    let volume = lookup.whole::<Volume>(volume).await?;
    let Some(named) = volume.fields.claim() else { return Some(None) };
    let claim = lookup.get::<IgnoredAny>(&CLAIMS, named.key().clone()).await?;
    Some(claim.map(|claim| claim.id.clone()).filter(|claim| volume.fields.is_bound_to(claim)))
}

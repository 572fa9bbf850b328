//! Why a PersistentVolumeClaim has no volume.

use std::rc::Rc;

use outrigger_common::{
    Command, Diagnosis, Fix, Name, ObjectRef, Resource, Source,
    kinds::{PODS, VOLUMES, or_default},
};
use serde::Deserialize;

use super::{
    any_kind, cause, described, fine, is_recent,
    pod::{self, Pod},
    reason, unless_caused,
    volume::Volume,
    with_help,
};
use crate::{
    deletion::undecided::{pending, unknown},
    lookup::Lookup,
    missing::missing,
    reader::Object,
};

const CLASSES: Resource = Resource::new("storage.k8s.io", "v1", "StorageClass", "storageclasses");

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Claim {
    metadata: Metadata,
    spec: Spec,
    #[serde(deserialize_with = "or_default")]
    status: Status,
}

#[derive(Default, Deserialize)]
struct Metadata {
    #[serde(default, deserialize_with = "or_default")]
    annotations: Annotations,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "volume.beta.kubernetes.io/storage-class")]
    class: Option<String>,
    #[serde(rename = "volume.kubernetes.io/selected-node")]
    selected_node: Option<String>,
    #[serde(rename = "storageclass.kubernetes.io/is-default-class")]
    is_default_class: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    storage_class_name: Option<String>,
    volume_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    phase: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Class {
    metadata: Metadata,
    provisioner: String,
    volume_binding_mode: String,
}

pub async fn explain(lookup: &Lookup<'_>, claim: &Object<Claim>) -> Diagnosis {
    let (id, Claim { metadata, spec, status }) = (&claim.id, &claim.fields);
    let volume = ObjectRef::named(VOLUMES, Name::cluster(&*spec.volume_name));
    match &*status.phase {
        "Bound" | "Lost" if !spec.volume_name.is_empty() => {
            // A volume that is being deleted serves its claim until that goes.
            match cause(lookup, &volume).await.filter(|it| !it.object.is_terminating()) {
                Some(cause) => Diagnosis::waiting(id, format!("is {}", status.phase)).because([cause]),
                None if status.phase == "Lost" => unknown(id, "is Lost"),
                None => any_kind::trouble(lookup, id)
                    .await
                    .unwrap_or_else(|| fine(id, format!("is Bound to {}", volume.name()))),
            }
        }
        "Bound" => fine(id, "is Bound"),
        _ if !spec.volume_name.is_empty() => {
            let own = described(
                id,
                reason::NO_VOLUME_FITS,
                format!("is Pending, although it names the volume {}", volume.name()),
            );
            unless_caused(own, cause(lookup, &volume).await.into_iter().collect())
        }
        _ => match metadata.annotations.class.as_deref().or(spec.storage_class_name.as_deref()) {
            Some("") => no_volume_fits(id, "It asks for a volume that has no class."),
            Some(class) => of_class(lookup, claim, class).await,
            None => without_class(lookup, id).await,
        },
    }
}

fn no_volume_fits(id: &ObjectRef, evidence: &str) -> Diagnosis {
    let fix = reason::NO_VOLUME_FITS.fix().inspect(Command::kubectl(&["get", "persistentvolumes,storageclasses"]));
    Diagnosis::new(id, reason::NO_VOLUME_FITS, "is Pending, because no volume fits it").evidence([evidence]).fix(fix)
}

async fn without_class(lookup: &Lookup<'_>, id: &ObjectRef) -> Diagnosis {
    let classes = lookup.listing::<Class>(Source::all(CLASSES)).await;
    if classes.objects.iter().any(|it| it.fields.metadata.annotations.is_default_class.as_deref() == Some("true")) {
        return pending(lookup, id, "the volume controller to give it the default class").await;
    }
    match classes.error {
        None => no_volume_fits(id, "It names no StorageClass, and none is the default."),
        Some(_) => unknown(id, "is Pending, and names no StorageClass"),
    }
}

async fn of_class(lookup: &Lookup<'_>, claim: &Object<Claim>, name: &str) -> Diagnosis {
    let id = &claim.id;
    let Some(class) = lookup.get::<Class>(&CLASSES, Name::cluster(name)).await else {
        return unknown(id, "is Pending");
    };
    let Some(class) = class else {
        // Volumes that are created by hand can have a class that is only a name.
        if lookup
            .list::<Volume>(Source::all(VOLUMES))
            .await
            .iter()
            .any(|it| it.fields.spec.storage_class_name == name && it.fields.is_by_hand())
        {
            return no_volume_fits(
                id,
                &format!("No StorageClass provisions {name}, and no free volume of that class matches it."),
            );
        }
        let mut class = missing(lookup, &ObjectRef::named(CLASSES, Name::cluster(name))).await;
        let immutable = "A claim's class can't be changed, so delete the claim, which has no data yet, and create it again. \
            If a StatefulSet created it, first delete that with --cascade=orphan, and create it again with the right class.";
        class.fix = class.fix.map(|fix| fix.caution(immutable));
        return Diagnosis::new(id, reason::CLAIM_PENDING, "is Pending").because([class]);
    };
    let Class { provisioner, volume_binding_mode, .. } = &class.fields;
    let is_manual = provisioner == "kubernetes.io/no-provisioner";
    let is_free =
        |it: &Rc<Object<Volume>>| it.fields.spec.storage_class_name == name && it.fields.status.phase == "Available";
    let lacks_volume = is_manual && {
        let volumes = lookup.listing::<Volume>(Source::all(VOLUMES)).await;
        volumes.error.is_none() && !volumes.objects.iter().any(is_free)
    };
    if volume_binding_mode == "WaitForFirstConsumer"
        && claim.fields.metadata.annotations.selected_node.is_none()
        && !lacks_volume
    {
        return first_consumer(lookup, id).await;
    }
    if is_manual {
        return no_volume_fits(id, &format!("The class {name} provisions no volumes."));
    }
    let state = format!("is Pending, and waits for the provisioner {provisioner}");
    let is_quiet = lookup.warnings.of(lookup, id).await.is_none_or(|events| events.is_empty());
    if is_quiet && is_recent(lookup, claim.metadata.creation_timestamp) {
        return with_help(id, reason::IN_PROGRESS, state);
    }
    described(id, reason::NOT_PROVISIONED, state)
}

/// Such a claim is no cause of its pod's trouble, but the pod is the cause of the claim's.
async fn first_consumer(lookup: &Lookup<'_>, id: &ObjectRef) -> Diagnosis {
    let waiting = with_help(id, reason::WAITING_FOR_POD, "is Pending until a pod that uses it is scheduled");
    if !lookup.root.resource().is(id.resource()) {
        return waiting;
    }
    let mut users = lookup.list::<Pod>(Source::within(PODS, id.namespace())).await;
    users.retain(|pod| !pod.fields.has_ended() && pod.fields.claims(pod.id.name()).any(|name| name == id.name()));
    if users.iter().any(|pod| pod.fields.spec.node_name.is_some()) {
        let fix = Fix::new("Use a nodeSelector in place of spec.nodeName, so that the scheduler sees the pod.");
        return Diagnosis::new(id, reason::CLAIM_PENDING, "is Pending, because its pod has bypassed the scheduler")
            .fix(fix);
    }
    match pod::causes(lookup, &users).await {
        causes if causes.is_empty() => waiting,
        causes => unless_caused(Diagnosis { reason: reason::CLAIM_PENDING, ..waiting }, causes),
    }
}

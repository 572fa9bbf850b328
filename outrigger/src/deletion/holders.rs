//! Finalizers that stay for as long as another object uses this one. Their controller is not at fault until then.

use std::rc::Rc;

use outrigger_common::{Command, Diagnosis, Fix, ObjectRef, Resource, Source, kinds::or_default, text::glob};
use serde::Deserialize;

use super::{awaited, reason};
use crate::{
    lookup::Lookup,
    reader::{Index, Object},
};

const SNAPSHOTS: &str = "snapshot.storage.k8s.io";

struct Protection {
    kind: &'static str,
    finalizer: &'static str,
    /// The API group and the plural of the holders.
    holders: (&'static str, &'static str),
    holds: fn(&Object<Holder>, &ObjectRef) -> bool,
    /// What a holder does.
    state: &'static str,
    unused: &'static str,
    advice: &'static str,
}

const PROTECTIONS: [Protection; 6] = [
    Protection {
        kind: "PersistentVolume",
        finalizer: "external-attacher/*",
        holders: ("storage.k8s.io", "volumeattachments"),
        holds: |it, volume| it.fields.spec.source.persistent_volume_name == volume.name(),
        state: "refers to the volume",
        unused: "No VolumeAttachment refers to the volume.",
        advice: "The volume is not attached, so delete the attachment:",
    },
    Protection {
        kind: "PersistentVolumeClaim",
        finalizer: "snapshot.storage.kubernetes.io/pvc-as-source-protection",
        holders: (SNAPSHOTS, "volumesnapshots"),
        holds: |it, claim| {
            it.fields.spec.source.persistent_volume_claim_name == claim.name() && !it.fields.status.ready_to_use
        },
        state: "is a snapshot of the claim that is not ready",
        unused: "No snapshot of the claim is being taken.",
        advice: "Let the snapshot finish or, if you don't need it, delete it:",
    },
    Protection {
        kind: "VolumeSnapshot",
        finalizer: "snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection",
        holders: ("", "persistentvolumeclaims"),
        holds: |it, snapshot| it.fields.spec.data_source.is(snapshot) && it.fields.status.phase == "Pending",
        state: "is being restored from the snapshot",
        unused: "No claim is being restored from the snapshot.",
        advice: "Let the restore finish or, if you don't need the claim, delete it:",
    },
    Protection {
        kind: "VolumeSnapshot",
        finalizer: "snapshot.storage.kubernetes.io/volumesnapshot-bound-protection",
        holders: (SNAPSHOTS, "volumesnapshotcontents"),
        holds: |it, snapshot| it.fields.spec.volume_snapshot_ref.is(snapshot) && it.id.is_terminating(),
        state: "is the snapshot's content",
        unused: "No content of the snapshot is being deleted.",
        advice: "If you no longer need the snapshot, delete its content:",
    },
    Protection {
        kind: "VolumeSnapshotContent",
        finalizer: "snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection",
        holders: (SNAPSHOTS, "volumesnapshots"),
        holds: |it, content| {
            it.fields.status.bound_volume_snapshot_content_name == content.name() && !it.id.is_terminating()
        },
        state: "is bound to the content",
        unused: "No VolumeSnapshot still needs the content.",
        advice: "If you no longer need the snapshot, delete it:",
    },
    Protection {
        kind: "GatewayClass",
        finalizer: "gateway-exists-finalizer.gateway.networking.k8s.io",
        holders: ("gateway.networking.k8s.io", "gateways"),
        holds: |it, class| it.fields.spec.gateway_class_name == class.name(),
        state: "uses the class",
        unused: "No Gateway uses the class.",
        advice: "Move the Gateway to another class or, if nothing needs its routes, delete it:",
    },
];

/// Any of these kinds.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Holder {
    spec: Spec,
    #[serde(deserialize_with = "or_default")]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    source: Origin,
    #[serde(deserialize_with = "or_default")]
    data_source: Reference,
    volume_snapshot_ref: Reference,
    gateway_class_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Origin {
    persistent_volume_name: String,
    persistent_volume_claim_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reference {
    kind: Option<String>,
    namespace: Option<String>,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    attached: bool,
    ready_to_use: bool,
    phase: String,
    bound_volume_snapshot_content_name: String,
}

pub enum Use {
    By(Box<Diagnosis>),
    /// With a sentence that says so.
    Unused(&'static str),
    /// The finalizer is not one of these, or the holders could not be listed.
    Unknown,
}

pub async fn explain(lookup: &Lookup<'_>, object: &Object, finalizer: &str) -> Use {
    let Some((protection, holders)) = read(lookup, object, finalizer).await else { return Use::Unknown };
    let mut causes = Vec::new();
    for holder in holders.get(object.id.name()).iter().filter(|it| (protection.holds)(it, &object.id)) {
        let fix = if holder.fields.status.attached {
            // Deleting it would detach a disk that a pod may be writing to.
            Fix::new(
                "The volume is still attached. Stop the pods that use it on that node, and see whether the node is up:",
            )
            .inspect(Command::on("get", &holder.id))
        } else {
            Fix::new(protection.advice).run(Command::on("delete", &holder.id))
        };
        causes.extend(in_use_by(lookup, &holder.id, protection.state, fix).await);
    }
    if !causes.is_empty() {
        let state = format!("is in use, so it keeps the finalizer {finalizer}");
        return Use::By(Diagnosis::new(&object.id, reason::IN_USE, state).because(causes).into());
    }
    match holders.error {
        None => Use::Unused(protection.unused),
        Some(_) => Use::Unknown,
    }
}

/// The objects that keep the finalizer in place.
pub async fn of(lookup: &Lookup<'_>, object: &Object, finalizer: &str) -> Vec<ObjectRef> {
    let Some((protection, holders)) = read(lookup, object, finalizer).await else { return Vec::new() };
    holders
        .get(object.id.name())
        .iter()
        .filter(|it| (protection.holds)(it, &object.id))
        .map(|it| it.id.clone())
        .collect()
}

async fn read(lookup: &Lookup<'_>, object: &Object, finalizer: &str) -> Option<(Protection, Rc<Index<Holder>>)> {
    let protection =
        PROTECTIONS.into_iter().find(|it| it.kind == object.id.resource().kind && glob(it.finalizer, finalizer))?;
    let (group, plural) = protection.holders;
    let served = lookup.reader.discovery.find(group, plural);
    // Only the API server can say that a resource which discovery lacks is not served.
    let resource = served.map_or_else(|| Resource::new(group, "v1", "", plural), |it| it.resource.clone());
    let namespace = object.id.namespace().filter(|_| served.is_some_and(|served| served.namespaced));
    Some((protection, lookup.index(Source::within(resource, namespace), referenced_names).await))
}

fn referenced_names(holder: &Object<Holder>) -> Vec<String> {
    let Holder { spec, status } = &holder.fields;
    let names = [
        &spec.source.persistent_volume_name,
        &spec.source.persistent_volume_claim_name,
        &spec.data_source.name,
        &spec.volume_snapshot_ref.name,
        &spec.gateway_class_name,
        &status.bound_volume_snapshot_content_name,
    ];
    names.into_iter().filter(|name| !name.is_empty()).cloned().collect()
}

/// The blockers of an object that has to be deleted first.
pub async fn in_use_by(lookup: &Lookup<'_>, id: &ObjectRef, state: &str, fix: Fix) -> Vec<Diagnosis> {
    match lookup.whole(id).await {
        Some(object) if object.id.is_terminating() => awaited(lookup, &object).await,
        _ => vec![Diagnosis::new(id, reason::NOT_DELETED, state).fix(fix)],
    }
}

impl Reference {
    fn is(&self, object: &ObjectRef) -> bool {
        self.name == object.name()
            && self.kind.as_ref().is_none_or(|kind| *kind == object.resource().kind)
            && self.namespace.as_deref().is_none_or(|namespace| Some(namespace) == object.namespace())
    }
}

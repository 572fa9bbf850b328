//! Why a PersistentVolume can't be used.

use outrigger_common::{Diagnosis, Resource, Source, kinds::or_default};
use serde::Deserialize;

use super::{described, fine, is_recent, reason, with_help};
use crate::{deletion::undecided::pending, lookup::Lookup, reader::Object, signs};

const ATTACHMENTS: Resource = Resource::new("storage.k8s.io", "v1", "VolumeAttachment", "volumeattachments");

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Volume {
    metadata: Metadata,
    pub spec: Spec,
    #[serde(deserialize_with = "or_default")]
    pub status: Status,
}

#[derive(Default, Deserialize)]
struct Metadata {
    #[serde(default, deserialize_with = "or_default")]
    annotations: Annotations,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "pv.kubernetes.io/provisioned-by")]
    provisioner: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub storage_class_name: String,
    persistent_volume_reclaim_policy: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub phase: String,
    message: Option<String>,
    last_phase_transition_time: Option<jiff::Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attachment {
    spec: AttachmentSpec,
    #[serde(deserialize_with = "or_default")]
    status: signs::Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AttachmentSpec {
    node_name: String,
    source: AttachmentSource,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AttachmentSource {
    persistent_volume_name: String,
}

impl Volume {
    pub fn is_by_hand(&self) -> bool {
        self.metadata.annotations.provisioner.is_none()
    }
}

pub async fn explain(lookup: &Lookup<'_>, volume: &Object<Volume>) -> Diagnosis {
    let (id, Volume { spec, status, .. }) = (&volume.id, &volume.fields);
    let state = format!("is {}", status.phase);
    let attachments = lookup.list::<Attachment>(Source::all(ATTACHMENTS)).await;
    let failing = attachments
        .iter()
        .filter(|it| it.fields.spec.source.persistent_volume_name == id.name() && it.fields.status.has_trouble());
    let causes: Vec<_> = failing
        .map(|it| described(&it.id, reason::VOLUME_FAILING, format!("fails on the node {}", it.fields.spec.node_name)))
        .collect();
    match &*status.phase {
        _ if !causes.is_empty() => Diagnosis::waiting(id, state).because(causes),
        "Bound" | "Available" => fine(id, state),
        "Released" if spec.persistent_volume_reclaim_policy != "Delete" => {
            described(id, reason::VOLUME_RELEASED, state)
        }
        "Released" if is_recent(lookup, status.last_phase_transition_time) => with_help(id, reason::IN_PROGRESS, state),
        "Released" => described(id, reason::VOLUME_FAILING, "is Released, and its disk has not been deleted"),
        "Failed" => described(id, reason::VOLUME_FAILING, "has Failed").evidence(&status.message),
        _ => pending(lookup, id, "the volume controller").await,
    }
}

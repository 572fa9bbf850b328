//! An object's metadata, as it arrives.

use std::{collections::BTreeMap, fmt};

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub owner_references: Vec<Owner>,
    managed_fields: Vec<ManagedFields>,
}

/// The two maps in which a key can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    Label,
    Annotation,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Owner {
    api_version: String,
    kind: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ManagedFields {
    manager: String,
    subresource: String,
}

impl Metadata {
    pub fn map(&self, kind: KeyKind) -> &BTreeMap<String, String> {
        match kind {
            KeyKind::Label => &self.labels,
            KeyKind::Annotation => &self.annotations,
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = (KeyKind, &String)> {
        let kinds = [KeyKind::Annotation, KeyKind::Label].into_iter();
        kinds.flat_map(|kind| self.map(kind).keys().map(move |key| (kind, key)))
    }

    /// Those that wrote the object itself. One that wrote only its status does not manage it.
    pub fn field_managers(&self) -> impl Iterator<Item = &str> {
        self.managed_fields.iter().filter(|entry| entry.subresource.is_empty()).map(|entry| &*entry.manager)
    }
}

impl Owner {
    pub fn is_cronjob(&self) -> bool {
        self.kind == "CronJob" && self.api_version.starts_with("batch/")
    }
}

impl fmt::Display for KeyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Label => "label",
            Self::Annotation => "annotation",
        })
    }
}

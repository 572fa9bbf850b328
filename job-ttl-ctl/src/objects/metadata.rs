//! An object's metadata, as it arrives.

use std::{collections::BTreeMap, fmt};

use jiff::Timestamp;
use outrigger_common::kinds::ManagedFields;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub owner_references: Vec<Owner>,
    pub finalizers: Vec<String>,
    pub creation_timestamp: Option<Timestamp>,
    pub managed_fields: ManagedFields,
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
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub uid: String,
    #[serde(default)]
    pub controller: bool,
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

    pub fn cronjob_owners(&self) -> impl Iterator<Item = &Owner> {
        self.owner_references.iter().filter(|owner| owner.is_cronjob())
    }
}

impl Owner {
    pub fn is_cronjob(&self) -> bool {
        self.is("batch", "CronJob")
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.api_version.split_once('/').is_some_and(|(its_group, _)| its_group == group)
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

//! A Namespace, of which only the labels matter.

use outrigger_common::Resource;
use serde::Deserialize;

use crate::api::Labels;

pub const NAMESPACES: Resource = Resource::new("", "v1", "Namespace", "namespaces").metadata_only();

#[derive(Deserialize)]
pub struct Namespace {
    pub metadata: Metadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    #[serde(default)]
    pub labels: Labels,
    pub deletion_timestamp: Option<String>,
}

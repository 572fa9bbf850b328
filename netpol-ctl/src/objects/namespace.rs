//! A Namespace, of which only the labels matter.

use serde::Deserialize;

use crate::api::Labels;

#[derive(Deserialize)]
pub struct Namespace {
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(default)]
    labels: Labels,
}

impl Namespace {
    pub fn into_labels(self) -> Labels {
        self.metadata.labels
    }
}

//! A Namespace, of which only the labels matter.

use serde::Deserialize;

use crate::api::{Labels, NAME_LABEL};

#[derive(Default, Deserialize)]
pub struct Namespace {
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
struct Metadata {
    #[serde(default)]
    labels: Labels,
}

impl Namespace {
    pub fn labelled(labels: Labels) -> Self {
        Self { metadata: Metadata { labels } }
    }

    /// A Namespace in a file may lack the label that the API server gives it.
    pub fn into_labels(self, name: &str) -> Labels {
        let mut labels = self.metadata.labels;
        labels.insert(NAME_LABEL.to_owned(), name.to_owned());
        labels
    }
}

//! A Namespace, which may set the retention of its Jobs.

use outrigger_common::{Name, Resource, Source};
use serde::Deserialize;

use super::{manager::Metadata, retention::KeepFor};

#[derive(Deserialize)]
pub struct Namespace {
    metadata: Metadata,
}

impl Namespace {
    pub fn keep_for(self) -> Option<KeepFor> {
        self.metadata.annotations.keep_for
    }
}

pub fn namespace_source(namespace: &str) -> Source {
    Source::one(Resource::NAMESPACES, Name::cluster(namespace))
}

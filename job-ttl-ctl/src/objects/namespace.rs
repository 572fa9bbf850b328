//! A Namespace, which may set the retention of its Jobs.

use outrigger_common::{Name, Source, kinds};
use serde::Deserialize;

use super::metadata::Metadata;

#[derive(Deserialize)]
pub struct Namespace {
    pub metadata: Metadata,
}

pub fn namespace_source(namespace: &str) -> Source {
    Source::one(kinds::NAMESPACES.metadata_only(), Name::cluster(namespace))
}

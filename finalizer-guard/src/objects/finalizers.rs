//! The finalizers of an object.

use serde::Deserialize;

use crate::api::holder;

/// All that we keep of a workload or of a guarded object.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Wire")]
pub struct Finalizers {
    pub names: Box<[Box<str>]>,
}

impl Finalizers {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    pub fn is_held_by(&self, guard: &str) -> bool {
        self.iter().any(|name| holder(name) == Some(guard))
    }
}

#[derive(Deserialize)]
struct Wire {
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    finalizers: Option<Box<[Box<str>]>>,
}

impl From<Wire> for Finalizers {
    fn from(Wire { metadata }: Wire) -> Self {
        Self { names: metadata.finalizers.unwrap_or_default() }
    }
}

//! Guards from files.

use std::{fmt::Display, path::PathBuf};

use outrigger_common::{
    Fatal, Unreadable,
    manifest::{self, Manifest},
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::{
    fields,
    spec::{GUARDS, Spec},
};

/// A guard in a file. A status that came with it says nothing about this cluster, and is ignored.
#[derive(Deserialize)]
pub struct GuardManifest {
    metadata: Metadata,
    pub spec: Spec,
}

#[derive(Deserialize)]
struct Metadata {
    namespace: Option<String>,
    namespaces: Option<IgnoredAny>,
}

impl GuardManifest {
    /// Whether the metadata names a namespace, as if that limited the guard, and nothing else limits it.
    pub fn only_seems_limited(&self) -> bool {
        let Metadata { namespace, namespaces } = &self.metadata;
        let names_one = namespace.as_ref().is_some_and(|name| !name.is_empty()) || namespaces.is_some();
        names_one && !self.spec.resources.iter().any(|guarded| guarded.namespaces.is_some())
    }
}

/// Reads guards from files, and refuses them all if one is invalid.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Manifest<GuardManifest>>, Fatal> {
    let parse = |Manifest { origin, object, value }: Manifest<Value>| {
        let invalid = |error: &dyn Display| format!("{origin}: InvalidSpec: {error}");
        fields::check(&value).map_err(|error| invalid(&error))?;
        let value: GuardManifest =
            serde_path_to_error::deserialize(value).map_err(|error| invalid(&Unreadable::from(error)))?;
        value.spec.validate(object.name()).map_err(|error| invalid(&error))?;
        Ok(Manifest { origin, object, value })
    };
    manifest::read(paths, &GUARDS)?.into_iter().map(parse).collect()
}

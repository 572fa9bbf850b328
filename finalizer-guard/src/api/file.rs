//! Guards from files.

use std::path::PathBuf;

use outrigger_common::{
    Fatal,
    manifest::{self, Manifest},
};
use serde::Deserialize;

use super::spec::{GUARDS, Spec};

/// A guard in a file. A status that came with it says nothing about this cluster, and is ignored.
#[derive(Deserialize)]
pub struct GuardManifest {
    pub spec: Spec,
}

/// Reads guards from files, and refuses them all if one is invalid.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Manifest<GuardManifest>>, Fatal> {
    let guards = manifest::read::<GuardManifest>(paths, &GUARDS)?;
    for Manifest { origin, object, value } in &guards {
        value.spec.validate(object.name()).map_err(|error| format!("{origin}: {error}"))?;
    }
    Ok(guards)
}

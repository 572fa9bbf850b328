//! Reads `-f` files as kubectl does, and prints manifests.

mod errors;
mod files;
mod reader;
mod references;
mod scalars;
#[cfg(test)]
mod tests;
mod yaml;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

pub use self::{
    errors::describe_error,
    reader::{Kind, Manifest, Reader},
    references::{Reference, references, references_in},
    yaml::documents,
};
use crate::{Fatal, Resource, text};

/// Reads the objects of one cluster-scoped kind from files and folders; `-` is standard input.
///
/// Other kinds are skipped, so that a whole rendered kustomization can be passed.
/// A path with none of the kind is an error, and so is a name that appears twice.
pub fn read<T: DeserializeOwned>(paths: &[PathBuf], resource: &Resource) -> Result<Vec<Manifest<T>>, Fatal> {
    let mut reader = Reader::new(vec![Kind::ClusterScoped(resource)]);
    let manifests = reader.read(paths)?;
    // Skipping a misspelt kind in silence would make a preview look clean.
    for (_, kind) in reader.skipped.iter().filter(|(api_version, _)| *api_version == resource.api_version()) {
        tracing::warn!("skipping kind {}, which is not {}", text::quoted(kind), resource.kind);
    }
    for folder in &reader.skipped_folders {
        let folder = text::quoted(&folder.to_string_lossy());
        tracing::warn!("skipping the manifests in the subfolder {folder}; to read them, pass it with another -f");
    }
    Ok(manifests)
}

/// Reads a file that has one YAML document, or none, and that is not a manifest.
pub fn read_document<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Fatal> {
    let mut all = documents::<Option<T>>(&files::read(path)?)?.into_iter().flatten();
    let first = all.next();
    all.next().map_or(Ok(first), |_| Err("it has several YAML documents; join them into one".into()))
}

/// Prints one YAML document to standard output.
pub fn print(manifest: &impl Serialize) -> Result<(), Fatal> {
    print_text(&yaml(manifest)?)
}

pub fn yaml(manifest: &impl Serialize) -> Result<String, Fatal> {
    Ok(serde_saphyr::to_string(&serde_json::to_value(manifest)?)?)
}

/// Prints to standard output. A reader that has seen enough, such as `head`, is no error.
pub fn print_text(text: &str) -> Result<(), Fatal> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

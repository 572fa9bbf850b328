//! Reads `-f` files as kubectl does, and prints manifests.

mod files;
#[cfg(test)]
mod tests;
mod yaml;

use std::{
    collections::BTreeSet,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Fatal, Name, ObjectRef, Resource, Unreadable, text};

/// One object from a file.
#[derive(Debug)]
pub struct Manifest<T> {
    /// The file, kind and name, to start an error message with.
    pub origin: String,
    pub object: ObjectRef,
    pub value: T,
}

/// Reads the objects of one cluster-scoped kind from files and folders; `-` is standard input.
///
/// Other kinds are skipped, so that a whole rendered kustomization can be passed.
/// A path with none of the kind is an error, and so is a name that appears twice.
pub fn read<T: DeserializeOwned>(paths: &[PathBuf], resource: &Resource) -> Result<Vec<Manifest<T>>, Fatal> {
    let (mut manifests, mut names) = (Vec::new(), BTreeSet::new());
    let mut filter = KindFilter { resource, skipped: BTreeSet::new() };
    for path in paths {
        let earlier = manifests.len();
        for path in files::expand(path).map_err(|error| format!("{}: {error}", files::name(path)))? {
            let file = files::name(&path);
            for document in filter.objects_in(&path).map_err(|error| format!("{file}: {error}"))? {
                let manifest = parse(document, &file, resource)?;
                if !names.insert(manifest.object.key().clone()) {
                    return Err(format!("{}: metadata.name appears twice", manifest.origin).into());
                }
                manifests.push(manifest);
            }
        }
        if manifests.len() == earlier {
            return Err(
                format!("{}: holds no {} of {}", files::name(path), resource.kind, resource.api_version()).into()
            );
        }
    }
    Ok(manifests)
}

/// Prints one YAML document to standard output.
pub fn print(manifest: &impl Serialize) -> Result<(), Fatal> {
    print_all([manifest])
}

/// Prints YAML documents to standard output, with `---` between them.
pub fn print_all(manifests: impl IntoIterator<Item = impl Serialize>) -> Result<(), Fatal> {
    let mut documents = Vec::new();
    for manifest in manifests {
        documents.push(serde_saphyr::to_string(&serde_json::to_value(manifest)?)?);
    }
    print_text(&documents.join("---\n"))
}

/// Prints to standard output. A reader that has seen enough, such as `head`, is no error.
pub(crate) fn print_text(text: &str) -> Result<(), Fatal> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn parse<T: DeserializeOwned>(document: Value, file: &str, resource: &Resource) -> Result<Manifest<T>, Fatal> {
    let name = document.pointer("/metadata/name").and_then(Value::as_str).filter(|name| !name.is_empty());
    let name = name.ok_or_else(|| format!("{file}: a {} has no text in metadata.name", resource.kind))?;
    let object = ObjectRef::unborn(resource.clone(), Name::cluster(name));
    let origin = format!("{file}: {} {}", resource.kind, text::quoted(name));
    let value =
        serde_path_to_error::deserialize(document).map_err(|error| format!("{origin}: {}", Unreadable::from(error)))?;
    Ok(Manifest { origin, object, value })
}

/// Picks the objects of one kind out of documents and Lists.
struct KindFilter<'a> {
    resource: &'a Resource,
    /// The kinds that have had their warning.
    skipped: BTreeSet<String>,
}

impl KindFilter<'_> {
    fn objects_in(&mut self, path: &Path) -> Result<Vec<Value>, Fatal> {
        let (text, mut found) = (files::read(path)?, Vec::new());
        for (number, document) in (1..).zip(yaml::documents(&mut text.as_bytes())?) {
            let (yaml::Node { value, ambiguity }, earlier) = (document?, found.len());
            self.collect(value, &mut found).map_err(|error| format!("document {number}: {error}"))?;
            // How other kinds are written is none of our business.
            if let Some(ambiguity) = ambiguity.filter(|_| found.len() > earlier) {
                return Err(ambiguity.into());
            }
        }
        Ok(found)
    }

    fn collect(&mut self, mut document: Value, found: &mut Vec<Value>) -> Result<(), Fatal> {
        if document.is_null() {
            return Ok(());
        }
        let field = |name| document.get(name).and_then(Value::as_str).ok_or_else(|| format!("{name} is missing"));
        let (api_version, kind) = (field("apiVersion")?.to_owned(), field("kind")?.to_owned());
        if kind.ends_with("List")
            && let Some(Value::Array(items)) = document.get_mut("items").map(Value::take)
        {
            return items.into_iter().try_for_each(|item| self.collect(item, found));
        }
        let (wanted_version, wanted_kind) = (self.resource.api_version(), &self.resource.kind);
        match (kind == *wanted_kind, api_version == wanted_version) {
            (true, true) => found.push(document),
            (true, false) => {
                return Err(format!("apiVersion: {} is not {wanted_version}", text::quoted(&api_version)).into());
            }
            (false, true) if kind.eq_ignore_ascii_case(wanted_kind) => {
                return Err(format!("kind: {} is not {wanted_kind}", text::quoted(&kind)).into());
            }
            // Skipping a misspelt kind in silence would make a preview look clean.
            (false, true) if self.skipped.insert(kind.clone()) => {
                tracing::warn!("skipping kind {}, which is not {wanted_kind}", text::quoted(&kind));
            }
            (false, _) => {}
        }
        Ok(())
    }
}

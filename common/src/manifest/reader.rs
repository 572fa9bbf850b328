//! Picks the objects of some kinds out of documents and Lists.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{files, yaml};
use crate::{Fatal, Name, ObjectRef, Resource, Unreadable, text::quoted};

/// One object from a file.
#[derive(Debug)]
pub struct Manifest<T> {
    /// The file, kind and name, to start an error message with.
    pub origin: String,
    pub object: ObjectRef,
    pub value: T,
}

/// A kind to read.
#[derive(Clone, Copy)]
pub enum Kind<'a> {
    ClusterScoped(&'a Resource),
    /// With the namespace of the objects that name none.
    Namespaced(&'a Resource, &'a str),
}

#[derive(Default)]
pub struct Reader<'a> {
    kinds: Vec<Kind<'a>>,
    other_kinds: Vec<Kind<'a>>,
    recursive: bool,
    /// The objects of the [other kinds](Self::also).
    pub others: BTreeMap<(Resource, Name), Manifest<Value>>,
    /// How many there were, with those that appear twice.
    others_found: usize,
    /// The subfolders whose manifests were not read.
    pub skipped_folders: BTreeSet<PathBuf>,
    /// The apiVersion and kind of every other object that was found.
    pub skipped: BTreeSet<(String, String)>,
}

impl<'a> Reader<'a> {
    pub fn new(kinds: Vec<Kind<'a>>) -> Self {
        Self { kinds, ..Self::default() }
    }

    /// Keeps the objects of these kinds too, and leaves it to the caller to parse them. A chart's hooks can repeat an object, and the last
    /// one then counts.
    #[must_use]
    pub fn also(self, other_kinds: Vec<Kind<'a>>) -> Self {
        Self { other_kinds, ..self }
    }

    /// Whether to read subfolders too, as `kubectl -R` does.
    #[must_use]
    pub fn recursive(self, recursive: bool) -> Self {
        Self { recursive, ..self }
    }

    /// Reads files and folders; `-` is standard input. A path with none of the kinds is an error, and so
    /// is an object that appears twice.
    pub fn read<T: DeserializeOwned>(&mut self, paths: &[PathBuf]) -> Result<Vec<Manifest<T>>, Fatal> {
        let (mut manifests, mut names, mut read) = (Vec::new(), BTreeSet::new(), Vec::new());
        for path in paths {
            let earlier = manifests.len() + self.others_found;
            for path in
                files::expand(path, self.recursive).map_err(|error| format!("{}: {error}", files::name(path)))?
            {
                let file = files::name(&path);
                for (kind, document) in self.objects_in(&path).map_err(|error| format!("{file}: {error}"))? {
                    let manifest = kind.parse(document, &file)?;
                    if !names.insert((kind.resource(), manifest.object.key().clone())) {
                        return Err(format!("{}: metadata.name appears twice", manifest.origin).into());
                    }
                    manifests.push(manifest);
                }
                read.push(path);
            }
            if manifests.len() + self.others_found == earlier {
                let resources = self.kinds.iter().map(|kind| kind.resource());
                let wanted: Vec<_> = resources.map(|it| format!("no {} of {}", it.kind, it.api_version())).collect();
                let others =
                    if self.other_kinds.is_empty() { "" } else { ", and no other kind that this command reads" };
                return Err(format!("{}: holds {}{others}", files::name(path), wanted.join(" and ")).into());
            }
        }
        self.skipped_folders.extend(files::unread_subfolders(paths, &read));
        Ok(manifests)
    }

    fn objects_in(&mut self, path: &Path) -> Result<Vec<(Kind<'a>, Value)>, Fatal> {
        let (text, mut found) = (files::read(path)?, Vec::new());
        for (number, document) in (1..).zip(yaml::nodes(&text)?) {
            let (yaml::Node { value, ambiguity }, earlier) = (document, found.len());
            let collected =
                items(value).and_then(|all| all.into_iter().try_for_each(|it| self.collect(it, path, &mut found)));
            collected.map_err(|error| format!("document {number}: {error}"))?;
            // Objects of other kinds are not validated.
            if let Some(ambiguity) = ambiguity.filter(|_| found.len() > earlier) {
                return Err(ambiguity.into());
            }
        }
        Ok(found)
    }

    fn collect(
        &mut self,
        (api_version, kind, document): Item,
        path: &Path,
        found: &mut Vec<(Kind<'a>, Value)>,
    ) -> Result<(), Fatal> {
        for wanted in &self.kinds {
            let (wanted_version, wanted_kind) = (wanted.resource().api_version(), &wanted.resource().kind);
            match (kind == *wanted_kind, api_version == wanted_version) {
                (true, true) => {
                    found.push((*wanted, document));
                    return Ok(());
                }
                (true, false) if !wanted.has_namesake_in(&api_version) => {
                    return Err(format!("apiVersion: {} is not {wanted_version}", quoted(&api_version)).into());
                }
                (false, true) if kind.eq_ignore_ascii_case(wanted_kind) => {
                    return Err(format!("kind: {} is not {wanted_kind}", quoted(&kind)).into());
                }
                _ => {}
            }
        }
        let is_its_kind = |it: &&Kind| it.resource().kind == kind && it.resource().api_version() == api_version;
        if let Some(other) = self.other_kinds.iter().find(is_its_kind) {
            let manifest = other.parse(document, &files::name(path))?;
            self.others.insert((other.resource().clone(), manifest.object.key().clone()), manifest);
            self.others_found += 1;
        } else {
            self.skipped.insert((api_version, kind));
        }
        Ok(())
    }
}

/// An object's apiVersion, its kind, and the object.
type Item = (String, String, Value);

/// The objects of a document, which may be a List.
pub(super) fn items(mut document: Value) -> Result<Vec<Item>, Fatal> {
    if document.is_null() {
        return Ok(Vec::new());
    }
    let field = |name| document.get(name).and_then(Value::as_str).ok_or_else(|| format!("{name} is missing"));
    let (api_version, kind) = (field("apiVersion")?.to_owned(), field("kind")?.to_owned());
    if let Some(item_kind) = kind.strip_suffix("List")
        && let Some(Value::Array(listed)) = document.get_mut("items").map(Value::take)
    {
        let mut all = Vec::new();
        for mut item in listed {
            // The API server leaves these out of the items of a typed list.
            if let Some(item) = item.as_object_mut().filter(|_| !item_kind.is_empty()) {
                item.entry("apiVersion").or_insert_with(|| api_version.as_str().into());
                item.entry("kind").or_insert_with(|| item_kind.into());
            }
            all.extend(items(item)?);
        }
        return Ok(all);
    }
    Ok(vec![(api_version, kind, document)])
}

impl<'a> Kind<'a> {
    fn resource(self) -> &'a Resource {
        let (Self::ClusterScoped(resource) | Self::Namespaced(resource, _)) = self;
        resource
    }

    /// Other projects reuse the names of built-in kinds, as Calico does with `NetworkPolicy`.
    fn has_namesake_in(self, api_version: &str) -> bool {
        let is_custom = |group: &str| group.contains('.') && !group.contains("k8s");
        !is_custom(&self.resource().group) && api_version.split_once('/').is_some_and(|(group, _)| is_custom(group))
    }

    fn parse<T: DeserializeOwned>(self, document: Value, file: &str) -> Result<Manifest<T>, Fatal> {
        let kind = &self.resource().kind;
        let text = |field| match document.get("metadata").and_then(|metadata| metadata.get(field)) {
            None | Some(Value::Null) => Some(""),
            Some(value) => value.as_str(),
        };
        let no_text = |field| format!("{file}: a {kind} needs a string in metadata.{field}");
        // The Jobs and pods of hooks often leave their name to the API server.
        let name = text("name").and_then(|name| {
            if name.is_empty() && ["Job", "Pod"].contains(&&**kind) { text("generateName") } else { Some(name) }
        });
        let name = name.filter(|name| !name.is_empty()).ok_or_else(|| no_text("name"))?;
        let name = match self {
            Self::ClusterScoped(_) => Name::cluster(name),
            Self::Namespaced(_, default) => {
                let namespace = text("namespace").ok_or_else(|| no_text("namespace"))?;
                Name::namespaced(if namespace.is_empty() { default } else { namespace }, name)
            }
        };
        let origin = format!("{file}: {kind} {}", quoted(&name.to_string()));
        let value = serde_path_to_error::deserialize(document)
            .map_err(|error| format!("{origin}: {}", Unreadable::from(error)))?;
        Ok(Manifest { origin, object: ObjectRef::named(self.resource().clone(), name), value })
    }
}

//! Reads only which objects some files name, of whatever kind, as `kubectl delete -f` does.

use std::{collections::BTreeSet, path::PathBuf};

use serde_json::Value;

use super::{files, reader::items, yaml};
use crate::{Fatal, text::quoted};

#[derive(Debug, PartialEq, Eq)]
pub struct Reference {
    pub group: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    /// Whether Helm printed it, with the annotation that makes `helm uninstall` keep it.
    pub is_kept_by_helm: bool,
}

/// Also returns the subfolders that were not read. A path with no object is an error.
pub fn references(paths: &[PathBuf], recursive: bool) -> Result<(Vec<Reference>, BTreeSet<PathBuf>), Fatal> {
    let (mut found, mut read) = (Vec::new(), Vec::new());
    for path in paths {
        let earlier = found.len();
        for file in files::expand(path, recursive).map_err(|error| format!("{}: {error}", files::name(path)))? {
            let named = files::read(&file).and_then(|text| references_in(&text));
            found.extend(named.map_err(|error| format!("{}: {error}", files::name(&file)))?);
            read.push(file);
        }
        if found.len() == earlier {
            return Err(format!("{}: holds no object", files::name(path)).into());
        }
    }
    Ok((found, files::unread_subfolders(paths, &read)))
}

pub fn references_in(text: &str) -> Result<Vec<Reference>, Fatal> {
    let (mut found, is_of_helm) = (Vec::new(), text.lines().any(|line| line.starts_with("# Source: ")));
    for (number, document) in (1..).zip(yaml::nodes(text)?) {
        let in_document = |error: Fatal| format!("document {number}: {error}");
        for (api_version, kind, object) in items(document.value).map_err(in_document)? {
            found.push(reference(&api_version, kind, &object, is_of_helm).map_err(in_document)?);
        }
    }
    Ok(found)
}

fn reference(api_version: &str, kind: String, object: &Value, is_of_helm: bool) -> Result<Reference, Fatal> {
    let no_text = |field| format!("a {} needs a string in metadata.{field}", quoted(&kind));
    let text = |field| match object.get("metadata").and_then(|metadata| metadata.get(field)) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) => Ok(Some(text.clone()).filter(|text| !text.is_empty())),
        Some(_) => Err(no_text(field)),
    };
    Ok(Reference {
        group: api_version.split_once('/').map_or("", |(group, _)| group).to_owned(),
        namespace: text("namespace")?,
        name: text("name")?.ok_or_else(|| no_text("name"))?,
        is_kept_by_helm: is_of_helm && object.pointer("/metadata/annotations/helm.sh~1resource-policy").is_some(),
        kind,
    })
}

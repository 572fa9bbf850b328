//! Reads `-f` files as kubectl does, and prints manifests.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use serde_saphyr::UserMessageFormatter;

use crate::{Fatal, Name, ObjectRef, Resource, Unreadable, text};

const SIZE_LIMIT: u64 = 8 << 20;

/// One object from a file.
#[derive(Debug)]
pub struct Manifest<T> {
    /// The file, kind and name, to start an error message with.
    pub origin: String,
    pub object: ObjectRef,
    pub value: T,
}

/// Reads the objects of one cluster-scoped kind from files; `-` is standard input.
///
/// Kinds of other API groups are skipped, so that a whole rendered kustomization can be passed.
/// A file with none of the kind is an error, and so is a name that appears twice.
pub fn read<T: DeserializeOwned>(paths: &[PathBuf], resource: &Resource) -> Result<Vec<Manifest<T>>, Fatal> {
    let mut manifests: Vec<Manifest<T>> = Vec::new();
    for path in paths {
        let file = if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() };
        let documents = documents(path, resource).map_err(|error| format!("{file}: {error}"))?;
        for document in documents {
            let name = document.pointer("/metadata/name").and_then(Value::as_str).filter(|name| !name.is_empty());
            let name = name.ok_or_else(|| format!("{file}: a {} has no text in metadata.name", resource.kind))?;
            let object = ObjectRef::unborn(resource.clone(), Name::cluster(name));
            let origin = format!("{file}: {} {}", resource.kind, text::quoted(name));
            if manifests.iter().any(|earlier| earlier.object == object) {
                return Err(format!("{origin}: metadata.name appears twice").into());
            }
            let value = serde_path_to_error::deserialize(document)
                .map_err(|error| format!("{origin}: {}", Unreadable::from(error)))?;
            manifests.push(Manifest { origin, object, value });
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

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn documents(path: &Path, resource: &Resource) -> Result<Vec<Value>, Fatal> {
    let input: Box<dyn Read> = if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if input.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)? as u64 > SIZE_LIMIT {
        return Err(format!("larger than the limit of {} MiB", SIZE_LIMIT >> 20).into());
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    // Many policies may share one anchor. The parser's absolute limits still hold.
    let options = serde_saphyr::options! { budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false } };
    let documents: Vec<Value> = serde_saphyr::from_str_multiple_with_options(&text, options)
        .map_err(|error| error.without_snippet().render_with_formatter(&UserMessageFormatter))?;
    let mut found = Vec::new();
    for (number, document) in (1..).zip(documents) {
        collect(document, resource, &mut found).map_err(|error| format!("document {number}: {error}"))?;
    }
    if found.is_empty() {
        return Err(format!("holds no {} of {}", resource.kind, resource.api_version()).into());
    }
    Ok(found)
}

fn collect(mut document: Value, resource: &Resource, found: &mut Vec<Value>) -> Result<(), Fatal> {
    if document.is_null() {
        return Ok(());
    }
    let field = |name| document.get(name).and_then(Value::as_str).ok_or_else(|| format!("{name} is missing"));
    let (api_version, kind) = (field("apiVersion")?.to_owned(), field("kind")?.to_owned());
    if kind.ends_with("List")
        && let Some(Value::Array(items)) = document.get_mut("items").map(Value::take)
    {
        return items.into_iter().try_for_each(|item| collect(item, resource, found));
    }
    match (kind == resource.kind, api_version == resource.api_version()) {
        (true, true) => found.push(document),
        (true, false) => {
            return Err(format!("apiVersion: {} is not {}", text::quoted(&api_version), resource.api_version()).into());
        }
        (false, true) if kind.eq_ignore_ascii_case(&resource.kind) => {
            return Err(format!("kind: {} is not {}", text::quoted(&kind), resource.kind).into());
        }
        // Skipping a misspelt kind in silence would make a preview look clean.
        (false, true) => tracing::warn!("skipping kind {}, which is not {}", text::quoted(&kind), resource.kind),
        (false, false) => {}
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const THINGS: Resource = Resource::new("example.com", "v1", "Thing", "things");
    const THING: &str = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec: {hold: yes}\n";

    fn specs(content: &[u8]) -> Result<Vec<Value>, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        let manifests = read::<Value>(&[file.path().to_owned()], &THINGS).map_err(|error| error.to_string())?;
        Ok(manifests.iter().map(|manifest| manifest.value["spec"].clone()).collect())
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let windows = format!("\u{feff}{}", THING.replace('\n', "\r\n"));
        let object =
            json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": {"hold": true}});
        let files = [
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.into_bytes(),
            [b"# caf\xe9 in Windows-1252\n", THING.as_bytes()].concat(),
            format!("---\n# nothing\n---\napiVersion: v1\nkind: ConfigMap\n---\n{THING}---\n").into_bytes(),
            format!("{THING}shared: [&one 1, {}]", ["*one"; 200].join(", ")).into_bytes(),
            json!({"apiVersion": "v1", "kind": "List", "items": [object]}).to_string().into_bytes(),
        ];
        for file in files {
            assert_eq!(specs(&file), Ok(vec![json!({"hold": true})]), "{}", String::from_utf8_lossy(&file));
        }
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        let cases = [
            (String::new(), "holds no Thing"),
            (format!("{THING}{THING}"), "line 5"),
            (format!("{THING}---\n{THING}"), "appears twice"),
            (format!("{THING}---\nkind: Thing"), "document 2: apiVersion is missing"),
            (THING.replace("/v1", "/v2"), "is not example.com/v1"),
            (format!("{THING}---\n{}", THING.replace("Thing", "thing")), "is not Thing"),
            ("#".repeat(9 << 20), "limit of 8 MiB"),
        ];
        for (file, cause) in cases {
            let error = specs(file.as_bytes()).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}

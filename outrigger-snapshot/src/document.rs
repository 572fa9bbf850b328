//! Parses a file into objects. It may hold single objects, lists and bare arrays, in any number.

use std::{borrow::Cow, fmt};

use outrigger_common::manifest;
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, SeqAccess},
};
use serde_json::{Map, Value};

use super::{files::File, kinds::ObjectType, object::Object};

#[derive(Default)]
pub(crate) struct Contents {
    /// Values that are not Kubernetes objects are here too, with no name.
    pub objects: Vec<Object>,
    /// Whether any document is a list with `items`, as the API server and kubectl write them.
    pub has_list: bool,
    /// Whether any document is a bare array.
    pub has_array: bool,
    /// The item type of each list such as `JobList`, which is the API server's own answer.
    pub typed_lists: Vec<ObjectType>,
}

pub(crate) fn parse(file: &File) -> Result<Contents, String> {
    let text = without_warnings(file.text()?);
    // To YAML, such a line is just another key.
    if let Some(index) = text.lines().position(|line| line.starts_with("Error from server")) {
        return Err(format!("line {} is an error from kubectl, so some objects are missing", index + 1));
    }
    let documents = if file.is_json(&text) { json(&text) } else { manifest::documents(&text) }?;
    let mut contents = Contents::default();
    documents.into_iter().try_for_each(|document| contents.add(document))?;
    Ok(contents)
}

/// Empties the lines that `kubectl get 2>&1` adds to its output. Line numbers stay the same.
pub(crate) fn without_warnings(text: Cow<'_, str>) -> Cow<'_, str> {
    // klog starts a line as in `W0301 12:00:00.000000`.
    let is_warning = |line: &str| match line.as_bytes() {
        [b'I' | b'W' | b'E', a, b, c, d, b' ', _, _, b':', ..] => [a, b, c, d].into_iter().all(u8::is_ascii_digit),
        _ => line.starts_with("Warning: "),
    };
    if !text.lines().any(is_warning) {
        return text;
    }
    text.split_inclusive('\n').map(|line| if is_warning(line) { "\n" } else { line }).collect()
}

fn json(text: &str) -> Result<Vec<Document>, String> {
    let documents = serde_json::Deserializer::from_str(text).into_iter();
    documents.collect::<Result<_, _>>().map_err(|error| error.to_string())
}

impl Contents {
    fn add(&mut self, document: Document) -> Result<(), String> {
        match document {
            Document::Null | Document::Scalar => {}
            Document::Array(items) => {
                self.has_array = true;
                self.objects.extend(items);
            }
            Document::Mapping { fields, items } => {
                let fields = Value::Object(fields);
                let text = |pointer| fields.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
                let (api_version, kind) = (text("/apiVersion"), text("/kind"));
                let Some(mut items) = items.filter(|_| text("/metadata/name").is_empty()) else {
                    self.objects.push(fields.into());
                    return Ok(());
                };
                // YAML that is cut short often still parses. A list's kind comes after its items.
                if !api_version.is_empty() && !kind.ends_with("List") {
                    return Err("a list has no kind that ends in List, so the file may be cut short".to_owned());
                }
                if !text("/metadata/continue").is_empty() {
                    return Err("it holds only one page of a list".to_owned());
                }
                if let Some(kind) = kind.strip_suffix("List").filter(|kind| !kind.is_empty()) {
                    let item_type = ObjectType::new(api_version, kind);
                    for item in &mut items {
                        item.type_meta.get_or_insert_with(|| item_type.clone());
                    }
                    self.typed_lists.push(item_type);
                }
                if kind == "List" && items.iter().any(|item| item.type_meta.is_none()) {
                    return Err("an item of its List has no apiVersion or no kind".to_owned());
                }
                self.has_list = true;
                self.objects.extend(items);
            }
        }
        Ok(())
    }
}

enum Document {
    Null,
    Scalar,
    Array(Vec<Object>),
    Mapping { fields: Map<String, Value>, items: Option<Vec<Object>> },
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DocumentVisitor)
    }
}

struct DocumentVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $scalar:ty),*) => {
        $(fn $method<E: de::Error>(self, _: $scalar) -> Result<Document, E> {
            Ok(Document::Scalar)
        })*
    };
}

impl<'de> de::Visitor<'de> for DocumentVisitor {
    type Value = Document;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Kubernetes object or a list")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E: de::Error>(self) -> Result<Document, E> {
        Ok(Document::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Document, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Document::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Document, A::Error> {
        let (mut fields, mut items) = (Map::new(), None);
        while let Some(key) = entries.next_key::<String>()? {
            if key != "items" {
                fields.insert(key, entries.next_value()?);
                continue;
            }
            items = match entries.next_value()? {
                Document::Array(items) => Some(items),
                // Go writes null for a list with no items.
                Document::Null => Some(Vec::new()),
                Document::Scalar | Document::Mapping { .. } => None,
            };
        }
        Ok(Document::Mapping { fields, items })
    }
}

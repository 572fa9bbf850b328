//! YAML as kubectl reads it, which is not always as the specification says.
//!
//! To kubectl, `0443` is octal and the key `on` is `true`, and so they are here. Where kubectl would drop
//! something that the author wrote, we refuse: `run --once -f` acts on the file, so neither reading is safe.

use std::{collections::BTreeSet, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, Value};
use serde_saphyr::{DuplicateKeyPolicy, MergeKeyPolicy, Options, Spanned};

use super::{errors::describe_error, scalars::quote_strings};
use crate::text::quoted;

const MERGE: &str = "<<";

/// A document, or a part of one.
pub(super) struct Node {
    pub value: Value,
    /// The first reason why `value` may not be what its author meant.
    pub ambiguity: Option<String>,
}

/// Mappings and sequences inside each other. It is serde_json's own limit.
const NESTING: usize = 128;

/// Every document of `text`. An error says where it is, and quotes nothing.
pub fn documents<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, String> {
    parse(text, serde_saphyr::options! {})
}

/// The same, with the places where the author may have meant something else.
pub(super) fn nodes(text: &str) -> Result<Vec<Node>, String> {
    if let Some(line) = dropped_line(text.as_bytes()) {
        return Err(format!("line {line}: kubectl ignores what follows \"...\"; separate documents with ---"));
    }
    let options = serde_saphyr::options! {
        merge_keys: MergeKeyPolicy::AsOrdinary,
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
    };
    parse(text, options)
}

fn parse<T: DeserializeOwned>(text: &str, mut options: Options) -> Result<Vec<T>, String> {
    options.legacy_octal_numbers = true;
    options.emit_comments = false;
    // One List may be the whole file, and many policies may share one anchor. So the file's size limits everything,
    // including what aliases expand to.
    options.budget = serde_saphyr::budget! {
        max_aliases: usize::MAX,
        max_anchors: usize::MAX,
        max_merge_keys: usize::MAX,
        max_depth: NESTING,
        max_documents: usize::MAX,
        max_events: usize::MAX,
        max_nodes: text.len() + 2_000_000,
        max_total_scalar_bytes: text.len() * 2 + (64 << 20),
        enforce_alias_anchor_ratio: false,
    };
    serde_saphyr::from_str_multiple_with_options(&quote_strings(text), options).map_err(|error| describe_error(&error))
}

/// kubectl splits a file at `---`, and reads only the first document of each part.
fn dropped_line(text: &[u8]) -> Option<usize> {
    let lines = (1..).zip(text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end));
    let mut has_ended = false;
    for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.trim_ascii_start().starts_with(b"#")) {
        let is_end = line == b"..." || line.starts_with(b"... ");
        if has_ended && !is_end && !line.starts_with(b"---") {
            return Some(number);
        }
        has_ended = is_end;
    }
    None
}

/// A map whose entries arrive in the order in which they were written.
#[derive(Default)]
struct Mapping {
    entries: Map<String, Value>,
    /// The keys that did not come from a merge.
    written: BTreeSet<String>,
}

impl Mapping {
    fn insert(&mut self, key: Spanned<Value>, value: Value) -> Result<(), String> {
        let key = match key.value {
            // In quotes it takes up more room, and is an ordinary key.
            Value::String(text) if text == MERGE && key.defined.span().len() == MERGE.len() as u64 => {
                return self.merge(value);
            }
            Value::String(text) => text,
            Value::Bool(truth) => truth.to_string(),
            Value::Number(number) if !number.is_f64() => number.to_string(),
            _ => return Err("a key is not a string; put it in quotes".to_owned()),
        };
        if !self.written.insert(key.clone()) {
            return Err(format!("the key {} appears twice", quoted(&key)));
        }
        self.entries.insert(key, value);
        Ok(())
    }

    fn merge(&mut self, sources: Value) -> Result<(), String> {
        let sources = if let Value::Array(list) = sources { list } else { vec![sources] };
        let mut merged = Map::new();
        // In a list of maps, the first one wins.
        for source in sources.into_iter().rev() {
            let Value::Object(source) = source else { return Err("<< takes a map, or a list of maps".to_owned()) };
            merged.extend(source);
        }
        let overwritten =
            merged.iter().find(|(key, value)| self.entries.get(*key).is_some_and(|earlier| earlier != *value));
        let outcome = overwritten.map_or(Ok(()), |(key, _)| {
            Err(format!(
                "kubectl lets << overwrite the {} that is written before it, and other tools don't; move << to the top of its map",
                quoted(key)
            ))
        });
        self.entries.extend(merged);
        outcome
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! visit_scalars {
    ($($method:ident($scalar:ty)),+) => {$(
        fn $method<E>(self, scalar: $scalar) -> Result<Node, E> {
            Ok(Node { value: scalar.into(), ambiguity: None })
        }
    )+};
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    visit_scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node { value: Value::Null, ambiguity: None })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (mut items, mut ambiguity) = (Vec::new(), None);
        while let Some(item) = access.next_element::<Node>()? {
            ambiguity = ambiguity.or(item.ambiguity);
            items.push(item.value);
        }
        Ok(Node { value: items.into(), ambiguity })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (mut mapping, mut ambiguity) = (Mapping::default(), None);
        while let Some((key, entry)) = access.next_entry::<Spanned<Value>, Node>()? {
            let line = key.defined.line();
            let refusal = mapping.insert(key, entry.value).err().map(|why| format!("line {line}: {why}"));
            ambiguity = ambiguity.or(entry.ambiguity).or(refusal);
        }
        Ok(Node { value: mapping.entries.into(), ambiguity })
    }
}

//! Reduces a document one object at a time, so that a list is never in memory as a tree.

use std::{cell::Cell, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, MapAccess, SeqAccess},
};
use serde_json::{Map, Value};

use super::{
    limits,
    object::{Object, text},
    packed::Packer,
};

pub(crate) enum Document {
    Null,
    Scalar,
    Object(Box<Object>),
    Array(Vec<Object>),
    List(Box<List>),
}

pub(crate) struct List {
    pub api_version: String,
    pub kind: String,
    pub is_one_page: bool,
    pub items: Vec<Object>,
}

pub(crate) struct Reducer<'a> {
    packer: Packer,
    objects: usize,
    /// The reader's count of the bytes of the current object.
    in_object: &'a Cell<u64>,
}

impl<'a> Reducer<'a> {
    pub fn new(in_object: &'a Cell<u64>) -> Self {
        Self { packer: Packer::default(), objects: 0, in_object }
    }

    fn reduce<E: de::Error>(&mut self, value: Value) -> Result<Object, E> {
        self.in_object.set(0);
        self.objects += 1;
        if self.objects > limits::OBJECTS {
            return Err(E::custom(format!("it holds more than the limit of {} objects", limits::OBJECTS)));
        }
        Object::new(value, &mut self.packer).map_err(E::custom)
    }
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        (&mut Reducer::new(&Cell::default())).deserialize(deserializer)
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reducer<'_> {
    type Value = Document;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Document, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident: $scalar:ty),*) => {
        $(fn $method<E: de::Error>(self, _: $scalar) -> Result<Document, E> {
            Ok(Document::Scalar)
        })*
    };
}

impl<'de> de::Visitor<'de> for &mut Reducer<'_> {
    type Value = Document;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Kubernetes object or a list")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E: de::Error>(self) -> Result<Document, E> {
        Ok(Document::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Document, A::Error> {
        let mut objects = Vec::new();
        while let Some(item) = items.next_element()? {
            objects.push(self.reduce(item)?);
        }
        Ok(Document::Array(objects))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Document, A::Error> {
        let (mut fields, mut items) = (Map::new(), None);
        while let Some(key) = entries.next_key::<String>()? {
            if key != "items" {
                fields.insert(key, entries.next_value()?);
                continue;
            }
            items = match entries.next_value_seed(&mut *self)? {
                Document::Array(items) => Some(items),
                // Go writes null for a list with no items.
                Document::Null => Some(Vec::new()),
                Document::Scalar | Document::Object(_) | Document::List(_) => None,
            };
        }
        let fields = Value::Object(fields);
        let in_metadata = |key| fields.get("metadata").and_then(|metadata| text(metadata, key));
        let Some(items) = items.filter(|_| in_metadata("name").is_none()) else {
            return Ok(Document::Object(self.reduce(fields)?.into()));
        };
        let [api_version, kind] = ["apiVersion", "kind"].map(|key| text(&fields, key).unwrap_or_default().to_owned());
        Ok(Document::List(List { api_version, kind, is_one_page: in_metadata("continue").is_some(), items }.into()))
    }
}

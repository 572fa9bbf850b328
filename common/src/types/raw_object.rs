//! An object that is not parsed yet.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;

use crate::{Error, Name, ObjectRef, Resource, text};

/// An object's JSON and its identity. Projections are parsed from it one at a time, so that an
/// odd object fails alone instead of failing its whole list.
#[derive(Clone, Debug)]
pub(crate) struct RawObject {
    pub metadata: RawMetadata,
    json: Box<str>,
}

/// An object of which only the metadata is read.
#[derive(Deserialize)]
pub(crate) struct PartialObject {
    #[serde(default)]
    pub metadata: RawMetadata,
}

/// What the engine itself reads of an object.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RawMetadata {
    name: Option<Box<str>>,
    namespace: Option<Box<str>>,
    uid: Option<Box<str>>,
    resource_version: Option<Box<str>>,
    deletion_timestamp: Option<de::IgnoredAny>,
    deletion_grace_period_seconds: Option<i64>,
    finalizers: Option<Vec<de::IgnoredAny>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifecycle {
    Alive,
    /// Deleted, but a finalizer or a grace period holds it.
    Terminating,
    /// Deleted, and nothing holds it. The answer to the write that removes an object still shows it.
    Removed,
}

impl RawObject {
    /// `object` must have been parsed from `json`.
    pub fn new(object: PartialObject, json: &str) -> Self {
        Self { metadata: object.metadata, json: json.into() }
    }

    pub fn parse(json: &str) -> serde_json::Result<Self> {
        Ok(Self::new(serde_json::from_str(json)?, json))
    }

    pub fn json(&self) -> &str {
        &self.json
    }

    /// Refuses a response that is not the object that was asked for.
    pub fn named(self, name: &str) -> Result<Self, Error> {
        if self.metadata.name.as_deref() == Some(name) {
            return Ok(self);
        }
        Err(Error::unexpected_response(format_args!("it is not the object {}", text::quoted(name))))
    }
}

/// For an object inside another value. It takes one more pass than [`RawObject::parse`], to find the object's end.
impl<'de> Deserialize<'de> for RawObject {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(<&RawValue>::deserialize(deserializer)?.get()).map_err(de::Error::custom)
    }
}

impl RawMetadata {
    pub fn version(&self) -> &str {
        self.resource_version.as_deref().unwrap_or_default()
    }

    pub fn name(&self) -> Name {
        self.name_in(self.namespace.as_deref().map(Arc::from))
    }

    pub fn lifecycle(&self) -> Lifecycle {
        let held = self.finalizers.as_ref().is_some_and(|finalizers| !finalizers.is_empty())
            || self.deletion_grace_period_seconds.is_some_and(|seconds| seconds > 0);
        match self.deletion_timestamp {
            None => Lifecycle::Alive,
            Some(_) if held => Lifecycle::Terminating,
            Some(_) => Lifecycle::Removed,
        }
    }

    pub fn object(&self, resource: &Arc<Resource>) -> ObjectRef {
        self.object_beside(resource, &mut None)
    }

    /// Shares the string in `namespace` if it is this object's, and otherwise replaces it. A list is sorted by namespace.
    pub fn object_beside(&self, resource: &Arc<Resource>, namespace: &mut Option<Arc<str>>) -> ObjectRef {
        if namespace.as_deref() != self.namespace.as_deref() {
            *namespace = self.namespace.as_deref().map(Arc::from);
        }
        let uid = self.uid.as_deref().unwrap_or_default();
        let object = ObjectRef::stored(resource.clone(), self.name_in(namespace.clone()), uid, self.version());
        if self.lifecycle() == Lifecycle::Alive { object } else { object.terminating() }
    }

    fn name_in(&self, namespace: Option<Arc<str>>) -> Name {
        Name { namespace, name: self.name.as_deref().unwrap_or_default().into() }
    }
}

//! An object that is not parsed yet.

use std::{borrow::Cow, sync::Arc};

use kube::{api::ObjectMeta, core::DynamicResourceScope};
use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;

use crate::{Error, Name, ObjectRef, Resource, text};

/// An object's JSON and its identity. Projections are parsed from it one at a time, so that an
/// odd object fails alone instead of failing its whole list.
#[derive(Clone, Debug)]
pub(crate) struct RawObject {
    identity: Box<ObjectMeta>,
    json: Box<RawValue>,
    pub lifecycle: Lifecycle,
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
    pub fn json(&self) -> &str {
        self.json.get()
    }

    pub fn version(&self) -> &str {
        self.identity.resource_version.as_deref().unwrap_or_default()
    }

    pub fn name(&self) -> Name {
        let ObjectMeta { name, namespace, .. } = &*self.identity;
        Name { namespace: namespace.as_deref().map(Arc::from), name: name.as_deref().unwrap_or_default().into() }
    }

    /// Refuses a response that is not the object that was asked for.
    pub fn named(self, name: &str) -> Result<Self, Error> {
        if self.identity.name.as_deref() == Some(name) {
            return Ok(self);
        }
        Err(Error::unexpected_response(format_args!("it is not the object {}", text::quoted(name))))
    }

    pub fn object(&self, resource: &Arc<Resource>) -> ObjectRef {
        self.object_beside(resource, &mut None)
    }

    /// Shares the string in `namespace` if it is this object's, and otherwise replaces it. A list is sorted by namespace.
    pub fn object_beside(&self, resource: &Arc<Resource>, namespace: &mut Option<Arc<str>>) -> ObjectRef {
        let ObjectMeta { name, uid, .. } = &*self.identity;
        if namespace.as_deref() != self.identity.namespace.as_deref() {
            *namespace = self.identity.namespace.as_deref().map(Arc::from);
        }
        let name = Name { namespace: namespace.clone(), name: name.as_deref().unwrap_or_default().into() };
        let uid = uid.as_deref().unwrap_or_default();
        let object = ObjectRef::stored(resource.clone(), name, uid, self.version());
        if self.lifecycle == Lifecycle::Alive { object } else { object.terminating() }
    }
}

impl<'de> Deserialize<'de> for RawObject {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Envelope {
            #[serde(default)]
            metadata: Metadata,
        }

        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Metadata {
            name: Option<String>,
            namespace: Option<String>,
            uid: Option<String>,
            resource_version: Option<String>,
            deletion_timestamp: Option<de::IgnoredAny>,
            deletion_grace_period_seconds: Option<i64>,
            finalizers: Option<Vec<de::IgnoredAny>>,
        }

        let json = Box::<RawValue>::deserialize(deserializer)?;
        let Envelope { metadata } = serde_json::from_str(json.get()).map_err(de::Error::custom)?;
        let held = metadata.finalizers.is_some_and(|finalizers| !finalizers.is_empty())
            || metadata.deletion_grace_period_seconds.is_some_and(|seconds| seconds > 0);
        let lifecycle = match metadata.deletion_timestamp {
            None => Lifecycle::Alive,
            Some(_) if held => Lifecycle::Terminating,
            Some(_) => Lifecycle::Removed,
        };
        let identity = Box::new(ObjectMeta {
            name: metadata.name,
            namespace: metadata.namespace,
            uid: metadata.uid,
            resource_version: metadata.resource_version,
            ..ObjectMeta::default()
        });
        Ok(Self { identity, json, lifecycle })
    }
}

impl kube::Resource for RawObject {
    type DynamicType = Resource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &Resource) -> Cow<'_, str> {
        Cow::Borrowed(&resource.kind)
    }

    fn group(resource: &Resource) -> Cow<'_, str> {
        Cow::Borrowed(&resource.group)
    }

    fn version(resource: &Resource) -> Cow<'_, str> {
        Cow::Borrowed(&resource.version)
    }

    fn plural(resource: &Resource) -> Cow<'_, str> {
        Cow::Borrowed(&resource.plural)
    }

    fn meta(&self) -> &ObjectMeta {
        &self.identity
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.identity
    }
}

//! An object in a watch event, in the form that kube's `Api` needs.

use std::borrow::Cow;

use kube::core::{DynamicResourceScope, ObjectMeta};
use serde::Deserialize;

use crate::{Resource, types::RawObject};

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "RawObject")]
pub(super) struct Watched {
    pub raw: RawObject,
    /// Only the resourceVersion, which is all that the watcher reads.
    metadata: Box<ObjectMeta>,
}

impl From<RawObject> for Watched {
    fn from(raw: RawObject) -> Self {
        let resource_version = Some(raw.metadata.version().to_owned());
        Self { raw, metadata: Box::new(ObjectMeta { resource_version, ..ObjectMeta::default() }) }
    }
}

impl kube::Resource for Watched {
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
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

//! An object as `why` reads it: its metadata, and the other fields that the caller asks for.

use std::{collections::BTreeMap, rc::Rc};

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ManagedFieldsEntry;
use outrigger_common::{
    Error, ObjectRef,
    kinds::{ObservedCondition, or_default},
};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::value::RawValue;

/// `T` is parsed from the whole object. The default keeps nothing but the metadata.
pub struct Object<T = IgnoredAny> {
    pub id: ObjectRef,
    pub metadata: Metadata,
    pub fields: T,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    #[serde(deserialize_with = "or_default")]
    pub labels: BTreeMap<String, String>,
    #[serde(deserialize_with = "or_default")]
    pub finalizers: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub owner_references: Vec<OwnerReference>,
    /// For a pod, this is the end of its grace period.
    pub deletion_timestamp: Option<Timestamp>,
    pub deletion_grace_period_seconds: Option<i64>,
    /// Most of a list's bytes, so it is kept only for an object that is terminating.
    managed_fields: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OwnerReference {
    pub uid: String,
    pub block_owner_deletion: Option<bool>,
}

/// An object of which only `status.conditions` matters.
#[derive(Deserialize)]
pub struct WithConditions {
    #[serde(default, deserialize_with = "or_default")]
    pub status: Conditions,
}

#[derive(Default, Deserialize)]
pub struct Conditions {
    #[serde(default, deserialize_with = "or_default")]
    pub conditions: Vec<ObservedCondition>,
}

/// The objects that could be read, and why there may be more.
pub struct Listing<T = IgnoredAny> {
    pub objects: Vec<Rc<Object<T>>>,
    pub error: Option<Error>,
}

impl<T: DeserializeOwned> Object<T> {
    pub(super) fn parse(id: ObjectRef, json: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Envelope {
            metadata: Metadata,
        }

        let Envelope { mut metadata } = serde_json::from_str(json)?;
        metadata.managed_fields.take_if(|_| !id.is_terminating());
        Ok(Self { id, metadata, fields: serde_json::from_str(json)? })
    }
}

impl Metadata {
    pub fn managed_fields(&self) -> Vec<ManagedFieldsEntry> {
        self.managed_fields.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }
}

impl Conditions {
    pub fn find(&self, type_: &str) -> Option<&ObservedCondition> {
        self.conditions.iter().find(|condition| condition.type_() == type_)
    }
}

//! An object as `why` reads it: its metadata, and the other fields that the caller asks for.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use outrigger_common::{
    ObjectRef,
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
    pub creation_timestamp: Option<Timestamp>,
    pub generation: Option<i64>,
    /// For a pod, this is the end of its grace period.
    pub deletion_timestamp: Option<Timestamp>,
    pub deletion_grace_period_seconds: Option<i64>,
    /// Most of a list's bytes, so it is kept only for an object that is terminating.
    managed_fields: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OwnerReference {
    pub kind: String,
    pub name: String,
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

pub type Listing<T = IgnoredAny> = outrigger_common::Listing<Object<T>>;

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

impl<T> Object<T> {
    /// A dump that was written by hand may lack UIDs.
    pub fn is_owned_by(&self, owner: &ObjectRef) -> bool {
        self.metadata.owner_references.iter().any(|it| match (&*it.uid, owner.uid()) {
            ("", _) | (_, "") => it.kind == owner.resource().kind && it.name == owner.name(),
            (ours, theirs) => ours == theirs,
        })
    }
}

impl Metadata {
    /// When it was deleted, which for a pod is before its deletionTimestamp.
    pub fn deleted_at(&self) -> Option<Timestamp> {
        let grace = SignedDuration::from_secs(self.deletion_grace_period_seconds.unwrap_or_default());
        self.deletion_timestamp?.checked_sub(grace).ok()
    }

    /// The JSON of that list.
    pub fn managed_fields(&self) -> Option<&str> {
        self.managed_fields.as_deref().map(RawValue::get)
    }
}

impl Conditions {
    pub fn find(&self, type_: &str) -> Option<&ObservedCondition> {
        self.conditions.iter().find(|condition| condition.type_() == type_)
    }
}

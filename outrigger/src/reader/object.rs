//! An object as `why` reads it: its metadata, and the other fields that the caller asks for.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use outrigger_common::{
    Name, ObjectRef,
    kinds::{ObservedCondition, Present, or_default},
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
    pub annotations: Annotations,
    #[serde(deserialize_with = "or_default")]
    pub finalizers: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub owner_references: Vec<OwnerReference>,
    pub creation_timestamp: Option<Timestamp>,
    pub generation: Option<i64>,
    /// For a pod, this is the end of its grace period.
    pub deletion_timestamp: Option<Timestamp>,
    pub deletion_grace_period_seconds: Option<i64>,
    /// Most of a list's bytes, so it is kept only for an object that is terminating or has a finalizer.
    managed_fields: Option<Box<RawValue>>,
}

/// Those that say who installed the object. The others can be large, and can hold a Secret's data.
#[derive(Default, Deserialize)]
pub struct Annotations {
    #[serde(rename = "meta.helm.sh/release-name")]
    release_name: Option<Box<str>>,
    #[serde(rename = "meta.helm.sh/release-namespace")]
    release_namespace: Option<Box<str>>,
    #[serde(rename = "helm.sh/resource-policy")]
    pub resource_policy: Present,
    #[serde(rename = "argocd.argoproj.io/tracking-id")]
    pub argo_cd_tracking_id: Option<Box<str>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OwnerReference {
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub block_owner_deletion: Option<bool>,
    pub controller: Option<bool>,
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

/// What identifies an object, whatever its version and however it was read.
pub type Place = (String, Name);

pub fn place(object: &ObjectRef) -> Place {
    (object.resource().to_string(), object.key().clone())
}

pub type Listing<T = IgnoredAny> = outrigger_common::Listing<Object<T>>;

impl<T: DeserializeOwned> Object<T> {
    pub(super) fn parse(id: ObjectRef, json: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Envelope {
            metadata: Metadata,
        }

        let Envelope { mut metadata } = serde_json::from_str(json)?;
        metadata.managed_fields.take_if(|_| !id.is_terminating() && metadata.finalizers.is_empty());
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

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    /// The Helm release that installed it. Controllers copy these annotations to the objects that they create.
    pub fn release(&self) -> Option<Name> {
        let Annotations { release_namespace, release_name, .. } = &self.annotations;
        let release = Name::namespaced(release_namespace.as_deref()?, release_name.as_deref()?);
        self.owner_references.iter().all(|owner| owner.controller != Some(true)).then_some(release)
    }

    /// The OLM packages that it came with, as `PACKAGE.NAMESPACE`.
    pub fn packages(&self) -> impl Iterator<Item = &str> {
        self.labels.keys().filter_map(|key| key.strip_prefix("operators.coreos.com/"))
    }

    /// The ClusterServiceVersion that OLM created it for.
    pub fn csv(&self) -> Option<Name> {
        let csv = Name::namespaced(self.label("olm.owner.namespace")?, self.label("olm.owner")?);
        self.label("olm.owner.kind").is_none_or(|kind| kind == "ClusterServiceVersion").then_some(csv)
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

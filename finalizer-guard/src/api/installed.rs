//! A guard as the cluster has it.

use outrigger_common::Unreadable;
use serde::Deserialize;
use serde_json::Value;

use super::{
    fields,
    resource::GroupResource,
    spec::{Guarded, Spec},
    status::Status,
    validate::FieldError,
};

#[derive(Deserialize)]
#[serde(from = "Value")]
pub struct Found(pub Result<Installed, UnreadableGuard>);

#[derive(Deserialize)]
pub struct Installed {
    pub metadata: Metadata,
    pub spec: Spec,
    #[serde(default)]
    pub status: Status,
    /// A mistake that `spec` does not show, because parsing ignores it.
    #[serde(skip)]
    pub typo: Option<FieldError>,
}

#[derive(Deserialize)]
pub struct Metadata {
    pub generation: i64,
}

/// A guard that does not parse. Its operator may well be running, so it still protects its objects.
pub struct UnreadableGuard {
    pub why: Unreadable,
    /// `None` if this is a part that does not parse.
    resources: Option<Vec<Guarded>>,
}

impl UnreadableGuard {
    pub fn may_list(&self, resource: &GroupResource) -> bool {
        self.resources.as_ref().is_none_or(|listed| listed.iter().any(|it| it.group_resource() == *resource))
    }
}

impl From<Unreadable> for UnreadableGuard {
    fn from(why: Unreadable) -> Self {
        Self { why, resources: None }
    }
}

impl From<Value> for Found {
    fn from(guard: Value) -> Self {
        let parsed = serde_path_to_error::deserialize(&guard);
        Self(parsed.map(|parsed| Installed { typo: fields::check(&guard).err(), ..parsed }).map_err(|error| {
            UnreadableGuard {
                why: error.into(),
                resources: guard.pointer("/spec/resources").and_then(|listed| Vec::deserialize(listed).ok()),
            }
        }))
    }
}

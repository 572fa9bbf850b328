//! The fields of an OperatorGroup that the plan needs.

use jiff::Timestamp;
use outrigger_common::{
    Resource,
    kinds::{ObservedCondition, or_default},
};
use serde::Deserialize;

use super::words::Words;

pub const OPERATOR_GROUPS: Resource = Resource::new("operators.coreos.com", "v1", "OperatorGroup", "operatorgroups");

#[derive(Debug, Deserialize)]
pub struct OperatorGroup {
    metadata: Metadata,
    spec: Option<Spec>,
    status: Option<Status>,
}

#[derive(Debug, Deserialize)]
struct Status {
    #[serde(default, deserialize_with = "or_default")]
    conditions: Vec<ObservedCondition>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    service_account_name: Option<Box<str>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    creation_timestamp: Option<Timestamp>,
}

impl OperatorGroup {
    pub fn created(&self) -> Option<Timestamp> {
        self.metadata.creation_timestamp
    }

    /// OLM gives a group a condition only while something is wrong with it.
    pub fn complaints(&self) -> impl Iterator<Item = Words> {
        self.status.iter().flat_map(|status| &status.conditions).map(Words::from)
    }

    /// The ServiceAccount as which OLM installs operators here, instead of as itself.
    pub fn service_account(&self) -> Option<&str> {
        self.spec.as_ref()?.service_account_name.as_deref().filter(|name| !name.is_empty())
    }
}

//! The fields of an OperatorGroup that the plan needs.

use jiff::Timestamp;
use outrigger_common::Resource;
use serde::Deserialize;

pub const OPERATOR_GROUPS: Resource =
    Resource::new("operators.coreos.com", "v1", "OperatorGroup", "operatorgroups").metadata_only();

#[derive(Debug, Deserialize)]
pub struct OperatorGroup {
    metadata: Metadata,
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
}

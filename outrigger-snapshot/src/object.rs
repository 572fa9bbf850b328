//! One object of a snapshot: its compact JSON, and the metadata that reads select on.

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::kinds::ObjectType;

pub(crate) struct Object {
    /// The items of a typed list can lack this.
    pub type_meta: Option<ObjectType>,
    pub namespace: Option<String>,
    /// Empty for a value that is not a Kubernetes object.
    pub name: String,
    pub uid: String,
    pub resource_version: u64,
    pub labels: BTreeMap<String, String>,
    /// The object was read no earlier than this.
    pub newest_time: Option<Timestamp>,
    pub json: String,
}

impl From<Value> for Object {
    fn from(mut value: Value) -> Self {
        // Without a resourceVersion, a controller takes an object for one that is yet to be created.
        if let Some(Value::Object(metadata)) = value.get_mut("metadata") {
            let version = metadata.entry("resourceVersion").or_insert(Value::Null);
            if version.as_str().is_none_or(str::is_empty) {
                *version = version.as_u64().unwrap_or(1).to_string().into();
            }
        }
        let text = |pointer| value.pointer(pointer).and_then(Value::as_str).filter(|text| !text.is_empty());
        let labels = value.pointer("/metadata/labels").and_then(Value::as_object).into_iter().flatten();
        Self {
            type_meta: text("/apiVersion").zip(text("/kind")).map(|(version, kind)| ObjectType::new(version, kind)),
            namespace: text("/metadata/namespace").map(str::to_owned),
            name: text("/metadata/name").unwrap_or_default().to_owned(),
            uid: text("/metadata/uid").unwrap_or_default().to_owned(),
            resource_version: text("/metadata/resourceVersion").and_then(|text| text.parse().ok()).unwrap_or_default(),
            labels: labels.map(|(key, value)| (key.clone(), value.as_str().unwrap_or_default().to_owned())).collect(),
            newest_time: value.get("metadata").and_then(newest_time).max(newest_status_time(&value)),
            json: value.to_string(),
        }
    }
}

/// A list is reduced one item at a time, so that a large one is never in memory as a tree.
impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Self::from)
    }
}

fn newest_time(metadata: &Value) -> Option<Timestamp> {
    // During a grace period, the deletionTimestamp is in the future.
    let grace = metadata.get("deletionGracePeriodSeconds").and_then(Value::as_u64).unwrap_or_default();
    let deleted =
        time(metadata.get("deletionTimestamp")).and_then(|end| end.checked_sub(Duration::from_secs(grace)).ok());
    let updates = items(metadata, "managedFields").map(|update| update.get("time"));
    updates.chain([metadata.get("creationTimestamp")]).filter_map(time).max().max(deleted)
}

/// Only the fields that record what has happened. Others, such as a certificate's `notAfter`, lie in the future.
fn newest_status_time(object: &Value) -> Option<Timestamp> {
    let status = object.get("status")?;
    // The API server has dated this status, and its clock is better than a node's.
    if items(&object["metadata"], "managedFields").any(|update| update["subresource"] == "status") {
        return None;
    }
    let conditions = items(status, "conditions").flat_map(|condition| {
        ["lastTransitionTime", "lastUpdateTime", "lastHeartbeatTime"].map(|key| condition.get(key))
    });
    let containers = items(status, "initContainerStatuses").chain(items(status, "containerStatuses"));
    let runs = containers.flat_map(|container| {
        ["/state/running/startedAt", "/state/terminated/finishedAt"].map(|pointer| container.pointer(pointer))
    });
    let now = Timestamp::now();
    conditions.chain(runs).filter_map(time).filter(|time| *time <= now).max()
}

fn items<'a>(parent: &'a Value, list: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    parent.get(list).and_then(Value::as_array).into_iter().flatten()
}

fn time(value: Option<&Value>) -> Option<Timestamp> {
    value?.as_str()?.parse().ok()
}

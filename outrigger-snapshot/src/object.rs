//! One object of a snapshot: its compressed JSON, and what identifies it.

use std::{io, time::Duration};

use jiff::Timestamp;
use serde_json::Value;

use super::{
    kinds::ObjectType,
    packed::{Packed, Packer, Unpacker},
    unused,
};

pub(crate) struct Object {
    /// The items of a typed list can lack this.
    pub type_meta: Option<ObjectType>,
    pub namespace: Option<String>,
    /// Empty for a value that is not a Kubernetes object.
    pub name: String,
    pub uid: String,
    pub resource_version: u64,
    /// The object was read no earlier than this.
    pub newest_time: Option<Timestamp>,
    /// Whether a support bundle has replaced a value.
    pub is_redacted: bool,
    /// It starts with the metadata, which ends at `metadata_end`.
    json: Packed,
    metadata_end: usize,
}

impl Object {
    pub fn new(mut value: Value, packer: &mut Packer) -> serde_json::Result<Self> {
        // Without a resourceVersion, a controller takes an object for one that is yet to be created.
        if let Some(Value::Object(metadata)) = value.get_mut("metadata") {
            let version = metadata.entry("resourceVersion").or_insert(Value::Null);
            if version.as_str().is_none_or(str::is_empty) {
                *version = version.as_u64().unwrap_or(1).to_string().into();
            }
        }
        unused::drop_from(&mut value);
        let newest_time = value.get("metadata").and_then(newest_time).max(newest_status_time(&value));
        let metadata = value.as_object_mut().and_then(|fields| fields.remove("metadata")).unwrap_or_default();
        let mut json = format!(r#"{{"metadata":{}"#, serde_json::to_string(&metadata)?);
        let metadata_end = json.len();
        match serde_json::to_string(&value)?.strip_prefix(r#"{""#) {
            Some(others) => json.extend([r#",""#, others]),
            None => json.push('}'),
        }
        let version = text(&metadata, "resourceVersion");
        Ok(Self {
            type_meta: text(&value, "apiVersion").zip(text(&value, "kind")).map(|(of, kind)| ObjectType::new(of, kind)),
            namespace: text(&metadata, "namespace").map(str::to_owned),
            name: text(&metadata, "name").unwrap_or_default().to_owned(),
            uid: text(&metadata, "uid").unwrap_or_default().to_owned(),
            resource_version: version.and_then(|text| text.parse().ok()).unwrap_or_default(),
            newest_time,
            is_redacted: json.contains("***HIDDEN***"),
            json: packer.add(json.as_bytes()),
            metadata_end,
        })
    }

    pub fn json<'a>(&self, unpacker: &'a mut Unpacker) -> io::Result<&'a [u8]> {
        unpacker.read(&self.json)
    }

    /// The JSON of an object that has nothing but this one's metadata.
    pub fn partial_json(&self, unpacker: &mut Unpacker) -> io::Result<Vec<u8>> {
        Ok([self.json(unpacker)?.get(..self.metadata_end).unwrap_or_default(), b"}"].concat())
    }
}

pub(crate) fn text<'a>(parent: &'a Value, key: &str) -> Option<&'a str> {
    parent.get(key).and_then(Value::as_str).filter(|text| !text.is_empty())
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

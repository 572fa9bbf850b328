//! The objects in the files that are not policies.

use std::collections::BTreeMap;

use outrigger_common::{Connection, Fatal, Name, ObjectRef, Resource, Unreadable, manifest::Manifest};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::reader;

#[derive(Default)]
pub struct Applied(pub BTreeMap<(Resource, Name), Manifest<Value>>);

impl Applied {
    pub fn of<T: DeserializeOwned>(&self, resource: &Resource) -> Result<Vec<(ObjectRef, T)>, Fatal> {
        let manifests = self.0.values().filter(|manifest| manifest.object.resource().is(resource));
        let parsed = manifests.map(|Manifest { origin, object, value }| {
            match serde_path_to_error::deserialize(without_nulls(value)) {
                Ok(parsed) => Ok((object.clone(), parsed)),
                Err(error) => Err(format!("{origin}: {}", Unreadable::from(error)).into()),
            }
        });
        parsed.collect()
    }

    /// Lists `resource` as it will be once the files are applied. A list that fails is added to `gaps`.
    pub async fn afterwards<T: DeserializeOwned>(
        &self,
        connection: &Connection,
        resource: Resource,
        gaps: &mut Vec<String>,
        mut take: impl FnMut(ObjectRef, T),
    ) -> Result<(), Fatal> {
        let in_files = self.of(&resource)?;
        let listed = reader::all(connection, resource, |object, value| {
            if in_files.binary_search_by_key(&object.key(), |(applied, _)| applied.key()).is_err() {
                take(object, value);
            }
        });
        gaps.extend(listed.await.err());
        for (object, value) in in_files {
            take(object, value);
        }
        Ok(())
    }
}

/// A template renders an empty value as null, which kubectl leaves out.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            fields.iter().filter(|(_, it)| !it.is_null()).map(|(key, it)| (key.clone(), without_nulls(it))).collect()
        }
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        scalar => scalar.clone(),
    }
}

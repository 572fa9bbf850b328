//! Lists a kind, and parses each object.

use outrigger_common::{Cause, Connection, Error, ObjectRef, Resource, Source, Unreadable};
use serde::de::DeserializeOwned;

/// A kind that is not installed has no objects. An object that does not parse is an error, once the others are read.
pub async fn each<T: DeserializeOwned>(
    connection: &Connection,
    source: &Source,
    mut take: impl FnMut(ObjectRef, T),
) -> Result<(), String> {
    let mut unreadable = None;
    let listed = connection.read_json(source, |object, json| {
        match serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)) {
            Ok(value) => take(object, value),
            Err(error) => drop(unreadable.get_or_insert(format!("cannot read {object}: {}", Unreadable::from(error)))),
        }
    });
    match listed.await {
        Ok(()) | Err(Error { cause: Cause::NotServed, .. }) => unreadable.map_or(Ok(()), Err),
        Err(error) => Err(format!("cannot read {source}: {error}")),
    }
}

pub async fn all<T: DeserializeOwned>(
    connection: &Connection,
    resource: Resource,
    take: impl FnMut(ObjectRef, T),
) -> Result<(), String> {
    each(connection, &Source::all(resource), take).await
}

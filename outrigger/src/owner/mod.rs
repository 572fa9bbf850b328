//! Asks finalizer-guard's library whose a finalizer is, with what the catalogue knows as hints.

pub mod catalogue;
pub mod guards;

use finalizer_guard::owner::{Owner, Question, Traces};

use self::catalogue::Known;
use crate::reader::{Object, Reader};

pub async fn find(reader: &Reader, object: &Object, finalizer: &str) -> Owner {
    tokio::task::coop::consume_budget().await;
    reader.owners.find(question(object, finalizer)).await
}

pub fn question(Object { id, metadata, .. }: &Object, finalizer: &str) -> Question {
    Question {
        resource: id.resource().clone(),
        object: id.key().clone(),
        finalizer: finalizer.to_owned(),
        traces: Traces::of(metadata.managed_fields(), finalizer, metadata.deletion_timestamp),
        hints: catalogue::find(id.resource(), finalizer).map(Known::hints).unwrap_or_default().into(),
    }
}

/// The object's finalizers, except those that Kubernetes or Outrigger removes.
pub fn finalizers(Object { id, metadata, .. }: &Object) -> impl DoubleEndedIterator<Item = &str> {
    let names = metadata.finalizers.iter().map(String::as_str);
    names.filter(|name| !finalizer_guard::is_protected(name) || catalogue::find(id.resource(), name).is_some())
}

//! Asks finalizer-guard's library whose a finalizer is, with what the catalogue knows as hints.

pub mod catalogue;

use finalizer_guard::owner::{Owner, Question, Traces};

use self::catalogue::Known;
use crate::reader::{Object, Reader};

pub async fn find(reader: &Reader, Object { id, metadata, .. }: &Object, finalizer: &str) -> Owner {
    let question = Question {
        resource: id.resource().clone(),
        object: id.key().clone(),
        finalizer: finalizer.to_owned(),
        traces: Traces::of(metadata.managed_fields(), finalizer, metadata.deletion_timestamp),
        hints: catalogue::find(id.resource(), finalizer).map(Known::hints).unwrap_or_default().into(),
    };
    reader.owners.find(question).await
}

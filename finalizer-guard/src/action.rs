//! The writes.

use std::{slice, sync::Arc};

use outrigger_common::{Cause, Error, Name, ObjectRef, Source, Writer, text};
use serde_json::json;

use crate::{
    api::{Phase, Removal, Status},
    state::{Batch, MOST_NAMED, ObjectKey},
};

#[derive(Debug)]
pub enum Action {
    Strip(Strip),
    /// Adds or removes a hold, which is our own finalizer on an operator's workload.
    Hold {
        guard: Arc<str>,
        edit: Edit,
        evidence: Vec<Source>,
    },
    Record {
        guard: ObjectRef,
        before: Box<Status>,
        after: Box<Status>,
        message: String,
    },
    Summarise {
        guard: ObjectRef,
        batches: Vec<Batch>,
    },
}

#[derive(Debug)]
pub struct Strip {
    pub key: ObjectKey,
    pub edit: Edit,
    pub removal: Removal,
    /// Every guard that lists one of the removed finalizers.
    pub guards: Vec<Arc<str>>,
    pub evidence: Vec<Source>,
}

/// A merge patch replaces the whole list. The resourceVersion precondition protects an entry that we have not seen.
#[derive(Debug)]
pub struct Edit {
    pub object: ObjectRef,
    pub before: Box<[Box<str>]>,
    pub after: Box<[Box<str>]>,
}

impl Edit {
    async fn apply(&self, writer: &Writer) -> Result<(), Error> {
        let [before, after] = [&self.before, &self.after].map(|list| json!({"metadata": {"finalizers": list}}));
        match writer.patch(&self.object, &before, &after).await {
            // The engine treats NotFound as a lost race, and would retry without reporting it.
            Err(error) if is_namespace_missing(self.object.key(), &error) => {
                Err(Error::new(Cause::Refused, error.to_string()))
            }
            result => result.map(drop),
        }
    }
}

/// Whether the API server refused a write because the object has outlived its namespace.
pub fn is_namespace_missing(object: &Name, error: &Error) -> bool {
    object.namespace.as_ref().is_some_and(|name| error.to_string() == format!("namespaces \"{name}\" not found"))
}

impl Action {
    pub fn evidence(&self) -> &[Source] {
        match self {
            Self::Strip(Strip { evidence, .. }) | Self::Hold { evidence, .. } => evidence,
            Self::Record { .. } | Self::Summarise { .. } => &[],
        }
    }

    pub async fn carry_out(&self, writer: &Writer) -> Result<(), Error> {
        match self {
            Self::Strip(Strip { edit, .. }) | Self::Hold { edit, .. } => edit.apply(writer).await?,
            Self::Record { guard, before, after, message } => {
                writer.record_status(guard, before, after).await?;
                if let Some(phase @ (Phase::Guarding | Phase::Waiting)) = after.phase
                    && after.phase != before.phase
                {
                    writer.event(guard, phase.as_str(), message).await;
                }
            }
            Self::Summarise { guard, batches } => {
                // The Event of a guard is in the namespace default, where the owners of the objects do not look.
                for batch in batches {
                    let Some(first) = batch.first_objects.first().filter(|it| it.namespace().is_some()) else {
                        continue;
                    };
                    let note = format!("guard {} {}", guard.name(), removed_from(slice::from_ref(batch)));
                    writer.event(first, "FinalizersRemoved", &note).await;
                }
                writer.event(guard, "Stripped", &removed_from(batches)).await;
            }
        }
        Ok(())
    }
}

fn removed_from(batches: &[Batch]) -> String {
    let count = batches.iter().map(|batch| batch.count).sum();
    let named: Vec<_> =
        batches.iter().flat_map(|it| &it.first_objects).take(MOST_NAMED).map(ToString::to_string).collect();
    let rest = if named.len() < count { "; the log names the rest" } else { "" };
    format!("removed finalizers from {}: {}{rest}", text::counted(count, "object", "objects"), named.join(", "))
}

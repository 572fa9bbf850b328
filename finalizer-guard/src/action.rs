//! The writes.

use std::sync::Arc;

use outrigger_common::{Cause, Error, Name, ObjectRef, Source, Writer, text};
use serde_json::json;

use crate::{
    api::{Phase, Status},
    state::ObjectKey,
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
        stripped: usize,
    },
}

#[derive(Debug)]
pub struct Strip {
    pub key: ObjectKey,
    pub edit: Edit,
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
            Self::Summarise { guard, stripped } => {
                let objects = text::counted(*stripped, "object", "objects");
                writer
                    .event(guard, "Stripped", &format!("removed finalizers from {objects}; the log names each"))
                    .await;
            }
        }
        Ok(())
    }
}

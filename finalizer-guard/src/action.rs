//! The writes.

use std::sync::Arc;

use outrigger_common::{Error, ObjectRef, Source, Writer, text};
use serde_json::json;

use crate::{
    api::{Phase, Status},
    state::ObjectKey,
};

#[derive(Debug)]
pub enum Action {
    Strip(Strip),
    /// Takes or drops a hold.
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
    /// Every guard that lists a finalizer that goes.
    pub guards: Vec<Arc<str>>,
    pub evidence: Vec<Source>,
}

/// A merge patch replaces the whole list. The resourceVersion is what saves an entry that we have not seen.
#[derive(Debug)]
pub struct Edit {
    pub object: ObjectRef,
    pub before: Box<[Box<str>]>,
    pub after: Box<[Box<str>]>,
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
            Self::Strip(Strip { edit, .. }) | Self::Hold { edit, .. } => {
                let [before, after] = [&edit.before, &edit.after].map(|list| json!({"metadata": {"finalizers": list}}));
                writer.patch(&edit.object, &before, &after).await?;
            }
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

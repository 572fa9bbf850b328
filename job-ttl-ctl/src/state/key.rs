//! The units of work.

use std::sync::Arc;

use outrigger_common::Name;

use crate::{action::Delete, objects::finish::Kind};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Namespace(Name),
    Job(Name),
    Pod(Name),
    CronJob(Name),
    /// Warns of the bulk deletes that are waiting.
    Batches,
    /// Stops the watches of workloads that no Job needs any more.
    Workloads,
    /// Emits the Events for the deletes in this namespace.
    Audit(Arc<str>),
}

impl Key {
    pub fn of(delete: &Delete) -> Self {
        let name = delete.object.key().clone();
        match delete.kind {
            Kind::Job => Self::Job(name),
            Kind::Pod => Self::Pod(name),
        }
    }

    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Job(_) => Some(Kind::Job),
            Self::Pod(_) => Some(Kind::Pod),
            Self::Namespace(_) | Self::CronJob(_) | Self::Batches | Self::Workloads | Self::Audit(_) => None,
        }
    }
}

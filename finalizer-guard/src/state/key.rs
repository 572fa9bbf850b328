//! The keys of the work queue.

use std::{fmt, sync::Arc};

use outrigger_common::Name;

use crate::api::{GroupResource, Workload};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// Keeps the state and the timers of a guard's operator. It never has an action, so it is never too busy to follow a live read.
    Operator(Arc<str>),
    /// A guard's status and Events.
    Report(Arc<str>),
    /// The holds on one workload.
    Workload(Arc<Workload>),
    Object(ObjectKey),
}

/// Names a guarded object, whatever version it is read at.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectKey {
    pub resource: Arc<GroupResource>,
    pub name: Name,
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.resource, self.name)
    }
}

//! The writes that a plan can ask for.

use std::sync::Arc;

use jiff::Timestamp;
use outrigger_common::ObjectRef;

use crate::objects::finish::{Finish, Kind};

#[derive(Debug, PartialEq)]
pub enum Action {
    Delete(Delete),
    Record(Record),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Delete {
    pub object: ObjectRef,
    pub kind: Kind,
    pub finish: Finish,
    pub due: Timestamp,
    /// The flag or annotation that set the retention.
    pub origin: &'static str,
    /// The object was already overdue when we learned its due time, so it counts towards `--bulk-threshold`.
    pub is_sudden: bool,
}

/// Emits the Events for a namespace's oldest unrecorded deletes.
#[derive(Debug, PartialEq)]
pub struct Record {
    pub namespace: Arc<str>,
    /// How many deletes the Events cover.
    pub deletes: usize,
    /// The object that each Event is about, and its note.
    pub events: Vec<(ObjectRef, String)>,
}

impl Action {
    pub fn as_delete(&self) -> Option<&Delete> {
        if let Self::Delete(delete) = self { Some(delete) } else { None }
    }
}

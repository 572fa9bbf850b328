//! The writes that a plan can ask for.

mod diff;

use std::rc::Rc;

use jiff::Timestamp;
use outrigger_common::{Name, ObjectRef};

use self::diff::Diff;
use crate::{
    api::Status,
    objects::policy::{Declared, Policy},
    state::events::PendingEvents,
};

#[derive(Debug)]
pub enum Action {
    Write(Write),
    EmitEvents {
        set: ObjectRef,
        events: PendingEvents,
        at: Timestamp,
    },
    /// `warning` is the reason and the note of an Event that follows the write.
    Record {
        set: ObjectRef,
        before: Option<Status>,
        after: Status,
        warning: Option<(&'static str, String)>,
    },
}

/// One write to one policy, on behalf of one set.
#[derive(Debug)]
pub struct Write {
    pub set: ObjectRef,
    pub policy: ObjectRef,
    pub edit: Edit,
}

#[derive(Clone, Debug)]
pub enum Edit {
    Create(Rc<Declared>),
    Update(Rc<Policy>, Rc<Declared>),
    Adopt(Rc<Policy>, Rc<Declared>),
    Delete(Rc<Policy>),
}

impl Edit {
    pub fn diff(&self, place: &Name) -> Diff {
        let (before, after) = match self {
            Self::Create(declared) => (None, Some(declared.applied_to(None))),
            Self::Update(stored, declared) | Self::Adopt(stored, declared) => {
                (Some(stored), Some(declared.applied_to(Some(stored))))
            }
            Self::Delete(stored) => (Some(stored), None),
        };
        Diff::between(before.map(|policy| policy.body(place)).as_ref(), after.map(|policy| policy.body(place)).as_ref())
    }
}

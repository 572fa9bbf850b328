//! The writes that a plan can ask for.

mod diff;
pub mod events;
pub mod send;

use std::rc::Rc;

use jiff::Timestamp;
use outrigger_common::{Name, ObjectRef, Reason};

use self::{diff::Diff, events::PendingEvents};
use crate::{
    api::{PolicySpec, Status},
    objects::policy::{Declared, Policy},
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
        warning: Option<(Reason, String)>,
    },
}

/// One write to one policy, on behalf of one set.
#[derive(Debug)]
pub struct Write {
    pub set: ObjectRef,
    pub generation: i64,
    pub policy: ObjectRef,
    pub edit: Edit,
    /// Writes in the namespace that the API server has yet to admit, this one among them. If there are any, the action
    /// only sends them as dry runs, and the next plan asks for the write.
    pub dry_run_first: Vec<(ObjectRef, Edit)>,
}

#[derive(Clone, Debug)]
pub enum Edit {
    Create(Rc<Declared>),
    Update(Rc<Policy>, Rc<Declared>),
    Adopt(Rc<Policy>, Rc<Declared>),
    Delete(Rc<Policy>),
}

impl Edit {
    /// The spec that is written. A delete has none.
    pub fn spec(&self) -> Option<&Rc<PolicySpec>> {
        match self {
            Self::Create(declared) | Self::Update(_, declared) | Self::Adopt(_, declared) => Some(declared.spec()),
            Self::Delete(_) => None,
        }
    }

    pub fn may_allow(&self) -> bool {
        self.spec().is_some_and(|spec| spec.may_allow(self.stored_spec()))
    }

    pub fn may_block(&self) -> bool {
        self.spec().is_some_and(|spec| spec.may_block(self.stored_spec()))
    }

    fn stored_spec(&self) -> Option<&PolicySpec> {
        match self {
            Self::Create(_) => None,
            Self::Update(stored, _) | Self::Adopt(stored, _) | Self::Delete(stored) => Some(&stored.spec),
        }
    }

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

//! How far the uninstall of a guard's operator has come.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use jiff::Timestamp;
use outrigger_common::{Due, duration};

use crate::api::{GroupResource, Workload};

/// How long we allow for the watch of an object to trail that of the pods.
pub const WATCH_LAG: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OperatorState {
    pub stage: Stage,
    /// The number of the inquiry that found no other operator, while its answer is valid.
    pub cleared_by: Option<u32>,
    /// The operators that have existed since the list of them last changed.
    pub seen: BTreeSet<Workload>,
    /// This uninstall met a hold, so its grace counts from the deletion and not from the last pod.
    pub was_held: bool,
    /// The pods went so long ago that no write of theirs can still be on its way to us.
    pub long_gone: bool,
    /// The terminating CRDs, under `releaseOnCrdDeletion`.
    pub crd_waits: BTreeMap<GroupResource, Wait>,
    /// Built-in kinds, and those that are not installed.
    pub without_crd: BTreeSet<GroupResource>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// The guard is new or edited, or its watches are not synced.
    #[default]
    Unknown,
    Invalid,
    Unarmed,
    /// An operator exists, and nobody has deleted it.
    Guarding,
    /// All are deleted or were never seen, but something else may be the operator, or we could not find out.
    Ambiguous,
    /// All are deleted, and our hold keeps one running.
    Held(Wait),
    /// All are deleted, but a workload or a pod is still there.
    Leaving,
    Gone(Wait),
}

/// From the shortest to the longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    Over,
    Until(Timestamp),
    /// Until the pods have gone, or an inquiry has been answered.
    Indefinite,
}

impl Wait {
    /// Only a new operator state ends a wait, so one that is not over stays ahead of the wall clock.
    pub fn due(self, grace: Duration, now: Timestamp) -> Due {
        match self {
            Self::Over => Due::Now,
            Self::Until(end) => Due::At(end.max(duration::later(now, Duration::from_secs(1)))),
            Self::Indefinite => Due::At(duration::later(now, grace.max(Duration::from_secs(10)))),
        }
    }
}

//! How far the uninstall of a guard's operator has come.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use jiff::Timestamp;
use outrigger_common::{Due, duration};

use crate::api::{GroupResource, Workload};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OperatorState {
    pub stage: Stage,
    /// Why the stage is `Ambiguous`.
    pub lookalike: Option<Lookalike>,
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
    /// All are deleted or were never seen, but another workload may be one of them.
    Ambiguous,
    /// All are deleted, and our hold keeps one running.
    Held(Wait),
    /// All are deleted, but a workload or a pod is still there.
    Leaving,
    Gone(Wait),
}

/// A workload that may be the operator that a guard lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lookalike {
    pub listed: Workload,
    pub found: Workload,
}

/// From the shortest to the longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    Over,
    Until(Timestamp),
    ForPods,
}

impl Wait {
    /// Only a new operator state ends a wait, so one that is not over stays ahead of the wall clock.
    pub fn due(self, grace: Duration, now: Timestamp) -> Due {
        match self {
            Self::Over => Due::Now,
            Self::Until(end) => Due::At(end.max(duration::later(now, Duration::from_secs(1)))),
            Self::ForPods => Due::At(duration::later(now, grace.max(Duration::from_secs(10)))),
        }
    }
}

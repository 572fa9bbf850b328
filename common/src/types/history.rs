//! What the engine remembers of one key from plan to plan.

use smallvec::SmallVec;
use tokio::time::Instant;

use super::{Error, FindingId, Sequence, TimerId};
use crate::{ObjectRef, Reason};

/// The history of one key's findings and timers. Each is forgotten as soon as a plan no longer has it.
#[derive(Debug, Default)]
pub(crate) struct History {
    /// Most keys have one finding, which then needs no allocation of its own.
    pub findings: SmallVec<[FindingState; 1]>,
    pub timers: Vec<(TimerId, Instant)>,
}

impl History {
    pub(crate) const EMPTY: &Self = &Self { findings: SmallVec::new_const(), timers: Vec::new() };

    pub(crate) fn started(&self, timer: TimerId) -> Option<Instant> {
        self.timers.iter().find(|(id, _)| *id == timer).map(|(_, started)| *started)
    }

    pub(crate) fn get(&self, id: FindingId) -> Option<&FindingState> {
        self.findings.iter().find(|tracked| tracked.id == id)
    }

    pub(crate) fn take(&mut self, id: FindingId) -> Option<FindingState> {
        let place = self.findings.iter().position(|tracked| tracked.id == id)?;
        Some(self.findings.swap_remove(place))
    }

    pub(crate) fn get_mut(&mut self, id: FindingId) -> Option<&mut FindingState> {
        self.findings.iter_mut().find(|tracked| tracked.id == id)
    }
}

#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub(crate) struct FindingState {
    pub id: FindingId,
    pub object: ObjectRef,
    pub reason: Reason,
    /// On the monotonic clock, so that setting the time never shortens a grace.
    pub since: Instant,
    /// Evidence read before this moment is too old to confirm the action.
    pub due_since: Option<Sequence>,
    pub first_seen: Sequence,
    /// The engine has started a task for it.
    pub attempted: bool,
    pub counts: bool,
    pub blocked: bool,
    pub announced: bool,
    /// A dry run has said what it would do.
    pub logged_dry_run: bool,
    pub retry: Option<Box<Retry>>,
}

impl FindingState {
    pub fn failure(&self) -> Option<&Error> {
        self.retry.as_ref()?.failure.as_ref()
    }
}

/// Attempts after which the finding persists.
#[derive(Debug)]
pub(crate) struct Retry {
    pub attempts: u32,
    /// `None` after a lost race, which is no failure.
    pub failure: Option<Error>,
    /// `None` once `run --once` has given up.
    pub at: Option<Instant>,
}

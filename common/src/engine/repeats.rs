//! Slows down a task that keeps coming back, whatever the plan makes of its finding.
//!
//! The backoff after a failure belongs to a finding. It does not cover an action that succeeds and
//! changes nothing, or a finding that has a new identity in every plan. This limit belongs to the
//! object and the verb, and outlives the finding.

use std::{collections::BTreeMap, time::Duration};

use tokio::time::Instant;

use crate::{
    Finding, backoff,
    types::{FindingState, Sequence, hash},
};

/// Enough for a repair of several steps, and for the writer to report a write loop first.
const WITHOUT_BACKOFF: u32 = 8;
/// A task that stays away for this long, although it could run, is not repeating.
const QUIET: Duration = Duration::from_millis(500);

/// An object, and what is done to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target(u64);

impl Target {
    pub fn of<Action>(finding: &Finding<Action>) -> Self {
        let what = if finding.action.is_some() { finding.verb } else { finding.reason.as_str() };
        Self(hash((&finding.object.resource().plural, finding.object.key(), what)))
    }
}

#[derive(Default)]
pub(super) struct Repeats {
    streaks: BTreeMap<Target, Streak>,
    swept: Option<Instant>,
}

struct Streak {
    tasks: u32,
    began: Sequence,
    next_allowed: Instant,
}

impl Repeats {
    /// When the task for `finding` may start, if it has to wait.
    pub fn held_until(&self, target: Target, finding: &FindingState, now: Instant) -> Option<Instant> {
        let streak = self.streaks.get(&target).filter(|streak| streak.includes(finding))?;
        (streak.next_allowed > now).then_some(streak.next_allowed)
    }

    /// Counts a task. Pass the result to [`ended`](Self::ended).
    pub fn starting(&self, target: Target, finding: &FindingState, now: Instant) -> Repeat {
        match self.streaks.get(&target).filter(|streak| now < streak.next_allowed + QUIET) {
            Some(streak) if streak.includes(finding) => {
                Repeat { target, tasks: streak.tasks.saturating_add(1), began: streak.began }
            }
            Some(streak) => Repeat { target, tasks: streak.tasks, began: streak.began },
            None => Repeat { target, tasks: 1, began: Sequence::next() },
        }
    }

    pub fn ended(&mut self, Repeat { target, tasks, began }: Repeat, now: Instant) {
        if self.swept.is_none_or(|swept| now - swept >= QUIET) {
            self.streaks.retain(|_, streak| now < streak.next_allowed + QUIET);
            self.swept = Some(now);
        }
        let wait = if tasks < WITHOUT_BACKOFF { Duration::ZERO } else { backoff::after(tasks - WITHOUT_BACKOFF + 1) };
        self.streaks.insert(target, Streak { tasks, began, next_allowed: now + wait });
    }
}

/// The place of a running task in its streak.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    target: Target,
    tasks: u32,
    began: Sequence,
}

impl Streak {
    /// Findings that were all there before the streak began are separate work, each until its first task.
    fn includes(&self, finding: &FindingState) -> bool {
        finding.attempted || finding.first_seen > self.began
    }
}

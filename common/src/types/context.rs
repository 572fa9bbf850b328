//! What a plan may know besides the objects: the time, the watches' health and its own history.

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use tokio::time::Instant;

use crate::{Cause, Error, Finding, Source, TimerId, WatchStatus, types::History};

/// The inputs of a plan that no object records.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub now: Timestamp,
    /// Whether anyone will read [`Fine`](crate::Level::Fine) findings and details. A plan may skip
    /// that work if not, but must decide the same either way.
    pub explain: bool,
    pub(crate) mode: Mode,
    pub(crate) is_once: bool,
    pub(crate) is_standby: bool,
    pub(crate) clock: Clock,
    pub(crate) history: &'a History,
    pub(crate) watches: Option<&'a BTreeMap<Source, WatchStatus>>,
}

/// The command that is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Run,
    /// `run --dry-run`, which takes no action.
    DryRun,
    /// `check`, which takes no action and waits for nothing.
    Check,
}

/// What it means to a plan that a kind is not installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfAbsent {
    /// There are no such objects.
    Empty,
    /// Nothing can be concluded.
    Unknown,
}

/// Why the state may lack objects that exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotSynced<'a> {
    /// The objects have not been listed yet.
    Syncing,
    Failing(&'a Error),
}

impl NotSynced<'_> {
    /// Whether RBAC forbids the watch, so that waiting won't help.
    pub fn is_forbidden(self) -> bool {
        matches!(self, Self::Failing(error) if error.cause == Cause::Forbidden)
    }
}

/// How a plan measures the age of its findings and timers.
#[derive(Clone, Copy)]
pub(crate) enum Clock {
    /// The monotonic clock, read once so that time stands still during the plan.
    Frozen(Instant),
    /// In tests, everything has this age.
    Aged(Duration),
}

impl<'a> Context<'a> {
    /// For tests of plans: as in `check`, every watch is synced, and nothing has happened yet.
    pub fn at(now: Timestamp) -> Self {
        let clock = Clock::Aged(Duration::ZERO);
        Self {
            now,
            explain: true,
            mode: Mode::Check,
            is_once: false,
            is_standby: false,
            clock,
            history: History::EMPTY,
            watches: None,
        }
    }

    /// For tests of plans: this command is running.
    #[must_use]
    pub fn with_mode(mut self, mode: Mode) -> Self {
        self.mode = mode;
        self
    }

    /// For tests of plans: every finding and timer started this long ago.
    #[must_use]
    pub fn with_age(mut self, age: Duration) -> Self {
        self.clock = Clock::Aged(age);
        self
    }

    /// For tests of plans: these are all the watches there are.
    #[must_use]
    pub fn with_watches(mut self, watches: &'a BTreeMap<Source, WatchStatus>) -> Self {
        self.watches = Some(watches);
        self
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Whether the command ends by itself, as `check` and `run --once` do. Such a command plans every key that has
    /// changed before it takes the next action.
    pub fn is_once(&self) -> bool {
        self.is_once
    }

    /// Whether this replica is waiting for the lease. It plans, but nobody is told of its findings.
    pub fn is_standby(&self) -> bool {
        self.is_standby
    }

    /// Succeeds if the state holds every object of `source`, so that a missing one does not exist.
    pub fn require(&self, source: &Source, if_absent: IfAbsent) -> Result<(), NotSynced<'a>> {
        match (self.status(source), if_absent) {
            (WatchStatus::Synced, _) | (WatchStatus::Absent, IfAbsent::Empty) => Ok(()),
            (WatchStatus::Syncing, _) | (WatchStatus::Absent, IfAbsent::Unknown) => Err(NotSynced::Syncing),
            (WatchStatus::Failing(error), _) => Err(NotSynced::Failing(error)),
        }
    }

    /// The worst status among the watches that cover `source`, or `Syncing` if none does yet.
    pub fn status(&self, source: &Source) -> &'a WatchStatus {
        let Some(watches) = self.watches else { return &WatchStatus::Synced };
        let statuses = source.overlapping(watches).into_iter().map(|(_, status)| status);
        statuses.max_by_key(|status| (!status.is_current(), !status.is_synced())).unwrap_or(&WatchStatus::Syncing)
    }

    /// Since when every plan has had `finding`: now, if it is new.
    pub fn since<Action>(&self, finding: &Finding<Action>) -> Timestamp {
        self.timestamp(self.history.get(finding.id()).map(|tracked| tracked.since))
    }

    /// When [`Controller::timers`](crate::Controller::timers) first returned the timer: now, if it is new.
    /// A timer starts again after a required watch has failed, because we may have missed a change.
    pub fn started(&self, timer: TimerId) -> Timestamp {
        self.timestamp(self.history.started(timer))
    }

    /// Why the last attempt at the action of `finding` failed, if it did.
    pub fn failure<Action>(&self, finding: &Finding<Action>) -> Option<&'a Error> {
        // A plan may ask about each of its findings, and usually none has failed.
        self.history.findings.iter().find(|tracked| tracked.retry.is_some())?;
        self.history.get(finding.id())?.failure()
    }

    fn timestamp(&self, start: Option<Instant>) -> Timestamp {
        let age = match self.clock {
            Clock::Frozen(now) => start.map_or(Duration::ZERO, |start| now - start),
            Clock::Aged(age) => age,
        };
        self.now.checked_sub(age).unwrap_or(self.now)
    }
}

//! Asks for a key to be planned again later, as controller-runtime's `RequeueAfter` does.

use std::{hash::Hash, time::Duration};

use jiff::Timestamp;

use crate::types::hash;

/// Identifies a timer from plan to plan, among the timers of one key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimerId(u64);

impl TimerId {
    pub fn new(subject: impl Hash) -> Self {
        Self(hash(subject))
    }
}

/// A time at which the key is planned again. It is cancelled when
/// [`Controller::timers`](crate::Controller::timers) no longer returns it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Timer {
    pub(crate) deadline: Deadline,
    pub(crate) holds_once: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deadline {
    After(TimerId, Duration),
    At(Timestamp),
}

impl Timer {
    /// Fires `wait` after [`Context::started`](crate::Context::started). Keep returning it after it
    /// has fired, or it starts again.
    pub fn after(id: TimerId, wait: Duration) -> Self {
        Self { deadline: Deadline::After(id, wait), holds_once: false }
    }

    pub fn at(time: Timestamp) -> Self {
        Self { deadline: Deadline::At(time), holds_once: false }
    }

    /// Keeps `run --once` running until the timer has fired.
    pub fn holding_once(mut self) -> Self {
        self.holds_once = true;
        self
    }
}

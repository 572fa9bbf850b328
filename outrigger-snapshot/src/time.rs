//! The time at which a snapshot was taken, which the plans use as the current time.

use std::time::Duration;

use jiff::Timestamp;
use outrigger_common::duration;

use super::Snapshot;

/// Longer than anything that a plan waits for.
const CENTURY: Duration = Duration::from_hours(100 * 365 * 24);

/// What is known of the time at which a snapshot was taken.
#[derive(Clone, Copy)]
pub enum TakenAt {
    Known(Timestamp),
    /// Only a lower bound is known, so an object that looks young may be old.
    NotBefore(Timestamp),
}

impl TakenAt {
    pub fn earliest(self) -> Timestamp {
        let (Self::Known(time) | Self::NotBefore(time)) = self;
        time
    }

    /// `None` if the time is known. A result that is different at this time depends on an age that is unknown.
    pub fn much_later(self) -> Option<Timestamp> {
        match self {
            Self::Known(_) => None,
            Self::NotBefore(time) => Some(duration::later(time, CENTURY)),
        }
    }
}

impl Snapshot {
    /// The time, and where it comes from.
    pub fn taken_at(&self) -> (TakenAt, &'static str) {
        if let Some(time) = self.started_at {
            return (TakenAt::Known(time), "the start of the must-gather");
        }
        self.parse_all();
        let parts = self.parts.values().flat_map(|by_namespace| by_namespace.values().flatten());
        let objects = parts.filter_map(|part| part.read().ok()).flat_map(|parsed| &parsed.objects);
        match objects.filter_map(|object| object.newest_time).max() {
            Some(time) => (
                TakenAt::NotBefore(time),
                "the newest time in any object's metadata or status; pass --as-of if the snapshot is later",
            ),
            None => (
                TakenAt::NotBefore(Timestamp::now()),
                "the current time, because the snapshot records no time; pass --as-of to change it",
            ),
        }
    }
}

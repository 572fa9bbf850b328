//! How long each kind of fault may last before it is reported.

use std::time::Duration;

use jiff::Timestamp;
use outrigger_common::duration;

use super::View;
use crate::objects::Csv;

impl View<'_> {
    /// A fault with a known cause must not be reported later than one without.
    pub fn warning_grace(&self) -> Duration {
        self.flags.grace.min(self.flags.stall_after)
    }

    pub fn after_grace(&self, start: Timestamp) -> Timestamp {
        duration::later(start, self.warning_grace())
    }

    pub fn after_stall(&self, start: Timestamp) -> Timestamp {
        duration::later(start, self.flags.stall_after)
    }

    /// When a CSV that is on its way has had enough time. Every install passes through Pending, and a slow one
    /// through Failed, so those count only if they last.
    pub fn deadline_of(&self, csv: &Csv) -> Timestamp {
        let Some(trouble) = &csv.trouble else { return self.after_stall(csv.created) };
        let stalled = self.after_stall(trouble.since);
        if csv.phase.is_broken() {
            stalled.min(self.after_grace(trouble.words.since.unwrap_or(csv.created)))
        } else {
            stalled
        }
    }
}

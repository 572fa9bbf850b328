//! An orphaned CSV, and how findings speak of it.

use outrigger_common::{Diagnosis, Fix, Readable, Reason};

use super::View;
use crate::{
    objects::{Conflict, Csv, Subscription},
    plan::{Finding, detail},
};

/// The only CSV of its package, which no Subscription references and exactly one subscribes to.
pub struct Orphan<'a> {
    pub csv: &'a Readable<'a, Csv>,
    pub subscription: &'a Readable<'a, Subscription>,
}

impl Orphan<'_> {
    /// Says what blocks the repair, and what a person can do.
    pub fn blocked(&self, view: &View, reason: Reason, why: &str, fix: Fix) -> Finding {
        let finding =
            view.blocked(self.subscription.object, reason, &format!("{}, but {why}", self.describe()), fix.clone());
        self.explained(finding, fix).about(self.csv.object.uid())
    }

    pub fn explained(&self, finding: Finding, fix: Fix) -> Finding {
        let state = format!("is {}, and no Subscription references it", self.csv.state());
        detail::explained(finding, Diagnosis::waiting(self.csv.object, state), fix)
    }

    pub fn describe(&self) -> String {
        format!("CSV {} is {} and unreferenced", self.csv.name(), self.csv.state())
    }

    /// Whether OLM would install from the Subscription's own catalog and channel.
    pub fn is_offered_by(&self, conflict: &Conflict) -> bool {
        conflict
            .first_candidates
            .get(self.subscription.name())
            .is_some_and(|bundle| self.subscription.draws_from(bundle))
    }
}

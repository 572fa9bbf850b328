//! OLM resolves a namespace as a whole, so it can't reinstall a CSV while anything else there is unsatisfiable.

use std::fmt;

use outrigger_common::{ObjectRef, Reason};

use super::{
    Finding,
    fault::{is_early, present_reason},
};
use crate::plan::reason;

/// Another finding in the namespace that postpones a delete.
pub struct Obstacle {
    pub object: ObjectRef,
    pub reason: Reason,
    pub until: Until,
}

/// How long a finding keeps OLM from resolving, shortest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Until {
    OurRelink,
    CsvIsGone,
    InstallEnds,
    SomeoneFixesIt,
}

/// The obstacle among `findings` that lasts longest.
pub fn longest(findings: &[Finding]) -> Option<Obstacle> {
    let obstacles = findings.iter().filter_map(|finding| {
        let until = holds_deletes(finding.reason)?;
        let until = if is_early(finding) { until.min(Until::InstallEnds) } else { until };
        Some(Obstacle { object: finding.object.clone(), reason: present_reason(finding), until })
    });
    obstacles.rev().max_by_key(|obstacle| obstacle.until)
}

/// A reason holds deletes for good unless it is named here, so that a new one can do no harm.
pub fn holds_deletes(reason: Reason) -> Option<Until> {
    match reason {
        reason::LINK_LOST => Some(Until::OurRelink),
        reason::CSV_TERMINATING => Some(Until::CsvIsGone),
        reason::UPGRADING | reason::INSTALLING => Some(Until::InstallEnds),
        // Another delete is no obstacle, or two broken orphans would wait for each other forever.
        reason::ORPHANED_CSV
        | reason::AWAITING_REINSTALL
        | reason::STALE_CONDITION
        | reason::AWAITING_RESOLUTION
        | reason::SURPLUS_BACKUP
        | reason::NOT_STUCK
        | reason::NOT_AT_FAULT
        | reason::OTHER_FAILURE
        | reason::APPROVAL_PENDING
        | reason::STALLED
        | reason::REQUIREMENTS_NOT_MET
        | reason::UNSUPPORTED_INSTALL_MODE
        | reason::TERMINATING
        | reason::NO_SUBSCRIPTION
        | reason::RESTING
        | reason::SYNCING
        | reason::RECORD_REINSTALL
        | reason::CSV_UNHEALTHY
        | reason::DELETE_NOT_ALLOWED => None,
        _ => Some(Until::SomeoneFixesIt),
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.reason, self.object)
    }
}

//! Turns a fault that only a person can resolve into a finding, once it has lasted long enough.

use jiff::Timestamp;
use outrigger_common::{Due, Level, ObjectRef, duration};

use super::{
    Finding, Reason,
    explanation::{Cause, Explanation, Fix},
    view::View,
};

pub struct Diagnosis {
    pub reason: Reason,
    /// What is wrong, in OLM's own words where it has any.
    pub problem: String,
    pub explanation: Explanation,
}

impl Diagnosis {
    pub fn new(reason: Reason, problem: String, fix: Fix) -> Self {
        Self { reason, problem, explanation: Explanation { fix, ..Explanation::default() } }
    }

    /// The fault is all in the state of one object.
    pub fn of(reason: Reason, cause: Cause, fix: Fix) -> Self {
        let kind = if cause.kind == "ClusterServiceVersion" { "CSV" } else { &cause.kind };
        Self::new(reason, format!("{kind} {} {}", cause.object.name, cause.state), fix).because(cause)
    }

    pub fn because(mut self, cause: Cause) -> Self {
        self.explanation.causes.push(cause);
        self
    }

    /// `due` comes from the objects' timestamps, so that `check` does not wait. OLM can keep renewing those,
    /// so a running controller also reports whatever it has seen for `--stall-after`.
    pub fn report(self, view: &View, at_fault: &ObjectRef, subject: &str, due: Timestamp) -> Finding {
        let Self { reason, problem, explanation } = self;
        let worded = |message: String| Finding::warning(at_fault, reason.as_str(), message).about(subject);
        let due = due.min(duration::later(view.context.since(&worded(String::new())), view.flags.stall_after));
        if due > view.context.now {
            return worded(format!("{problem}; this is reported if it persists until {due:.0}")).due(Due::Expiry(due));
        }
        let message = format!("{problem}. {}", explanation.fix.advice);
        worded(message).detail(explanation.detail()).due(Due::After(view.warning_grace())).blocked()
    }
}

/// Whether `finding` is about something that may still resolve by itself.
pub fn is_early(finding: &Finding) -> bool {
    matches!(finding.due, Due::Expiry(_))
}

/// Whether `finding` is shown to a person, at the latest after the grace period.
pub fn is_reported(finding: &Finding) -> bool {
    finding.level >= Level::Notice && !is_early(finding)
}

/// The reason to show for `finding`. A running controller tracks a finding that is not due yet under the reason that it
/// will have later.
pub fn present_reason(finding: &Finding) -> Reason {
    // Only `common` could supply a reason that is not ours, and it does so for what it can't read.
    match Reason::parse(finding.reason).unwrap_or(Reason::Unreadable) {
        Reason::UpgradeWedged if is_early(finding) => Reason::Upgrading,
        Reason::Stalled | Reason::UnpackStalled | Reason::CsvUnhealthy | Reason::RequirementsNotMet
            if is_early(finding) =>
        {
            Reason::Installing
        }
        Reason::ResolutionFailed if is_early(finding) => Reason::OtherFailure,
        reason => reason,
    }
}

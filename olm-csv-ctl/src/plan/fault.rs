//! Turns a fault that only a person can resolve into a finding, once it has lasted long enough.

use jiff::Timestamp;
use outrigger_common::{Diagnosis, Due, Fix, Level, ObjectRef, Reason, duration};

use super::{Finding, detail, reason, view::View};
use crate::objects::CSVS;

/// A diagnosis that is not yet attributed to a Subscription.
pub struct Fault {
    pub reason: Reason,
    /// What is wrong, in OLM's own words where it has any.
    pub problem: String,
    /// The object that blocks the Subscription, with its own causes.
    pub cause: Option<Diagnosis>,
    pub not_checked: Vec<String>,
    pub fix: Fix,
}

impl Fault {
    pub fn new(reason: Reason, problem: String, fix: Fix) -> Self {
        Self { reason, problem, cause: None, not_checked: Vec::new(), fix }
    }

    /// The fault is all in the state of one object.
    pub fn of(reason: Reason, cause: Diagnosis, fix: Fix) -> Self {
        let kind = if cause.object.resource().is(&CSVS) { "CSV" } else { &cause.object.resource().kind };
        Self::new(reason, format!("{kind} {} {}", cause.object.name(), cause.state), fix).because(cause)
    }

    pub fn because(self, cause: Diagnosis) -> Self {
        Self { cause: Some(cause), ..self }
    }

    /// `due` comes from the objects' timestamps, so that `check` does not wait. OLM can keep renewing those,
    /// so a running controller also reports whatever it has seen for `--stall-after`.
    pub fn report(self, view: &View, at_fault: &ObjectRef, subject: &str, due: Timestamp) -> Finding {
        let Self { reason, problem, cause, not_checked, fix } = self;
        let worded = |message: String| Finding::warning(at_fault, reason, message).about(subject);
        let due = due.min(duration::later(view.context.since(&worded(String::new())), view.flags.stall_after));
        if due > view.context.now {
            return worded(format!("{problem}; this is reported if it persists until {due:.0}")).due(Due::Expiry(due));
        }
        let mut finding = detail::explained(worded(problem).advice(&fix.advice), cause, fix);
        detail::diagnosis_of(&mut finding).not_checked = not_checked;
        finding.due(Due::After(view.warning_grace())).blocked()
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
    match finding.reason {
        other if !is_early(finding) => other,
        reason::UPGRADE_WEDGED => reason::UPGRADING,
        reason::STALLED | reason::UNPACK_STALLED | reason::CSV_UNHEALTHY | reason::REQUIREMENTS_NOT_MET => {
            reason::INSTALLING
        }
        reason::RESOLUTION_FAILED => reason::OTHER_FAILURE,
        other => other,
    }
}

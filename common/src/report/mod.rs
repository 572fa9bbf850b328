//! What one pass of a controller's plans found, and what it could not see.

mod json;
mod table;

use jiff::Timestamp;

use crate::{Due, Error, Finding, Level, Source, duration};

/// The result of [`check`](crate::check).
#[derive(Clone, Debug)]
pub struct Report {
    /// The time that the plans used as the current time.
    pub now: Timestamp,
    /// What needs a repair or a person, by namespace and name. Only the verb of an action is kept.
    pub findings: Vec<Finding<()>>,
    /// What is left alone on purpose, and findings that do not count yet.
    pub left_alone: Vec<Finding<()>>,
    pub failed_watches: Vec<FailedWatch>,
    /// The [one-off reads](crate::Controller::read) that failed. A finding reports each.
    pub failed_reads: Vec<Error>,
    /// The watches whose kind the cluster does not serve.
    pub not_installed: Vec<Source>,
    /// Namespaces that the flags name and that do not exist. A list in one of them is simply empty.
    pub missing_namespaces: Vec<String>,
    /// Why the plans had nothing to look at.
    pub nothing_to_check: Option<&'static str>,
}

/// Objects that could not be listed.
#[derive(Clone, Debug)]
pub struct FailedWatch {
    pub source: Source,
    pub error: Error,
    /// If a required watch failed, nothing was planned, so an empty report proves nothing.
    pub required: bool,
    /// What the report lacks without an optional watch.
    pub consequence: Option<&'static str>,
}

impl Report {
    pub(crate) fn new<Action>(planned: Vec<Finding<Action>>, now: Timestamp) -> Self {
        let shown = planned.into_iter().filter(|finding| finding.level != Level::Internal);
        let mut all: Vec<_> = shown.map(Finding::without_action_data).collect();
        all.sort_by(|one, other| one.object.key().cmp(other.object.key()));
        let (findings, left_alone) = all.into_iter().partition(|finding| {
            let early = matches!(finding.due, Due::At(time) | Due::Expiry(time) if time > now);
            finding.level >= Level::Notice && (finding.action.is_some() || !early)
        });
        let (failed_watches, failed_reads, not_installed, missing_namespaces, nothing_to_check) = Default::default();
        Self {
            now,
            findings,
            left_alone,
            failed_watches,
            failed_reads,
            not_installed,
            missing_namespaces,
            nothing_to_check,
        }
    }

    /// The failure that kept the plans from running, if there is one.
    pub fn required_failure(&self) -> Option<&FailedWatch> {
        self.failed_watches.iter().find(|watch| watch.required)
    }

    /// When the action of `finding` would be taken by a controller that started now.
    pub fn due_at(&self, finding: &Finding<()>) -> Option<Timestamp> {
        finding.action.map(|()| match finding.due {
            Due::Now | Due::Last => self.now,
            Due::After(grace) => duration::later(self.now, grace),
            Due::At(time) | Due::Expiry(time) => time,
        })
    }
}

impl std::fmt::Display for FailedWatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "cannot read {}: {}", self.source, self.error)?;
        self.consequence.map_or(Ok(()), |consequence| write!(f, ". Until then, {consequence}"))
    }
}

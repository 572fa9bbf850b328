//! Why something is stuck, as a chain of objects that ends in the cause, and how that becomes a finding.

use std::iter;

use jiff::Timestamp;
use outrigger_common::{Due, ObjectRef, duration};

use super::{Finding, View, fix::Fix, reason::Reason};

/// One cause that holds up a scan, or keeps it from starting.
#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub reason: Reason,
    /// Each link is held up by the next.
    pub chain: Vec<Link>,
    pub fix: Fix,
    pub onset: Onset,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub object: ObjectRef,
    /// The rest of a sentence that starts with the object, such as "is Pending".
    pub state: String,
}

/// When the wait for `--stall-after` begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Onset {
    /// The outcome is final, so there is no wait.
    Final,
    At(Timestamp),
    /// No object has the time, so it begins when we first see the cause.
    FirstSight,
}

impl From<Option<Timestamp>> for Onset {
    fn from(time: Option<Timestamp>) -> Self {
        time.map_or(Self::FirstSight, Self::At)
    }
}

impl Link {
    pub(super) fn new(object: &ObjectRef, state: impl Into<String>) -> Self {
        Self { object: object.clone(), state: state.into() }
    }

    fn sentence(&self, subject: &ObjectRef) -> String {
        let Self { object, state } = self;
        match &*object.resource().kind {
            _ if object == subject => format!("it {state}"),
            "Pod" => format!("pod {} {state}", object.key()),
            "Node" => format!("node {} {state}", object.key()),
            "PersistentVolumeClaim" => format!("claim {} {state}", object.key()),
            _ => format!("{object} {state}"),
        }
    }
}

impl Diagnosis {
    pub(super) fn new(reason: Reason, cause: Link, fix: Fix) -> Self {
        Self { reason, chain: vec![cause], fix, onset: Onset::FirstSight }
    }

    pub(super) fn since(self, time: Option<Timestamp>) -> Self {
        Self { onset: time.into(), ..self }
    }

    /// Adds what the cause holds up.
    pub(super) fn holding_up(mut self, effect: impl Into<Option<Link>>) -> Self {
        self.chain.splice(..0, effect.into());
        self
    }

    fn cause(&self, subject: &ObjectRef) -> String {
        self.chain.iter().map(|link| link.sentence(subject)).collect::<Vec<_>>().join(", because ")
    }
}

impl View<'_> {
    pub(super) fn due(self, onset: Onset) -> Due {
        match onset {
            Onset::Final => Due::Now,
            Onset::At(time) => Due::At(duration::later(time, self.flags.stall_after)),
            Onset::FirstSight => Due::After(self.flags.stall_after),
        }
    }

    /// One warning for each reason, so that a bad image on 500 nodes is one Event.
    pub(super) fn warnings(self, subject: &ObjectRef, mut diagnoses: Vec<Diagnosis>) -> Vec<Finding> {
        diagnoses.sort_by_key(|diagnosis| (diagnosis.reason, diagnosis.onset));
        let warning = |alike: &[Diagnosis]| {
            let (oldest, others) = alike.split_first()?;
            let more = if others.is_empty() { String::new() } else { format!(" (and {} more like it)", others.len()) };
            let message = format!("{}; {}{more}", oldest.cause(subject), oldest.fix.advice);
            let steps = oldest.fix.steps.iter().map(ToString::to_string);
            let detail = iter::chain(others.iter().map(|other| other.cause(subject)), steps);
            Some(Finding::warning(subject, oldest.reason.as_str(), message).detail(detail).due(self.due(oldest.onset)))
        };
        diagnoses.chunk_by(|one, other| one.reason == other.reason).filter_map(warning).collect()
    }
}

/// Someone else's message, in quotes and short enough to leave room for our advice.
pub(super) fn excerpt(message: &str) -> String {
    let kept = message.get(..message.floor_char_boundary(300)).unwrap_or_default();
    format!("\"{}{}\"", kept.trim(), if kept.len() < message.len() { "..." } else { "" })
}

/// "since TIME", or nothing.
pub(super) fn since(time: Option<Timestamp>) -> String {
    time.map(|time| format!(" since {time:.0}")).unwrap_or_default()
}

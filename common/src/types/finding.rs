//! What a plan has to say about an object.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use jiff::Timestamp;

use crate::{Cause, Diagnosis, Fix, ObjectRef, Reason, Severity, Unreadable, text};

/// An object, a reason, a sentence for a person, and perhaps an action.
///
/// From plan to plan, a finding is the same one while its object's UID, its reason and what it is
/// [`about`](Self::about) stay the same. Its grace period, its backoff and its one Event depend on that.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Finding<Action> {
    pub level: Level,
    pub object: ObjectRef,
    pub reason: Reason,
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do, for those who see only the [`note`](Self::note).
    pub advice: String,
    /// The causes and the fix, if the rule knows more than the reason's help.
    pub diagnosis: Option<Box<Diagnosis>>,
    /// Lines, such as a diff, that `check` prints below its table.
    pub detail: Vec<String>,
    pub action: Option<Action>,
    /// What `check` and the logs call the action.
    pub verb: &'static str,
    pub(crate) past_tense: Option<&'static str>,
    pub due: Due,
    /// When the fault began, if an object records that.
    pub since: Option<Timestamp>,
    pub blocked: bool,
    /// Why a read failed, if that is all that the finding reports.
    pub failed_read: Option<Cause>,
    pub logged: bool,
    subject: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Left alone on purpose. Only `check --verbose` shows it.
    Fine,
    /// Our own bookkeeping, such as a status. Nothing shows it.
    Internal,
    /// Shown by `check`, counted in `outrigger_findings` and logged once.
    Notice,
    /// The same, and one Warning Event.
    Warning,
}

/// When the action is taken or, without an action, when the finding starts to count.
/// The key is planned again at that time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Due {
    Now,
    /// Once the actions before it in the plan have all succeeded.
    Last,
    /// Once the finding has persisted this long. `check` can't wait, and shows it at once.
    After(Duration),
    At(Timestamp),
    /// Like `At`, but `run --once` does not stay for it.
    Expiry(Timestamp),
}

impl<Action> Finding<Action> {
    fn new(level: Level, object: &ObjectRef, reason: Reason, message: &str) -> Self {
        Self {
            level,
            object: object.clone(),
            reason,
            severity: reason.severity(),
            message: text::printable(message),
            advice: String::new(),
            diagnosis: None,
            detail: Vec::new(),
            action: None,
            verb: "",
            past_tense: None,
            due: Due::Now,
            since: None,
            blocked: false,
            failed_read: None,
            logged: false,
            subject: 0,
        }
    }

    pub fn fine(object: &ObjectRef, reason: Reason, message: impl AsRef<str>) -> Self {
        Self::new(Level::Fine, object, reason, message.as_ref())
    }

    pub fn notice(object: &ObjectRef, reason: Reason, message: impl AsRef<str>) -> Self {
        Self::new(Level::Notice, object, reason, message.as_ref())
    }

    pub fn warning(object: &ObjectRef, reason: Reason, message: impl AsRef<str>) -> Self {
        Self::new(Level::Warning, object, reason, message.as_ref())
    }

    pub fn internal(object: &ObjectRef, reason: Reason, action: Action) -> Self {
        Self::new(Level::Internal, object, reason, "").action("record", action)
    }

    pub fn unreadable(object: &ObjectRef, why: &Unreadable) -> Self {
        Self::warning(object, Reason::UNREADABLE, format!("left alone, because it does not parse: {why}"))
    }

    pub fn action(mut self, verb: &'static str, action: Action) -> Self {
        self.verb = verb;
        self.action = Some(action);
        self
    }

    /// The words before the object's name in the log line of a finished action, such as `removed finalizers from`.
    pub fn past_tense(mut self, words: &'static str) -> Self {
        self.past_tense = Some(words);
        self
    }

    pub fn due(mut self, due: Due) -> Self {
        self.due = due;
        self
    }

    pub fn since(mut self, time: impl Into<Option<Timestamp>>) -> Self {
        self.since = time.into();
        self
    }

    /// Tells apart findings with the same object and reason.
    pub fn about(mut self, subject: impl Hash) -> Self {
        self.subject = hash(subject);
        self
    }

    /// Says that a repair is needed and can't be made, so that `run --once` exits 1.
    pub fn blocked(mut self) -> Self {
        self.blocked = true;
        self
    }

    pub fn failed_read(mut self, cause: Option<Cause>) -> Self {
        self.failed_read = cause;
        self
    }

    /// Has every command log this [`Fine`](Level::Fine) finding once. It still does not change the exit code.
    pub fn logged(mut self) -> Self {
        self.logged = true;
        self
    }

    pub fn detail(mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.detail = lines.into_iter().map(|line| text::printable(line.as_ref())).collect();
        self
    }

    pub fn severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    pub fn advice(mut self, sentences: impl Into<String>) -> Self {
        self.advice = sentences.into();
        self
    }

    pub fn diagnosis(mut self, diagnosis: Diagnosis) -> Self {
        self.diagnosis = Some(diagnosis.into());
        self
    }

    /// The fix of the root cause.
    pub fn fix(&self) -> Option<&Fix> {
        self.diagnosis.as_ref()?.root_cause().fix.as_ref()
    }

    /// The message and the advice, for an Event, the log and a controller's `check`.
    pub fn note(&self) -> String {
        match &*self.advice {
            "" => self.message.clone(),
            advice => text::printable(&format!("{}. {advice}", self.message.trim_end_matches('.'))),
        }
    }

    /// Keeps only whether there is an action, so that the findings of several controllers have one type.
    pub(crate) fn without_action_data(self) -> Finding<()> {
        Finding {
            level: self.level,
            object: self.object,
            reason: self.reason,
            severity: self.severity,
            message: self.message,
            advice: self.advice,
            diagnosis: self.diagnosis,
            detail: self.detail,
            action: self.action.map(drop),
            verb: self.verb,
            past_tense: self.past_tense,
            due: self.due,
            since: self.since,
            blocked: self.blocked,
            failed_read: self.failed_read,
            logged: self.logged,
            subject: self.subject,
        }
    }

    pub(crate) fn id(&self) -> FindingId {
        let object = &self.object;
        FindingId(hash((&object.resource().plural, object.key(), object.uid(), self.reason.as_str(), self.subject)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FindingId(u64);

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

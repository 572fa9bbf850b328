//! What a plan has to say about an object.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use jiff::Timestamp;

use crate::{ObjectRef, Unreadable, text};

/// An object, a stable CamelCase reason, a sentence for a person, and perhaps an action.
///
/// From plan to plan, a finding is the same one while its object's UID, its reason and what it is
/// [`about`](Self::about) stay the same. Its grace period, its backoff and its one Event depend on that.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Finding<Action> {
    pub level: Level,
    pub object: ObjectRef,
    pub reason: &'static str,
    pub message: String,
    /// Lines, such as a diff, that `check` prints below its table.
    pub detail: Vec<String>,
    pub action: Option<Action>,
    /// What `check` and the logs call the action.
    pub verb: &'static str,
    pub(crate) past_tense: Option<&'static str>,
    pub due: Due,
    pub blocked: bool,
    pub logged: bool,
    subject: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Left alone on purpose. Only `check --verbose` shows it.
    Fine,
    /// Our own bookkeeping, such as a status. Nothing shows it.
    Chore,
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
    fn new(level: Level, object: &ObjectRef, reason: &'static str, message: &str) -> Self {
        Self {
            level,
            object: object.clone(),
            reason,
            message: text::printable(message),
            detail: Vec::new(),
            action: None,
            verb: "",
            past_tense: None,
            due: Due::Now,
            blocked: false,
            logged: false,
            subject: 0,
        }
    }

    pub fn fine(object: &ObjectRef, reason: &'static str, message: impl AsRef<str>) -> Self {
        Self::new(Level::Fine, object, reason, message.as_ref())
    }

    pub fn notice(object: &ObjectRef, reason: &'static str, message: impl AsRef<str>) -> Self {
        Self::new(Level::Notice, object, reason, message.as_ref())
    }

    pub fn warning(object: &ObjectRef, reason: &'static str, message: impl AsRef<str>) -> Self {
        Self::new(Level::Warning, object, reason, message.as_ref())
    }

    pub fn chore(object: &ObjectRef, reason: &'static str, action: Action) -> Self {
        Self::new(Level::Chore, object, reason, "").action("record", action)
    }

    pub fn unreadable(object: &ObjectRef, why: &Unreadable) -> Self {
        Self::warning(object, "Unreadable", format!("left alone, because it does not parse: {why}"))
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

    /// Has every command log this [`Fine`](Level::Fine) finding once. It still does not change the exit code.
    pub fn logged(mut self) -> Self {
        self.logged = true;
        self
    }

    pub fn detail(mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.detail = lines.into_iter().map(|line| text::printable(line.as_ref())).collect();
        self
    }

    /// Keeps only whether there is an action, so that the findings of several controllers have one type.
    pub(crate) fn without_action_data(self) -> Finding<()> {
        let Self { level, object, reason, message, detail, action, verb, past_tense, due, blocked, logged, subject } =
            self;
        Finding {
            level,
            object,
            reason,
            message,
            detail,
            action: action.map(drop),
            verb,
            past_tense,
            due,
            blocked,
            logged,
            subject,
        }
    }

    pub(crate) fn id(&self) -> FindingId {
        let object = &self.object;
        FindingId(hash((&object.resource().plural, object.key(), object.uid(), self.reason, self.subject)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FindingId(u64);

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

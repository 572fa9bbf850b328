//! The answer to a question.

use jiff::{SignedDuration, Timestamp};
use outrigger_common::{Error, ObjectRef, duration};

/// A field manager that wrote this recently may still be at work.
const RECENT: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    Down,
    Missing,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Owner {
    pub state: State,
    /// The controller's workloads, the best first. If the state is `Unknown`, these are the suspects, which may also
    /// be users and groups.
    pub workloads: Vec<ObjectRef>,
    /// No RBAC rule lets the controller update the object.
    pub lacks_permission: bool,
    /// The field manager that added the finalizer.
    pub adder: Option<String>,
    /// Sentences, the most telling first.
    pub evidence: Vec<String>,
    /// A read that failed, if the state is `Unknown`.
    pub failure: Option<Error>,
}

impl Owner {
    pub(super) fn new(state: State, workloads: Vec<ObjectRef>, evidence: Vec<String>) -> Self {
        Self { state, workloads, lacks_permission: false, adder: None, evidence, failure: None }
    }

    pub fn unread(failures: Vec<Error>) -> Self {
        let evidence = failures.iter().take(3).map(|error| format!("A lookup failed: {error}")).collect();
        Self { failure: failures.into_iter().next(), ..Self::new(State::Unknown, Vec::new(), evidence) }
    }

    /// A controller that has just written is not missing.
    pub(super) fn unless_written(self, last_write: Option<(Timestamp, String)>, now: Timestamp) -> Self {
        match last_write {
            Some((time, manager)) if self.state == State::Missing && now.duration_since(time) < RECENT => {
                let age = duration::human(duration::between(time, now));
                let sign = format!("The field manager {manager} updated the object {age} ago, after its deletion.");
                Self::new(State::Unknown, Vec::new(), vec![sign])
            }
            _ => self,
        }
    }
}

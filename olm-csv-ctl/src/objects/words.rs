//! The reasons and messages that OLM reports, which findings quote.

use std::fmt;

use jiff::Timestamp;
use outrigger_common::kinds::ObservedCondition;

/// A finding is cut at 1 kB, and its advice must still fit.
const LONGEST: usize = 450;

/// The reason and the message of a status or a condition.
#[derive(Clone, Debug, Default)]
pub struct Words {
    pub reason: Box<str>,
    pub message: Box<str>,
    /// The `lastTransitionTime`, which OLM leaves out of some conditions.
    pub since: Option<Timestamp>,
}

impl Words {
    pub fn new(reason: &str, message: &str, since: Option<Timestamp>) -> Self {
        Self { reason: shortened(reason), message: shortened(message), since }
    }

    pub fn is_empty(&self) -> bool {
        self.reason.is_empty() && self.message.is_empty()
    }

    /// As in ` (Reason: message)`, or nothing if OLM said nothing.
    pub fn in_parentheses(&self) -> String {
        if self.is_empty() { String::new() } else { format!(" ({self})") }
    }
}

impl From<&ObservedCondition> for Words {
    fn from(condition: &ObservedCondition) -> Self {
        Self::new(condition.reason(), condition.message(), condition.last_transition_time())
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.reason.is_empty() || self.message.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.reason, self.message)
    }
}

pub fn shortened(text: &str) -> Box<str> {
    match text.split_at_checked(text.floor_char_boundary(LONGEST)) {
        Some((start, rest)) if !rest.is_empty() => format!("{start}...").into(),
        _ => text.into(),
    }
}

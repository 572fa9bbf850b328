//! Status conditions for our own kinds.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text;

/// One aspect of the object's state, in the form that `kubectl wait` and Flux read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// What the condition is about.
    #[serde(rename = "type")]
    pub type_: String,
    /// Whether it holds.
    pub status: ConditionStatus,
    /// A stable CamelCase name for the cause.
    pub reason: String,
    /// The cause, for a person.
    pub message: String,
    /// The metadata.generation that the condition describes.
    pub observed_generation: i64,
    /// When status last changed.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub last_transition_time: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ConditionStatus {
    True,
    False,
    Unknown,
}

impl From<bool> for ConditionStatus {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

impl Condition {
    pub fn new(
        type_: &str,
        status: ConditionStatus,
        reason: &str,
        message: &str,
        generation: i64,
        now: Timestamp,
    ) -> Self {
        Self {
            type_: type_.to_owned(),
            status,
            reason: reason.to_owned(),
            message: text::printable(message),
            observed_generation: generation,
            last_transition_time: Timestamp::from_second(now.as_second()).unwrap_or(now),
        }
    }

    /// Keeps the stored transition time unless the status flipped, so that no change means no write.
    #[must_use]
    pub fn following(mut self, stored: &[Self]) -> Self {
        if let Some(same) = stored.iter().find(|old| old.type_ == self.type_ && old.status == self.status) {
            self.last_transition_time = same.last_transition_time;
        }
        self
    }
}

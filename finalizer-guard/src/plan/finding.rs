//! What a plan returns.

use outrigger_common::Reason;

use crate::action::Action;

pub type Finding = outrigger_common::Finding<Action>;

/// What blocks a guard, and what a person can do about it.
pub struct Obstacle {
    pub reason: Reason,
    pub message: String,
}

//! What a plan returns.

use outrigger_common::{Cause, Reason};

use crate::action::Action;

pub type Finding = outrigger_common::Finding<Action>;

/// What blocks a guard, and what a person can do about it.
pub struct Obstacle {
    pub reason: Reason,
    pub message: String,
    /// Why a read failed, if that is the obstacle.
    pub failed_read: Option<Cause>,
}

impl Obstacle {
    pub fn new(reason: Reason, message: String) -> Self {
        Self { reason, message, failed_read: None }
    }
}

//! What a plan returns.

use crate::action::Action;

pub type Finding = outrigger_common::Finding<Action>;

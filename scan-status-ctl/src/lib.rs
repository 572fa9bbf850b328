//! Keeps the status of compliance scans correct without racing the operator, and explains stuck scans.
//!
//! [`ScanStatus`] is the controller. `ScanStatus::new(Flags::default())` behaves as the binary does without flags.

mod action;
mod controller;
mod flags;
mod metrics;
mod objects;
mod plan;
mod state;
mod watches;

pub use controller::ScanStatus;
pub use flags::{Flags, Repair};
pub use objects::{BINDINGS, OPERATOR, SCANS};
pub use plan::{detail, reason};

//! Repairs OLM Subscriptions that lost track of their ClusterServiceVersion (CSV).
//!
//! [`OlmCsv`] is the controller. `OlmCsv::new(Flags::default())` behaves as the binary does without flags.

mod action;
mod controller;
mod flags;
mod metrics;
mod objects;
mod plan;
mod state;

pub use controller::OlmCsv;
pub use flags::{Flags, Remedy};
pub use objects::{CSVS, SUBSCRIPTIONS};
pub use plan::{detail, reason};

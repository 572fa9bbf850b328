//! netpol-ctl keeps declared NetworkPolicies in place, with no write unless something differs.
//!
//! A NetworkPolicySet declares policies and selects namespaces. Each namespace is planned on its
//! own, and yields the writes to its policies. Each set is planned from what its namespaces
//! counted, and yields its Events and its status.

mod action;
mod api;
mod controller;
mod flags;
mod metrics;
mod objects;
mod plan;
mod preview;
mod state;

pub use self::{api::crd, controller::Netpol, flags::Flags, plan::reason::Reason};

//! netpol-ctl keeps declared NetworkPolicies in place, with no write unless something differs.
//!
//! A NetworkPolicySet declares policies and selects namespaces. Each namespace is planned on its
//! own, and yields the writes to its policies. Each set is planned from what its namespaces
//! counted, and yields its Events and its status.

mod action;
mod api;
mod controller;
mod flags;
mod forecast;
mod metrics;
mod objects;
mod plan;
mod preview;
mod state;

pub use self::{
    api::{Labels, NAME_LABEL, SETS, Selector, crd, parse_cidr, spec},
    controller::Netpol,
    flags::Flags,
    forecast::{Forecast, Rollout},
    objects::policy::{POLICIES, SET_LABEL},
    plan::reason,
    preview::plain_policy,
};

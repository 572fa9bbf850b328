//! finalizer-guard removes the finalizers of an operator that has been uninstalled. The code calls removing them from
//! one object a strip. A hold is finalizer-guard's own finalizer on an operator's workload, and a rescue is a run with
//! guards from files.

mod action;
mod api;
mod controller;
mod flags;
mod inquiry;
mod manifests;
mod metrics;
mod objects;
pub mod owner;
mod plan;
mod state;
mod watches;

pub use self::{
    api::{GUARDS, PLACEHOLDER, Pattern, holder, is_protected},
    controller::Guards,
    flags::{Files, Flags},
    manifests::{print_crd, print_roles},
    plan::reason,
};

//! job-ttl-ctl deletes finished Jobs. It skips Jobs that set `ttlSecondsAfterFinished`.
//!
//! Each Job is planned on its own, from the Job, its Namespace and the flags. The plan is either
//! a delete with its due time, or the first reason to keep the Job. On request, finished pods are
//! planned in the same way, and Jobs that do not finish are reported.

mod action;
mod controller;
mod flags;
mod metrics;
mod objects;
mod plan;
mod state;
mod watches;

pub use self::{
    controller::JobTtl, flags::Flags, objects::retention::Retention, plan::reason, watches::WITHOUT_WORKLOADS,
};

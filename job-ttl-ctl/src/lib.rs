//! job-ttl-ctl deletes finished Jobs, and never one that has a TTL.
//!
//! Each Job is planned on its own, from the Job, its Namespace and the flags. The plan is either
//! a delete with its due time, or the first reason to keep the Job.

mod action;
mod controller;
mod flags;
mod metrics;
mod objects;
mod plan;
mod state;

pub use self::{controller::JobTtl, flags::Flags, plan::reason::Reason};

//! The parts of Jobs, pods and Namespaces that we keep in memory.
//!
//! Labels, annotations and field managers are parsed into [`metadata::Metadata`], reduced at once to
//! what they mean under the flags, and dropped. So a Job costs the same however many it has.

pub mod cronjob;
pub mod finish;
pub mod job;
pub mod keys;
pub mod labels;
pub mod manager;
pub mod marker;
pub mod metadata;
pub mod namespace;
pub mod obstacle;
pub mod pod;
pub mod retention;
mod schedule;
pub mod sources;
mod unknown_manager;
pub mod waiter;

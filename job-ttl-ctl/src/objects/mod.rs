//! The parts of a Job and of a Namespace that we keep in memory.

pub mod job;
pub mod manager;
pub mod namespace;
pub mod retention;

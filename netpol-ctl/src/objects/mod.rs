//! The parts of a Namespace, a NetworkPolicy and a NetworkPolicySet that we keep in memory.

pub mod namespace;
pub mod policy;
pub mod set;
pub mod template;

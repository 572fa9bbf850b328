//! The parts of a Namespace, a NetworkPolicy, a NetworkPolicySet and a ResourceQuota that we read.

mod last_applied;
pub mod namespace;
pub mod policy;
pub mod quota;
pub mod set;
pub mod template;

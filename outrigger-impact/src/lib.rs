//! Which connections a change to the NetworkPolicies opens or closes.
//!
//! ```text
//! cluster ──┬─► policies ──► groups ──► rows ──► warnings, causes, caveats ──► output
//! proposal ─┘   before and   ends that  pairs of
//!               after        look alike groups
//! ```
//!
//! An *end* is a workload or a range of outside addresses. A connection is allowed on the ports that both
//! the source's egress and the destination's ingress allow. Only `cluster`, `proposal`, `backends` and
//! `other_policies` read anything, and nothing writes.

mod added_labels;
mod addresses;
mod backends;
mod causes;
mod caveats;
mod cluster;
mod groups;
mod json;
mod lines;
mod model;
mod objects;
mod other_policies;
mod policies;
mod ports;
mod proposal;
mod reader;
mod report;
mod roles;
mod rows;
mod sides;
#[cfg(test)]
mod tests;
mod warnings;
mod words;
mod workloads;

use outrigger_common::{Resource, kinds};

pub use self::{
    json::{Json, json},
    lines::{Line, lines},
    proposal::Files,
    report::{Inputs, Report},
    rows::Effect,
};

/// Every resource that the command lists, for `outrigger rbac`.
pub fn resources() -> impl Iterator<Item = Resource> {
    let basics = [kinds::NAMESPACES.metadata_only(), netpol_ctl::POLICIES, netpol_ctl::SETS, objects::PODS];
    basics.into_iter().chain(objects::CONTROLLERS).chain(backends::resources()).chain(other_policies::KINDS)
}

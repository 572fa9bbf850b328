//! Which connections a change to the NetworkPolicies opens or closes. So can one to the labels or the ports of
//! workloads and namespaces.
//!
//! ```text
//! cluster ──┬─► policies ──► groups ──► rows ──► warnings, causes, caveats ──► output
//! proposal ─┘   before and   ends that  pairs of
//!               after        look alike groups
//! ```
//!
//! An *end* is a workload or a range of outside addresses. A connection is allowed on the ports that both
//! the source's egress and the destination's ingress allow. Only `cluster`, `proposal`, `backends`,
//! `api_server` and `other_policies` read anything, and nothing writes.

mod added_labels;
mod addresses;
mod api_server;
mod applied;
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
mod paths;
mod policies;
mod ports;
mod proposal;
mod reader;
pub mod reason;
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

#[derive(Clone, Copy)]
enum Scope {
    Cluster,
    Namespace,
}

/// The resources besides NetworkPolicies and their sets, which come from the cluster and from the files.
fn scoped_resources() -> impl Iterator<Item = (Resource, Scope)> {
    let workloads = objects::CONTROLLERS.into_iter().chain([objects::PODS]).map(|it| (it, Scope::Namespace));
    let rest = backends::resources().chain(api_server::BINDINGS).chain(other_policies::KINDS);
    [(kinds::NAMESPACES, Scope::Cluster)].into_iter().chain(workloads).chain(rest)
}

/// Every resource that the command lists, for `outrigger rbac`.
pub fn resources() -> impl Iterator<Item = Resource> {
    let basics = [netpol_ctl::POLICIES, netpol_ctl::SETS, kinds::ENDPOINT_SLICES];
    basics.into_iter().chain(scoped_resources().map(|(resource, _)| resource))
}

//! The real binary against a real API server.
#![cfg(test)]

mod admission;
mod examples;
mod fail_closed;
mod mistakes;
mod normal_form;
mod null_labels;
mod ownership;
mod preview;
mod rate_limit;
mod refusals;
mod rollout;
mod scene;
mod tenants;
mod unshared;

use testkit::{Cluster, Launcher, Object, Request};

fn controller(cluster: &Cluster) -> Launcher {
    cluster.controller(env!("CARGO_BIN_EXE_netpol-ctl"))
}

/// The verb and name of each write to a policy that succeeded, and was not a dry run.
fn policy_writes(writes: &[Request]) -> Vec<String> {
    let to_policies = writes.iter().filter(|write| write.resource == "networkpolicies" && write.succeeded());
    to_policies
        .filter(|write| !write.query.contains("dryRun"))
        .map(|write| format!("{} {}", write.verb, write.name))
        .collect()
}

fn notes(cluster: &Cluster, set: &Object) -> Vec<String> {
    cluster.events(set).into_iter().map(|event| event.note).collect()
}

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/examples/{name}.yaml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

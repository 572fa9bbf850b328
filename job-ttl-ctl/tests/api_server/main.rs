//! The real binary against a real API server.
#![cfg(test)]

mod audit;
mod client;
mod contract;
mod keep_last;
mod kubeconfig;
mod limits;
mod mistakes;
mod pods;
mod races;
mod rules;
mod stalled;

use testkit::{Cluster, Launcher};

fn controller(cluster: &Cluster) -> Launcher {
    cluster.controller(env!("CARGO_BIN_EXE_job-ttl-ctl"))
}

/// The shared cluster, and a namespace of the test's own.
fn setup() -> (Cluster, String) {
    let cluster = Cluster::shared();
    let namespace = cluster.namespace("jobs").name;
    (cluster, namespace)
}

fn jobs_in(cluster: &Cluster, namespace: &str) -> Vec<String> {
    cluster.names("batch/v1", "Job", namespace)
}

#[test]
fn the_docs_name_the_flags_and_metrics_that_exist() {
    testkit::docs::assert_current(env!("CARGO_BIN_EXE_job-ttl-ctl"));
}

//! The real binary against a real API server.
#![cfg(test)]

mod audit;
mod awaited;
mod bulk;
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

/// The resources that the controller has to read before it deletes a Job.
const READS: [&str; 6] = ["jobs", "namespaces", "deployments", "statefulsets", "daemonsets", "cronjobs"];

/// Without the bulk delay, for which even one overdue Job waits ten seconds.
fn controller(cluster: &Cluster) -> Launcher {
    default_controller(cluster).env("OUTRIGGER_BULK_DELAY", "0s")
}

fn default_controller(cluster: &Cluster) -> Launcher {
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

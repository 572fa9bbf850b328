//! The real binary against a real API server.
#![cfg(test)]

mod advice;
mod metrics;
mod permissions;
mod pods;
mod races;
mod setup;
mod stalls;
mod status;

use testkit::{Cluster, Finding, Launcher, Request, fixtures::compliance::install_crds};

/// The shared cluster, and a namespace of the test's own for both the scans and the operator.
///
/// Its name also serves for a pool of nodes, and for a scan whose name has to be unique.
struct Tenant {
    cluster: Cluster,
    name: String,
}

impl Tenant {
    fn new() -> Self {
        let cluster = Cluster::shared();
        install_crds(&cluster);
        let name = cluster.namespace("scans").name;
        Self { cluster, name }
    }

    fn controller(&self) -> Launcher {
        controller(&self.cluster).env("OUTRIGGER_NAMESPACE", &self.name).env("OUTRIGGER_OPERATOR_NAMESPACE", &self.name)
    }

    fn node(&self, number: u8) -> String {
        format!("{}-n{number}", self.name)
    }
}

fn controller(cluster: &Cluster) -> Launcher {
    cluster.controller(env!("CARGO_BIN_EXE_scan-status-ctl"))
}

#[test]
fn the_docs_name_the_flags_and_metrics_that_exist() {
    testkit::docs::assert_current(env!("CARGO_BIN_EXE_scan-status-ctl"));
}

fn summary(findings: &[Finding]) -> Vec<(&str, &str, Option<&str>)> {
    findings.iter().map(|finding| (&*finding.name, &*finding.reason, finding.action.as_deref())).collect()
}

fn codes(writes: &[Request]) -> Vec<u16> {
    writes.iter().map(|write| write.code).collect()
}

//! A finished scan gets its true check count and its suite the true result, while another client writes both.

use super::{Stage, say};
use crate::{
    fixtures::compliance::{BusyWriter, check_count, create_all, entry, install_crds, results, scan, suite},
    json, wait_eq,
};

const NAMESPACE: &str = "openshift-compliance";

pub(super) fn show(stage: &Stage) {
    let cluster = &stage.cluster;
    install_crds(cluster);
    cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}}));
    create_all(cluster, results(NAMESPACE, "ocp4-cis", 12));
    let scan = scan(NAMESPACE, "ocp4-cis").in_suite("cis").counted(7).create(cluster);
    let suite = suite(NAMESPACE, "cis", "NON-COMPLIANT", &[("ocp4-cis", "COMPLIANT")])
        .with_leftover(entry("ocp4-retired", "DONE", "NON-COMPLIANT"))
        .create(cluster);
    let show_status = || {
        let count = r"CHECK-COUNT:.metadata.annotations.compliance\.openshift\.io/check-count";
        for (kind, column) in [("compliancescans", count), ("compliancesuites", "ENTRIES:.status.scanStatuses[*].name")]
        {
            let columns = format!("custom-columns=NAME:.metadata.name,RESULT:.status.result,{column}");
            stage.kubectl(&["get", kind, "-n", NAMESPACE, "-o", &columns]);
        }
    };

    say("A scan with 12 results says that it has 7. Its suite fails because of a scan that it no longer has.");
    show_status();
    stage.check(&["-n", NAMESPACE]);

    say("Another client now updates both objects as fast as it can.");
    let writers = [&scan, &suite].map(|object| BusyWriter::start(cluster, object));
    let running = stage.run(&["-n", NAMESPACE, "--settle=1s"]);
    wait_eq(|| (check_count(&scan), suite.field("/status/result")), (json!("12"), json!("COMPLIANT")));
    let updates: u64 = writers.map(BusyWriter::finish).iter().sum();
    let lost_races = running.repairs().iter().filter(|write| write.code == 409).count();
    running.stop();
    assert!(running.logged("ERROR").is_empty(), "an error was logged:\n{}", running.log_text());
    say(&format!(
        "The scan's check count and the suite's result are now correct.\n\
         All {updates} updates of the other client survived, and no error was logged.\n\
         Races that the controller lost, and then decided again: {lost_races}."
    ));
    show_status();
}

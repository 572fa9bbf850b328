//! Runs that ended without results.

use testkit::{
    fixtures::compliance::{Manifest, claim, node, results, scan},
    json,
};

use super::{NS, World, forbidden, node_scan, with_rescan_request};
use crate::objects::NODES;

fn failed(error: &str) -> Manifest {
    scan(NS, "a").status("result", "ERROR").status("errormsg", error)
}

#[test]
fn a_run_that_ended_without_results_is_one_finding_with_its_cause() {
    let skipped = || node_scan("DONE").status("result", "NOT-APPLICABLE");
    let bad_size = failed("Error parsing").spec("rawResultStorage", json!({"size": "2GB"}));
    let cases = [
        (vec![failed("oscap: no such profile")], "ScanFailed", "ERROR with \"oscap: no such profile\""),
        ([vec![failed("oscap")], results(NS, "a", 2)].concat(), "ScanFailed", "from an earlier run"),
        (vec![failed(&"é".repeat(9000))], "ScanFailed", "then rescan"),
        (vec![bad_size], "ScanFailed", "set the size to 2Gi on the scan, then rescan"),
        (vec![failed("Timeout while waiting"), claim(NS, "a")], "ResultsVolumePending", "ERROR with \"Timeout"),
        (vec![skipped()], "NoMatchingNodes", "kubernetes.io/os=linux,pool=workers"),
        (vec![skipped(), node("n1", "workers")], "NoMatchingNodes", "a node matches now"),
    ];
    for (objects, reason, words) in cases {
        let world = World::new(&["--stall-after=9999d"], objects);
        assert_eq!(world.reasons(), [reason]);
        world.assert_reports(reason, words);
    }
    assert_eq!(World::new(&[], [skipped()]).watch(NODES, forbidden()).reasons(), ["NoMatchingNodes"]);
}

#[test]
fn an_old_error_message_and_a_retry_are_not_failures() {
    let recovered = failed("old").status("result", "COMPLIANT").counted(0);
    let other_platform = scan(NS, "a").on_pool("workers").status("result", "NOT-APPLICABLE").counted(0);
    for scan in [recovered, with_rescan_request(failed("Timeout"), 0), other_platform] {
        assert_eq!(World::new(&["--stall-after=9999d"], [scan, node("n1", "workers")]).reasons(), [""; 0]);
    }
}

//! The table in `changes`: the commands that change the cluster, with and without their preconditions.

use outrigger_common::Fix;
use testkit::fixtures::compliance::suite;

use super::*;

fn commands(world: &World) -> Vec<String> {
    world.findings().iter().filter_map(Finding::fix).flat_map(Fix::commands).map(ToString::to_string).collect()
}

fn restarts(world: &World) -> bool {
    commands(world).iter().any(|command| command.contains(r#""phase":"DONE""#))
}

fn its_suite() -> Manifest {
    suite(NS, "s", "NOT-AVAILABLE", &[("a", "NOT-AVAILABLE")])
}

#[test]
fn no_scan_is_restarted_while_its_suite_remediates() {
    let stalls: [fn() -> World; 4] = [
        || started("LAUNCHING", [n1_scanner().working(9000), result_server(NS, "a").working(9000)]),
        || aggregating([node("late", "workers")]),
        || aggregating([aggregator(NS, "a").evicted(900), node("late", "workers")]),
        || World::new(&[], [node_scan("RUNNING"), n1_scanner().unschedulable(900)]),
    ];
    let remediating = [
        its_suite().spec("autoApplyRemediations", true),
        its_suite().spec("autoUpdateRemediations", true),
        its_suite().annotation("compliance.openshift.io/apply-remediations", ""),
    ];
    let stranger = suite(NS, "t", "NOT-AVAILABLE", &[("b", "NOT-AVAILABLE")]).spec("autoApplyRemediations", true);
    for (row, stall) in stalls.into_iter().enumerate() {
        assert!(restarts(&stall().with([its_suite(), stranger.clone()])), "row {row}: {:?}", stall().reasons());
        for suite in remediating.clone() {
            let world = stall().with([suite]);
            let says_why = world.findings().iter().any(|it| it.note().contains("remediations of the aborted run"));
            assert!(says_why && !restarts(&world), "row {row}: {:?}", world.reasons());
        }
    }
}

#[test]
fn every_failing_pod_gets_its_command() {
    let nodes = ["n1", "n2", "n3"];
    let world =
        running(nodes.into_iter().flat_map(|it| [node(it, "workers"), scanner(NS, "a", Some(it)).evicted(900)]));
    assert_eq!(commands(&world), nodes.map(|node| format!("kubectl delete pod/a-{node}-pod -n {NS}")));
}

#[test]
fn the_setting_that_is_the_fix_is_named() {
    running([result_server(NS, "a").unschedulable(900)])
        .assert_reports("PodUnschedulable", "rawResultStorage.nodeSelector");
    let creating = json!({"waiting": {"reason": "ContainerCreating"}});
    let unmounted = running([result_server(NS, "a").with_container("result-server", 0, &creating, 900)]);
    unmounted.assert_reports("ContainerNotCreated", "rawResultStorage.nodeSelector");
    let ended = node_scan("DONE").status("result", "ERROR").status("errormsg", "1 node(s) had untolerated taint");
    started("", [ended]).assert_reports("ScanFailed", "scanTolerations");
}

#[test]
fn a_new_suite_has_the_time_that_the_controller_would_give_it() {
    let created = |age| World::new(&[], [its_suite().set("status", json!({})).metadata("creationTimestamp", ago(age))]);
    assert!(created(5).reasons().is_empty());
    assert!(!created(9000).reasons().is_empty());
}

#[test]
fn no_scan_is_restarted_while_its_suite_cannot_be_read() {
    let world = || World::new(&[], [node_scan("RUNNING").in_suite("s"), n1_scanner().unschedulable(900)]);
    assert!(restarts(&world().watch(SUITES, WatchStatus::Synced)));
    assert!(!restarts(&world().watch(SUITES, forbidden())));
}

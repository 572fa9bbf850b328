use testkit::fixtures::compliance::{LATER, Manifest, PROCESSED, aggregator, node, pod, raw_result, scan, scanner};

use super::{NS, World, forbidden, node_scan};
use crate::{
    action::Action,
    objects::{NODES, PODS, RAW_RESULTS, SCAN_NAMES},
};

const FAILED: &str = "FailedPod";

fn failed_scanner() -> Manifest {
    scanner(NS, "a", Some("n1")).evicted(0)
}

fn world(objects: impl IntoIterator<Item = Manifest>) -> World {
    World::new(&["--repair=failed-pods"], [node("n1", "workers"), node("n2", "workers")]).with(objects)
}

fn running() -> World {
    world([node_scan("RUNNING"), failed_scanner()])
}

fn aggregating() -> World {
    let raw_results = ["n1", "n2"].map(|node| raw_result(NS, "a", Some(node)));
    world([node_scan("AGGREGATING"), aggregator(NS, "a").evicted(0)]).with(raw_results)
}

fn processed(node: &str) -> Manifest {
    raw_result(NS, "a", Some(node)).annotation(PROCESSED, "")
}

#[test]
fn the_failed_pod_that_a_scan_waits_for_is_deleted() {
    let platform = |phase| scan(NS, "a").in_phase(phase);
    let lenient = [node_scan("RUNNING").spec("strictNodeScan", false), node("n2", "workers").cordoned(0)];
    let cases = [
        (running(), "a-n1-pod"),
        (running().with(lenient), "a-n1-pod"),
        (running().with([node("n3", "masters").cordoned(0)]), "a-n1-pod"),
        (aggregating().with([failed_scanner()]), "aggregator-pod-a"),
        (aggregating().with([processed("n1"), processed("n2")]), "aggregator-pod-a"),
        (world([platform("RUNNING"), scanner(NS, "a", None).evicted(0)]).watch(NODES, forbidden()), "a-api-checks-pod"),
        (
            world([platform("AGGREGATING"), aggregator(NS, "a").evicted(0), raw_result(NS, "a", None)]),
            "aggregator-pod-a",
        ),
    ];
    for (world, name) in cases {
        assert!(matches!(world.finding(FAILED).action, Some(Action::DeletePod { pod, .. }) if pod.name() == name));
    }
}

#[test]
fn other_pods_are_not_considered() {
    let cases = [
        World::new(&[], [node("n1", "workers"), node_scan("RUNNING"), failed_scanner()]),
        running().with([node_scan("LAUNCHING")]),
        running().with([node_scan("DONE")]),
        running().with([node_scan("RUNNING").metadata("deletionTimestamp", LATER)]),
        running().with([failed_scanner().metadata("deletionTimestamp", LATER)]),
        running().with([failed_scanner().status("phase", "Succeeded")]),
        running().with([failed_scanner().waiting("CrashLoopBackOff", 0)]),
        world([node_scan("RUNNING"), aggregator(NS, "a").evicted(0), pod(NS, "rs", "a", "resultserver").evicted(0)]),
        world([node_scan("RUNNING"), scanner(NS, "other", Some("n1")).evicted(0)]),
    ];
    for (number, world) in cases.into_iter().enumerate() {
        assert!(!world.reasons().contains(&FAILED), "case {number}");
    }
}

#[test]
fn a_failed_pod_stays_where_deleting_it_is_not_known_to_be_safe() {
    let platform = [scan(NS, "a").in_phase("AGGREGATING"), aggregator(NS, "a").evicted(0)];
    let cases = [
        (running().with([node("n1", "masters")]), "no longer matches its node"),
        (running().with([node("n2", "workers").cordoned(0)]), "n2 is cordoned"),
        (running().with([scan("tenant", "a").counted(0)]), "may belong to scan tenant/a"),
        (aggregating().with([node("n2", "workers").cordoned(0)]), "n2 is cordoned"),
        (aggregating().with([processed("n1")]), "only 1 of 2"),
        (aggregating().with([processed("removed-node")]), "only 1 of 3"),
        (aggregating().with([node("n3", "workers")]), "n3 has no result ConfigMap"),
        (aggregating().with([node("n1", "masters"), node("n2", "masters")]), "matches no node"),
        (world(platform), "has no result ConfigMap"),
    ];
    for (world, why) in cases {
        world.assert_reports(FAILED, why);
        assert!(!world.finding(FAILED).blocked);
    }
    for resource in [NODES, PODS, RAW_RESULTS, SCAN_NAMES] {
        let world = aggregating().watch(resource, forbidden());
        world.assert_reports(FAILED, "grant the rule");
        assert!(world.finding(FAILED).blocked);
    }
}

#[test]
fn a_pod_name_is_deleted_three_times_a_run_and_a_retry_is_free() {
    let mut world = running();
    for uid in ["first", "first", "second", "third", "third"] {
        world = world.with([failed_scanner().metadata("uid", uid)]);
        let Some(Action::DeletePod { scan, run, pod }) = world.finding(FAILED).action else { panic!("{uid} stays") };
        world.state.histories.get_mut(scan.key()).unwrap().count_delete(&pod, run);
    }
    world = world.with([failed_scanner().metadata("uid", "fourth")]);
    world.assert_reports(FAILED, "deleted 3 times");
    world.flags.stall_after = std::time::Duration::ZERO;
    world.assert_reports("ScannerPodFailed", "deleted 3 times");
    assert!(world.with([node_scan("RUNNING").status("startTimestamp", LATER)]).finding(FAILED).action.is_some());
}

use outrigger_common::{Level, WatchStatus};
use testkit::{
    ago,
    fixtures::compliance::{
        Manifest, PROCESSED, RESCAN, aggregator, claim, entry, node, pod, raw_result, scan, scanner, suite,
    },
};

use super::{NS, World, forbidden};
use crate::objects::{NODES, PODS, RAW_RESULTS};

fn node_scan(phase: &str) -> Manifest {
    scan(NS, "a").on_pool("workers").in_phase(phase)
}

fn running(objects: impl IntoIterator<Item = Manifest>) -> World {
    World::new(&[], [node_scan("RUNNING"), node("n1", "workers")]).with(objects)
}

fn aggregating(objects: impl IntoIterator<Item = Manifest>) -> World {
    running([node_scan("AGGREGATING"), raw_result(NS, "a", Some("n1"))]).with(objects)
}

fn n1_scanner() -> Manifest {
    scanner(NS, "a", Some("n1"))
}

/// Each stall at this age, with its reason and the words that name its culprit.
fn every_stall(age: i64) -> Vec<(World, &'static str, &'static str)> {
    let created = |manifest: Manifest| manifest.metadata("creationTimestamp", ago(age));
    let mut removed = entry("gone", "RUNNING", "NOT-AVAILABLE");
    removed["startTimestamp"] = ago(age).into();
    let waiting_suite = suite(NS, "s", "NOT-AVAILABLE", &[]).status("phase", "RUNNING").with_leftover(removed);
    let rescan = node_scan("DONE").annotation(RESCAN, "");
    vec![
        (running([n1_scanner().evicted(age)]), "ScannerPodFailed", "a-n1-pod has Failed (Evicted)"),
        (aggregating([aggregator(NS, "a").evicted(age)]), "AggregatorPodFailed", "ever; delete the pod"),
        (running([node("n1", "workers").cordoned(age)]), "NodeCordoned", "node n1"),
        (running([rescan, node("n1", "workers").cordoned(age)]), "NodeCordoned", "node n1"),
        (aggregating([created(node("n2", "workers"))]), "ResultConfigMapMissing", "node n2"),
        (running([n1_scanner().unschedulable(age)]), "PodUnschedulable", "Insufficient memory"),
        (running([pod(NS, "a-rs", "a", "resultserver").unschedulable(age)]), "PodUnschedulable", "a-rs"),
        (running([n1_scanner().waiting("ImagePullBackOff", age)]), "ImagePullFailing", "example.invalid/content"),
        (aggregating([aggregator(NS, "a").waiting("CrashLoopBackOff", age)]), "InitContainerStuck", "\"content\""),
        (running([created(claim(NS, "a"))]), "ResultsVolumePending", "claim openshift-compliance/a"),
        (running([waiting_suite]), "ScanRemovedWhileRunning", "scan gone"),
    ]
}

#[test]
fn each_stall_is_one_warning_once_it_has_lasted() {
    for (world, reason, words) in every_stall(310) {
        assert_eq!(world.reasons(), [reason]);
        world.assert_reports(reason, words);
        assert_eq!(world.finding(reason).level, Level::Warning);
    }
    for (world, reason, _) in every_stall(240) {
        assert_eq!(world.reasons(), [""; 0], "{reason}");
    }
}

#[test]
fn what_does_not_hold_a_scan_up_is_no_stall() {
    let cases = [
        aggregating([]),
        aggregating([n1_scanner().evicted(900)]),
        running([scanner(NS, "a", Some("removed")).evicted(900)]),
        running([pod(NS, "a-rs", "a", "resultserver").evicted(900)]),
        running([n1_scanner().unschedulable(900), raw_result(NS, "a", Some("n1"))]),
        running([node_scan("RUNNING").spec("strictNodeScan", false), node("n1", "workers").cordoned(900)]),
        running([node_scan("DONE").counted(0), node("n1", "workers").cordoned(900)]),
        running([node_scan("RUNNING").status("startTimestamp", ago(5)), node("n1", "workers").cordoned(900)]),
        running([scan(NS, "a").in_phase("AGGREGATING").spec("scannerType", "CEL")]),
        running([claim(NS, "a").status("phase", "Bound")]),
    ];
    for (number, world) in cases.into_iter().enumerate() {
        assert_eq!(world.reasons(), [""; 0], "case {number}");
    }
}

#[test]
fn nobody_is_told_to_delete_an_aggregator_that_was_half_done() {
    let half = [node("n2", "workers"), raw_result(NS, "a", Some("n2")).annotation(PROCESSED, "")];
    let world = aggregating(half).with([aggregator(NS, "a").evicted(900)]);
    world.assert_reports("AggregatorPodFailed", "do not delete the pod");
    world.watch(RAW_RESULTS, forbidden()).assert_reports("AggregatorPodFailed", "may corrupt");
}

#[test]
fn nobody_is_told_to_delete_a_pod_that_we_would_keep() {
    let obstacles = [(node("n1", "workers").cordoned(0), "n1 is cordoned"), (scan("tenant", "a"), "scan tenant/a")];
    for (obstacle, why) in obstacles {
        let worlds = [
            (running([n1_scanner().evicted(900)]), "ScannerPodFailed"),
            (aggregating([aggregator(NS, "a").evicted(900)]), "AggregatorPodFailed"),
        ];
        for (world, reason) in worlds {
            let message = world.with([obstacle.clone()]).finding(reason).message;
            assert!(message.contains(why) && !message.contains("delete the pod"), "{message}");
        }
    }
}

#[test]
fn starting_over_promises_a_new_scan_only_if_a_suite_lists_it() {
    let joined = || aggregating([node("n2", "workers")]);
    joined().assert_reports("ResultConfigMapMissing", "create it again yourself");
    let in_suite = joined().with([suite(NS, "s", "NOT-AVAILABLE", &[("a", "NOT-AVAILABLE")])]);
    in_suite.assert_reports("ResultConfigMapMissing", "its suite creates it again");
}

#[test]
fn a_scan_with_no_config_map_at_all_casts_doubt_on_the_operator_namespace() {
    for scan in [node_scan("AGGREGATING"), scan(NS, "a").in_phase("AGGREGATING")] {
        running([scan]).assert_reports("ResultConfigMapMissing", "set --operator-namespace");
    }
}

#[test]
fn many_pods_with_one_trouble_are_one_warning() {
    let pods = ["n1", "n2", "n3"].map(|name| [node(name, "workers"), scanner(NS, "a", Some(name)).evicted(900)]);
    let world = running(pods.concat());
    world.assert_reports("ScannerPodFailed", "and 2 more");
    assert_eq!(world.finding("ScannerPodFailed").detail.len(), 2);
}

#[test]
fn silence_from_a_watch_is_not_taken_for_health_or_absence() {
    let no_raw_result = || running([node_scan("AGGREGATING")]);
    assert_eq!(no_raw_result().reasons(), ["ResultConfigMapMissing"]);
    assert_eq!(no_raw_result().watch(RAW_RESULTS, WatchStatus::Syncing).reasons(), [""; 0]);
    assert_eq!(no_raw_result().watch(RAW_RESULTS, forbidden()).reasons(), ["StallsUnknown"]);
    running([]).watch(PODS, forbidden()).assert_reports("StallsUnknown", "grant the rule");
    let without_nodes = running([n1_scanner().evicted(900)]).watch(NODES, forbidden());
    assert_eq!(without_nodes.reasons(), ["ScannerPodFailed", "StallsUnknown"]);
}

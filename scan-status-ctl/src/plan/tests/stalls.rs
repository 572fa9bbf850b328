use jiff::Timestamp;
use outrigger_common::{Context, Level, Name, WatchStatus};
use testkit::{
    ago,
    fixtures::compliance::{
        Manifest, PROCESSED, aggregator, claim, deployment, entry, node, raw_result, result_server, scan, scanner,
        suite,
    },
    json,
};

use super::{NS, World, aggregating, forbidden, lost_node, n1_scanner, node_scan, operator_down, running, started};
use crate::{
    objects::{CLAIMS, DEPLOYMENTS, NODES, PODS, RAW_RESULTS},
    plan::timers,
    state::Key,
};

fn server_that_waits(message: &str, age: i64) -> Manifest {
    let mut server = result_server(NS, "a").unschedulable(age);
    server.0["status"]["conditions"][0]["message"] = message.into();
    server
}

/// Each stall at this age, with its reason and the words that name its culprit.
fn every_stall(age: i64) -> Vec<(World, &'static str, &'static str)> {
    let created = |manifest: Manifest| manifest.metadata("creationTimestamp", ago(age));
    let mut removed = entry("gone", "RUNNING", "NOT-AVAILABLE");
    removed["startTimestamp"] = ago(age).into();
    let waiting_suite = suite(NS, "s", "NOT-AVAILABLE", &[]).status("phase", "RUNNING").with_leftover(removed);
    let never_created = json!({"waiting": {"reason": "CreateContainerConfigError", "message": "no Secret"}});
    let no_claim = server_that_waits("persistentvolumeclaim \"a\" not found", age);
    let launching = || node_scan("LAUNCHING").status("startTimestamp", ago(age));
    vec![
        (running([n1_scanner().evicted(age)]), "ScannerPodFailed", "a-n1-pod has Failed (Evicted)"),
        (aggregating([aggregator(NS, "a").evicted(age)]), "AggregatorPodFailed", "ever. Delete the pod"),
        (running([node("n1", "workers").cordoned(age)]), "NodeCordoned", "node n1"),
        (running([lost_node(age), n1_scanner().working(9000).spec("nodeName", "n1")]), "NodeNotReady", "node n1"),
        (started("", [launching(), lost_node(9000)]), "NodeNotReady", "cannot launch its scanners, because node n1"),
        (running([n1_scanner().crashing("scanner", "OOMKilled", age)]), "ContainerOOMKilled", "limit of 500Mi"),
        (running([n1_scanner().crashing("log-collector", "OOMKilled", age)]), "ContainerOOMKilled", "do not apply"),
        (running([result_server(NS, "a").crashing("rs", "Error", age)]), "ContainerCrashLooping", "with code 1"),
        (
            aggregating([aggregator(NS, "a").crashing("work", "Error", age)]),
            "ContainerCrashLooping",
            "after 5 restarts",
        ),
        (running([n1_scanner().with_container("work", 0, &never_created, age)]), "ContainerNotCreated", "no Secret"),
        (running([created(n1_scanner().status("phase", "Pending"))]), "ContainerNotCreated", "is Pending"),
        (
            running([n1_scanner().crashing("api-resource-collector", "OOMKilled", age).in_init()]),
            "InitContainerStuck",
            "raise scanLimits.memory",
        ),
        (started("RUNNING", [n1_scanner().working(9000), no_claim]), "ResultsVolumeMissing", "a does not exist"),
        (
            started("RUNNING", [n1_scanner().working(9000), deployment(NS, "a-rs", 1).refused(age)]),
            "PodRefused",
            "must specify limits.memory",
        ),
        (started("", [launching().spec("timeout", "1d")]), "InvalidSetting", "set timeout to 24h"),
        (started("", [launching().spec("scanLimits", json!({"memory": "32Mi"}))]), "InvalidSetting", "request of 50Mi"),
        (aggregating([created(node("n2", "workers"))]), "ResultConfigMapMissing", "node n2"),
        (running([n1_scanner().unschedulable(age)]), "PodUnschedulable", "Insufficient memory"),
        (running([result_server(NS, "a").unschedulable(age)]), "PodUnschedulable", "delete Deployment a-rs"),
        (running([n1_scanner().waiting("ImagePullBackOff", age)]), "ImagePullFailing", "example.invalid/content"),
        (aggregating([aggregator(NS, "a").waiting("CrashLoopBackOff", age)]), "InitContainerStuck", "\"content\""),
        (running([created(claim(NS, "a"))]), "ResultsVolumePending", "claim openshift-compliance/a"),
        (running([n1_scanner().succeeded(age).with_collector()]), "UploadStuck", "has not finished its upload"),
        (running([n1_scanner().working(9000).terminating(&[], age)]), "PodTerminating", "check the kubelet"),
        (running([n1_scanner().evicted(9000).terminating(&["a.io/b"], age)]), "PodTerminating", "waits for a.io/b"),
        (aggregating([aggregator(NS, "a").working(9000).terminating(&[], age)]), "PodTerminating", "aggregator-pod-a"),
        (aggregating([aggregator(NS, "a").evicted(age).status("phase", "Unknown")]), "PodNotRunning", "phase Unknown"),
        (running([n1_scanner().succeeded(age).status("phase", "Running")]), "PodNotRunning", "no container"),
        (running([operator_down(age)]), "OperatorUnavailable", "it cannot leave RUNNING, because"),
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
fn what_does_not_block_a_scan_is_not_reported() {
    let cases = [
        aggregating([]),
        running([n1_scanner().working(9000).with_collector()]),
        running([result_server(NS, "a").working(9000).spec("nodeName", "gone")]),
        aggregating([n1_scanner().evicted(900)]),
        running([scanner(NS, "a", Some("removed")).spec("nodeName", "removed").evicted(900)]),
        running([result_server(NS, "a").metadata("name", "a-rs-old").evicted(900)]),
        running([
            node("n2", "workers"),
            scanner(NS, "a", Some("n2")).unschedulable(900),
            raw_result(NS, "a", Some("n2")),
        ]),
        running([node("n2", "workers")]),
        running([n1_scanner().with_container("api-resource-collector", 0, &json!({"running": {}}), 900).in_init()]),
        running([]).watch(DEPLOYMENTS, forbidden()),
        running([node_scan("RUNNING").spec("strictNodeScan", false), node("n1", "workers").cordoned(900)]),
        running([node_scan("DONE").counted(0), node("n1", "workers").cordoned(900)]),
        running([node_scan("RUNNING").status("startTimestamp", ago(5)), node("n1", "workers").cordoned(900)]),
    ];
    for (number, world) in cases.into_iter().enumerate() {
        assert_eq!(world.reasons(), [""; 0], "case {number}");
    }
}

#[test]
fn a_pod_whose_node_is_gone_is_reported_only_if_the_nodes_are_known() {
    let stranded = || aggregator(NS, "a").working(9000).spec("nodeName", "gone");
    aggregating([stranded()]).assert_reports("NodeMissing", "node gone no longer exists. Delete the pod");
    assert_eq!(aggregating([stranded()]).watch(NODES, forbidden()).reasons(), ["StallsUnknown"]);
    let without_nodes = World::new(&[], [scan(NS, "a").in_phase("AGGREGATING"), raw_result(NS, "a", None), stranded()]);
    assert_eq!(without_nodes.reasons(), [""; 0]);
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
            let message = world.with([obstacle.clone()]).finding(reason).note();
            assert!(message.contains(why) && !message.contains("delete the pod"), "{message}");
        }
    }
}

#[test]
fn a_crash_loop_is_one_stall_in_each_of_its_states_until_the_container_outlives_it() {
    let cases = [
        (json!({"terminated": {"exitCode": 1}}), true),
        (json!({"running": {"startedAt": ago(170)}}), true),
        (json!({"running": {"startedAt": ago(190)}}), false),
    ];
    for (state, is_stall) in cases {
        let mut server = result_server(NS, "a").crashing("rs", "Error", 900);
        server.0["status"]["containerStatuses"][0]["state"] = state.clone();
        let world = running([server]);
        assert_eq!(world.reasons(), ["ContainerCrashLooping"][..usize::from(is_stall)], "{state}");
        let key = Key::Scan(Name::namespaced(NS, "a"));
        let timers = timers(&world.flags, &world.state, &key, &Context::at(Timestamp::now()));
        assert_eq!(timers.len(), usize::from(is_stall && state["running"].is_object()));
    }
}

#[test]
fn one_cause_is_one_finding() {
    let unbound = || server_that_waits("pod has unbound immediate PersistentVolumeClaims", 900);
    let collector = || n1_scanner().crashing("log-collector", "Error", 900);
    let uploading = || n1_scanner().succeeded(900).with_collector();
    let cases = [
        (running([claim(NS, "a"), unbound(), collector()]), "ResultsVolumePending"),
        (running([claim(NS, "a"), unbound(), uploading()]), "ResultsVolumePending"),
        (started("RUNNING", [uploading()]), "ResultsVolumeMissing"),
        // With WaitForFirstConsumer, the claim is Pending because its pod is.
        (running([claim(NS, "a"), server_that_waits("1 node(s) had untolerated taint(s)", 900)]), "PodUnschedulable"),
        (running([result_server(NS, "a").crashing("rs", "Error", 900), collector()]), "ContainerCrashLooping"),
        (started("RUNNING", [collector(), claim(NS, "a"), deployment(NS, "a-rs", 1).refused(900)]), "PodRefused"),
        (started("RUNNING", [n1_scanner().working(900)]), "ResultsVolumeMissing"),
        (started("RUNNING", [n1_scanner().working(900), claim(NS, "a").status("phase", "Bound")]), "PodMissing"),
    ];
    for (world, reason) in cases {
        assert_eq!(world.reasons(), [reason]);
        assert!(!world.finding(reason).note().contains("more like it"));
    }
    let blind = started("RUNNING", [n1_scanner().working(900), unbound()]).watch(CLAIMS, forbidden());
    assert!(!blind.finding("PodUnschedulable").note().contains("tolerations"));
}

#[test]
fn a_scan_with_no_config_map_at_all_suggests_checking_the_operator_namespace() {
    for scan in [node_scan("AGGREGATING"), scan(NS, "a").in_phase("AGGREGATING")] {
        started("", [scan]).assert_reports("ResultConfigMapMissing", "set --operator-namespace");
    }
}

#[test]
fn many_pods_with_the_same_problem_are_one_warning() {
    let pods = ["n1", "n2", "n3"].map(|name| [node(name, "workers"), scanner(NS, "a", Some(name)).evicted(900)]);
    let world = running(pods.concat());
    world.assert_reports("ScannerPodFailed", "and 2 more");
    let detail = world.finding("ScannerPodFailed").detail;
    assert_eq!(detail.iter().filter(|line| line.starts_with("pod ")).count(), 2);
}

#[test]
fn a_watch_that_has_not_synced_proves_neither_health_nor_absence() {
    let no_raw_result = || started("AGGREGATING", [aggregator(NS, "a").working(900)]);
    assert_eq!(no_raw_result().reasons(), ["ResultConfigMapMissing"]);
    assert_eq!(no_raw_result().watch(RAW_RESULTS, WatchStatus::Syncing).reasons(), [""; 0]);
    assert_eq!(no_raw_result().watch(RAW_RESULTS, forbidden()).reasons(), ["StallsUnknown"]);
    running([]).watch(PODS, forbidden()).assert_reports("StallsUnknown", "grant the rule");
    let without_nodes = running([n1_scanner().evicted(900)]).watch(NODES, forbidden());
    assert_eq!(without_nodes.reasons(), ["ScannerPodFailed", "StallsUnknown"]);
}

//! Pods whose node is down, gone or silent.

use outrigger_common::Due;
use testkit::{
    ago,
    fixtures::compliance::{Manifest, PROCESSED, aggregator, node, raw_result, result_server},
    json,
};

use super::{NS, World, aggregating, lost_node, n1_scanner, node_scan, running};

#[test]
fn advice_that_leads_to_a_new_aggregator_warns_if_the_old_one_was_half_done() {
    let on = |node| aggregator(NS, "a").working(9000).spec("nodeName", node);
    let cases = [
        (vec![on("n1").terminating(&["a.io/b"], 900)], "PodTerminating"),
        (vec![on("n1").terminating(&[], 900)], "PodTerminating"),
        (vec![on("n1"), lost_node(900)], "NodeNotReady"),
        (vec![on("gone").terminating(&[], 900)], "NodeMissing"),
    ];
    for (objects, reason) in cases {
        let world = aggregating(objects);
        assert!(!world.finding(reason).note().contains("corrupt"), "{reason}");
        let half = world.with([node("n2", "workers"), raw_result(NS, "a", Some("n2")).annotation(PROCESSED, "")]);
        half.assert_reports(
            reason,
            "restart the scan before the pod is replaced, because the aggregator processed only",
        );
        assert!(half.finding(reason).detail.iter().any(|step| step.contains("rescan=")), "{reason}");
    }
}

#[test]
fn a_deleted_node_is_named_in_place_of_its_symptoms() {
    let server = || result_server(NS, "a").working(9000);
    let only_node =
        [node_scan("RUNNING"), node("other", "masters"), n1_scanner().working(9000).spec("nodeName", "n1"), server()];
    let cases = [
        (World::new(&[], only_node), "it has no node left, because node n1 no longer exists"),
        (
            aggregating([aggregator(NS, "a").working(9000).spec("nodeName", "gone").terminating(&[], 900)]),
            "node gone no longer exists. No kubelet is left",
        ),
        (
            running([server().spec("nodeName", "gone"), n1_scanner().succeeded(900).with_collector()]),
            "a-rs-x cannot finish, because node gone no longer exists",
        ),
    ];
    for (world, words) in cases {
        assert_eq!(world.reasons(), ["NodeMissing"]);
        world.assert_reports("NodeMissing", words);
    }
}

#[test]
fn phase_unknown_is_not_dated_by_what_came_before_it() {
    let ready = json!([{"type": "Ready", "status": "True", "lastTransitionTime": ago(9000)}]);
    let unknown = aggregator(NS, "a").working(9000).status("phase", "Unknown").status("conditions", ready);
    assert!(matches!(aggregating([unknown.clone()]).finding("PodNotRunning").due, Due::After(_)));
    let updated = |age| unknown.clone().metadata("managedFields", json!([{"subresource": "status", "time": ago(age)}]));
    assert_eq!(aggregating([updated(2)]).reasons(), [""; 0]);
    assert_eq!(aggregating([updated(310)]).reasons(), ["PodNotRunning"]);
}

#[test]
fn a_dump_with_only_some_nodes_does_not_hide_a_crash_loop() {
    let crashing = |pod: Manifest| pod.crashing("work", "Error", 900).spec("nodeName", "not-in-the-dump");
    for world in [aggregating([crashing(aggregator(NS, "a"))]), running([crashing(result_server(NS, "a"))])] {
        assert_eq!(world.reasons(), ["ContainerCrashLooping"]);
    }
}

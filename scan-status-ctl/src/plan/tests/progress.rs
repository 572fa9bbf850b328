//! A scan that makes no progress is a finding, whatever the cause.

use jiff::Timestamp;
use outrigger_common::{Context, Due, Name};
use testkit::{
    Value, ago,
    fixtures::compliance::{Manifest, RESCAN, aggregator, deployment, node, raw_result, ready, scan, suite},
    json,
};

use super::{NS, World, forbidden, n1_scanner, node_scan, operator_down, running, started, with_rescan_request};
use crate::{
    objects::PODS,
    plan::{reason, timers},
    state::Key,
};

fn deleted(manifest: Manifest, finalizer: &str, age: i64) -> Manifest {
    manifest.metadata("deletionTimestamp", ago(age)).metadata("finalizers", json!([finalizer]))
}

fn every_standstill(age: i64) -> Vec<(World, &'static str, &'static str)> {
    let since = |phase| node_scan(phase).status("startTimestamp", ago(age));
    let new = |manifest: Manifest| manifest.metadata("creationTimestamp", ago(age)).set("status", json!({}));
    let rescan = with_rescan_request(scan(NS, "a"), age);
    let scanned = || [n1_scanner().succeeded(age), raw_result(NS, "a", Some("n1"))];
    let of_suite = || suite(NS, "s", "COMPLIANT", &[("a", "COMPLIANT")]);
    let done = scan(NS, "a").counted(0).status("endTimestamp", ago(age));
    let ours = "scan.finalizers.compliance.openshift.io";
    let platform = scan(NS, "a").in_phase("LAUNCHING").status("startTimestamp", ago(age));
    let overdue = [node_scan("RUNNING").spec("timeout", "30m"), n1_scanner().working(1800 + age)];
    vec![
        (started("", [new(node_scan(""))]), "NoProgress", "has had no status since 20"),
        (started("", [since("PENDING")]), "NoProgress", "has been PENDING since 20"),
        (started("", [since("LAUNCHING")]), "PodMissing", "node n1 has no scanner pod. Pod Security"),
        (started("", [platform]), "PodMissing", "a-api-checks-pod does not exist"),
        (started("", [since("LAUNCHING"), n1_scanner().working(0)]), "NoProgress", "LAUNCHING"),
        (started("", [since("LATER")]), "NoProgress", "unknown phase"),
        (started("RUNNING", scanned()), "NoProgress", "RUNNING with no running scanner"),
        (started("AGGREGATING", scanned()), "PodMissing", "aggregator-pod-a does not exist"),
        (
            started("AGGREGATING", scanned()).with([aggregator(NS, "a").succeeded(age)]),
            "NoProgress",
            "no running aggregator",
        ),
        (running(overdue), "NoProgress", "has been RUNNING past its spec.timeout since 20"),
        (started("", [since("AGGREGATING").spec("scannerType", "CEL")]), "NoProgress", "AGGREGATING"),
        (started("", [rescan]), "NoProgress", "has had a rescan request"),
        (started("", [deleted(scan(NS, "a"), ours, age)]), "DeletionStuck", "do not remove the finalizer"),
        (started("", [done.clone(), deleted(of_suite(), ours, age)]), "DeletionStuck", "check that the operator runs"),
        (started("", [done.clone(), new(of_suite())]), "NoProgress", "has had no status"),
        (started("", [done, of_suite().status("phase", "RUNNING")]), "NoProgress", "its scans have been DONE"),
    ]
}

#[test]
fn each_standstill_is_one_warning_once_it_has_lasted_and_names_an_operator_that_is_down() {
    for (world, reason, words) in every_standstill(310) {
        assert_eq!(world.reasons(), [reason], "{words}");
        world.assert_reports(reason, words);
        let world = world.with([deployment(NS, "compliance-operator", 0)]);
        assert_eq!(world.reasons(), ["OperatorUnavailable"], "{words}");
        assert!(
            world.finding("OperatorUnavailable").detail[0].starts_with("kubectl scale deployments.apps/compliance-")
        );
    }
    for (world, _, words) in every_standstill(240) {
        assert_eq!(world.reasons(), [""; 0], "{words}");
    }
}

#[test]
fn a_scan_is_planned_again_when_it_reaches_its_timeout() {
    for (timeout, count) in [("3h", 1), ("0", 0), ("0s", 0)] {
        let world = running([node_scan("RUNNING").spec("timeout", timeout)]);
        let (key, context) = (Key::Scan(Name::namespaced(NS, "a")), Context::at(Timestamp::now()));
        assert_eq!((world.reasons(), timers(&world.flags, &world.state, &key, &context).len()), (vec![], count));
    }
}

#[test]
fn a_rescan_request_without_managed_fields_is_not_given_an_age() {
    let requested = |ended| started("", [scan(NS, "a").annotation(RESCAN, "").status("endTimestamp", ago(ended))]);
    let finding = requested(86400).finding("NoProgress");
    assert!(finding.note().contains("of unknown age") && !finding.note().contains("since"), "{finding:?}");
    assert!(matches!(finding.due, Due::After(_)), "{finding:?}");
    // The operator can't have had it for longer than the scan has been DONE.
    assert!(requested(0).reasons().is_empty());
    assert_eq!(requested(86400).with([operator_down(12)]).finding("NoProgress").due, finding.due);
    assert_eq!(requested(86400).with([operator_down(310)]).reasons(), ["OperatorUnavailable"]);
}

#[test]
fn the_operator_is_suspected_only_while_no_scan_makes_progress() {
    let suspects = |world: &World| world.finding("NoProgress").note().contains("check that the operator runs");
    let world = started("PENDING", []);
    assert!(suspects(&world));
    assert!(!suspects(&world.with([scan(NS, "b").counted(0).status("endTimestamp", ago(60))])));
}

#[test]
fn a_new_cause_does_not_hide_an_old_standstill_and_nor_does_a_missing_permission() {
    assert_eq!(started("PENDING", [node("n1", "workers").cordoned(0)]).reasons(), ["NodeCordoned"]);
    assert_eq!(started("LAUNCHING", []).watch(PODS, forbidden()).reasons(), ["NoProgress", "StallsUnknown"]);
    assert_eq!(started("RUNNING", []).watch(PODS, forbidden()).reasons(), ["StallsUnknown"]);
}

#[test]
fn a_step_that_we_have_just_seen_starts_the_wait_again() {
    let (name, long_ago) = (Name::namespaced(NS, "a"), ago(900).parse().unwrap());
    let mut world = running([]);
    world.state.note_step(&name, long_ago);
    world = world.with([node_scan("LAUNCHING")]);
    assert_eq!(world.reasons(), [""; 0]);
    world.state.note_step(&name, long_ago);
    world.state.note_step(&name, Timestamp::now());
    assert_eq!(world.reasons(), ["NoProgress"]);
}

#[test]
fn a_cause_that_has_just_cleared_starts_the_wait_again() {
    let (name, now, mut world) = (Name::namespaced(NS, "a"), Timestamp::now(), started("PENDING", []));
    world.state.note_step(&name, now);
    for stalls in [vec![(reason::NODE_CORDONED, String::new())], vec![]] {
        world.state.histories.get_mut(&name).unwrap().note_stalls(stalls.into_iter().collect(), now);
        assert_eq!(world.reasons(), [""; 0]);
    }
}

#[test]
fn a_deletion_names_what_it_waits_for() {
    let bad_size = scan(NS, "a").spec("rawResultStorage", json!({"size": "1GB"}));
    let world = started("", [deleted(bad_size, "scan.finalizers.compliance.openshift.io", 900)]);
    world.assert_reports("InvalidSetting", "set the size to 1Gi on the scan; do not remove the finalizer");
    let foreign = started("", [deleted(scan(NS, "a"), "example.com/backup", 900)]);
    foreign.assert_reports("DeletionStuck", "on example.com/backup. The operator has removed its finalizer");
}

#[test]
fn a_suite_that_the_operator_rejects_is_reported() {
    let error = Value::from("Suite was invalid: ComplianceSuite's schedule is wrongly formatted");
    let invalid = suite(NS, "s", "ERROR", &[]).status("conditions", ready("False")).status("errorMessage", error);
    World::new(&[], [invalid]).assert_reports("InvalidSetting", "schedule is wrongly formatted");
}

use std::time::Duration;

use outrigger_common::{Due, WatchStatus};
use testkit::{
    fixtures::compliance::{CHECK_COUNT, EARLIER, LAST_SCANNED, LATER, RESCAN, node, result, results, scan, suite},
    json,
};

use super::{NS, World, forbidden, with_rescan_request};
use crate::{action::Action, objects::NODES};

const WRONG: &str = "CheckCountWrong";

/// Scan `a` has three results and no count. Its sibling `b` is in order.
fn uncounted(flags: &[&str]) -> World {
    let objects = [
        scan(NS, "a").in_suite("s"),
        scan(NS, "b").in_suite("s").counted(0),
        suite(NS, "s", "COMPLIANT", &[("a", "COMPLIANT"), ("b", "COMPLIANT")]),
        node("n1", "workers"),
    ];
    World::new(flags, objects).with(results(NS, "a", 3)).with(results("elsewhere", "a", 5))
}

#[test]
fn a_count_that_is_missing_or_differs_is_set_after_the_settle_period() {
    let a = || scan(NS, "a").in_suite("s");
    for wrong in [a(), a().counted(2), a().counted(8), a().annotation(CHECK_COUNT, "3\n"), a().on_pool("workers")] {
        let finding = uncounted(&[]).with([wrong]).finding(WRONG);
        assert!(matches!(finding.action, Some(Action::SetCount { after: 3, .. })), "{finding:?}");
        assert_eq!(finding.due, Due::After(Duration::from_secs(30)));
    }
}

#[test]
fn a_correct_count_and_a_scan_that_is_not_settled_are_not_reported() {
    let a = || scan(NS, "a");
    let unsettled = ["PENDING", "LAUNCHING", "RUNNING", "NEW-PHASE"].map(|phase| a().in_phase(phase));
    let others = [a().counted(3), with_rescan_request(a(), 0), a().metadata("deletionTimestamp", LATER)];
    for fine in unsettled.into_iter().chain(others) {
        assert_eq!(uncounted(&["--stall-after=9999d"]).with([fine.clone()]).reasons(), [""; 0], "{fine:?}");
    }
}

#[test]
fn a_count_is_only_reported_where_a_write_could_do_harm() {
    let a = || scan(NS, "a").in_suite("s");
    let s = || suite(NS, "s", "COMPLIANT", &[("a", "COMPLIANT")]);
    let cases = [
        (a().status("result", "NOT-APPLICABLE"), "ended NOT-APPLICABLE"),
        (result(NS, "a", 0, "PASS").annotation(LAST_SCANNED, EARLIER), "another run wrote 1"),
        (result(NS, "a", 0, "PASS").annotation(LAST_SCANNED, LATER), "another run wrote 1"),
        (result(NS, "a", 0, "PASS").annotation(LAST_SCANNED, "yesterday"), "missing or invalid on 1"),
        (a().on_pool("masters"), "matches no node"),
        (a().on_pool("masters").spec("scanType", ""), "matches no node"),
        (s().spec("autoApplyRemediations", true), "autoApplyRemediations"),
        (s().spec("autoUpdateRemediations", true), "autoUpdateRemediations"),
        (s().annotation("compliance.openshift.io/apply-remediations", ""), "apply-remediations"),
        (s().annotation("compliance.openshift.io/remove-outdated", ""), "remove-outdated"),
        (s().metadata("name", "adopter").spec("autoApplyRemediations", true), "suite adopter"),
        (s().metadata("deletionTimestamp", LATER), "being deleted"),
        (s().spec("scans", json!([{"name": "a"}, {"name": "new"}])), "new of the suite does not exist"),
        (s().spec("autoApplyRemediations", "yes"), "does not parse"),
        (scan(NS, "b").in_phase("RUNNING"), "b of the suite has not finished"),
        (scan(NS, "b").annotation(RESCAN, ""), "b of the suite has not finished"),
        (scan(NS, "b").status("startTimestamp", "soon"), "does not parse"),
        (scan(NS, "unlisted").in_suite("s").in_phase("RUNNING"), "unlisted of the suite has not finished"),
    ];
    for (change, why) in cases {
        uncounted(&[]).with([change]).assert_reports(WRONG, why);
    }
    World::new(&[], [a()]).assert_reports(WRONG, "nothing to count");
    uncounted(&["--repair=none"]).assert_reports(WRONG, "--repair does not list check-count");
}

#[test]
fn a_repair_that_is_off_names_the_real_obstacle_and_is_not_blocked() {
    let off = || uncounted(&["--repair=none"]);
    off().with([scan(NS, "a").status("result", "NOT-APPLICABLE")]).assert_reports(WRONG, "ended NOT-APPLICABLE");
    let unknown = off().with([scan(NS, "a").on_pool("workers")]).watch(NODES, forbidden());
    unknown.assert_reports(WRONG, "grant the rule");
    assert!(!unknown.finding(WRONG).blocked);
}

#[test]
fn only_linux_nodes_match() {
    let windows = node("n1", "workers").label("kubernetes.io/os", "windows");
    uncounted(&[]).with([scan(NS, "a").on_pool("workers"), windows]).assert_reports(WRONG, "matches no node");
}

#[test]
fn nodes_that_cannot_be_read_block_node_scans_alone() {
    for (status, why) in [(forbidden(), "grant the rule"), (WatchStatus::Syncing, "not listed yet")] {
        let world = uncounted(&[]).watch(NODES, status);
        assert!(world.finding(WRONG).action.is_some());
        let world = world.with([scan(NS, "a").on_pool("workers")]);
        world.assert_reports(WRONG, why);
        assert!(world.finding(WRONG).blocked);
    }
}

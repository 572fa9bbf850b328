use testkit::{
    Value,
    fixtures::compliance::{RESCAN, entry, ready, scan, suite},
    json,
};

use super::{NS, World};
use crate::{action::Action, objects::ScanResult};

const WRONG: &str = "SuiteStatusWrong";
const LOWEST_FIRST: [&str; 7] =
    ["NEW-RESULT", "NOT-AVAILABLE", "ERROR", "INCONSISTENT", "NON-COMPLIANT", "NOT-APPLICABLE", "COMPLIANT"];

fn written(world: &World) -> Value {
    let Some(Action::SetSummary { after, .. }) = world.finding(WRONG).action else { panic!("no repair") };
    serde_json::to_value(after).unwrap()
}

#[test]
fn results_rank_as_the_operator_ranks_them() {
    assert!(LOWEST_FIRST.map(|text| ScanResult::from(text.to_owned())).is_sorted_by(|lower, higher| lower < higher));
}

#[test]
fn a_repair_drops_and_corrects_entries_and_keeps_what_we_do_not_know() {
    let with_unknown_field = |result| {
        let mut entry = entry("a", "DONE", result);
        entry["changes"] = json!({"nested": [1, 2.5, "three"]});
        entry
    };
    let stale = suite(NS, "s", "ERROR", &[("a", "")])
        .status("scanStatuses", json!([entry("gone", "DONE", "ERROR"), with_unknown_field("NON-COMPLIANT")]));
    let world = World::new(&[], [stale, scan(NS, "a").counted(0)]);
    assert_eq!(written(&world), json!({"result": "COMPLIANT", "scanStatuses": [with_unknown_field("COMPLIANT")]}));
}

#[test]
fn a_suite_is_left_alone_unless_it_is_done_and_ready_and_its_scans_are_settled() {
    let wrong = || suite(NS, "s", "ERROR", &[("a", "COMPLIANT")]);
    let world = |flags| World::new(flags, [wrong(), scan(NS, "a").counted(0)]);
    assert_eq!(written(&world(&[]))["result"], "COMPLIANT");
    let changes = [
        wrong().status("phase", "AGGREGATING"),
        wrong().status("conditions", ready("False")),
        wrong().status("conditions", json!([])),
        wrong().spec("scans", json!([{"name": "a"}, {"name": "new"}])),
        scan(NS, "a").in_phase("RUNNING"),
        scan(NS, "a").annotation(RESCAN, ""),
        scan(NS, "unlisted").in_suite("s").in_phase("RUNNING"),
    ];
    for change in changes {
        assert!(!world(&[]).with([change.clone()]).reasons().contains(&WRONG), "{change:?}");
    }
    world(&[]).with([wrong().spec("autoApplyRemediations", true)]).assert_reports(WRONG, "may apply remediations");
    world(&[]).with([wrong().spec("scans", json!([]))]).assert_reports(WRONG, "no result");
    world(&[]).with([scan(NS, "a").counted(0).status("result", "NEW-RESULT")]).assert_reports(WRONG, "ranks");
    world(&["--repair=check-count"]).assert_reports(WRONG, "does not list suite-status");
}

#[test]
fn one_repair_corrects_any_suite() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..300 {
        let mut any = || random.choice([2, 3, 4, 5, 6]).unwrap();
        let (truth, recorded) = ([any(), any(), any()], [any(), any(), any()].map(|rank| LOWEST_FIRST[rank]));
        let scans = ["a", "b", "c"].into_iter().zip(truth);
        let scans = scans.map(|(name, rank)| scan(NS, name).counted(0).status("result", LOWEST_FIRST[rank]));
        let before =
            suite(NS, "s", LOWEST_FIRST[any()], &["a", "b", "c"].into_iter().zip(recorded).collect::<Vec<_>>())
                .with_leftover(entry("gone", "DONE", LOWEST_FIRST[any()]));
        let world = World::new(&[], scans.chain([before.clone()]));

        let status = written(&world);
        assert_eq!(status["result"], LOWEST_FIRST[truth.into_iter().min().unwrap()]);
        let after =
            before.status("result", status["result"].clone()).status("scanStatuses", status["scanStatuses"].clone());
        assert!(world.with([after]).reasons().iter().all(|reason| *reason == "ScanFailed"));
    }
}

#[test]
fn the_error_message_is_cleared_only_with_the_result_that_it_explains() {
    for (result, kept) in [("INCONSISTENT", false), ("COMPLIANT", true)] {
        let skewed = suite(NS, "s", result, &[("a", "COMPLIANT")]).with_leftover(entry("gone", "DONE", "INCONSISTENT"));
        let world = World::new(&[], [scan(NS, "a").counted(0), skewed.status("errorMessage", "not consistent")]);
        let Some(Action::SetSummary { after, .. }) = world.finding("SuiteStatusWrong").action else {
            panic!("{result}")
        };
        assert_eq!(after.error_message.is_some(), kept);
    }
}

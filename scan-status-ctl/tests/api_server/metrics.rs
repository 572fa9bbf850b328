//! The metrics that the operator lacks.

use jiff::Timestamp;
use testkit::{
    fixtures::compliance::{CHECK_STATUS, ENDED, LAST_SCANNED, LATER, STARTED, result, scan, suite},
    json, wait_eq, wait_until,
};

use crate::Tenant;

fn seconds(time: &str) -> f64 {
    time.parse::<Timestamp>().unwrap().as_duration().as_secs_f64()
}

#[test]
fn a_scan_that_never_wrote_a_result_does_not_claim_zero_failures() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    scan(ns, "a").status("result", "ERROR").create(cluster);
    let running = tenant.controller().run(&["--settle=0s"]);
    wait_eq(|| running.metrics().get("outrigger_scan_failed", &[("scan", "a"), ("reason", "ScanFailed")]), Some(1.0));
    assert_eq!(running.metrics().get("outrigger_scan_result", &[("result", "ERROR")]), Some(1.0));
    assert_eq!(running.metrics().get("outrigger_scan_checks", &[]), None);
}

#[test]
fn series_follow_settled_runs_and_vanish_with_their_objects() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    let [fixed, dropped, _] =
        [(0, "FAIL"), (1, "FAIL"), (2, "PASS")].map(|(n, is)| result(ns, "a", n, is).create(cluster));
    let scan = scan(ns, "a").counted(3).status("result", "NON-COMPLIANT").create(cluster);
    let suite = suite(ns, "s", "COMPLIANT", &[("a", "COMPLIANT")]).create(cluster);
    let running = tenant.controller().run(&["--repair=none"]);
    let get = |name: &str, labels: &[(&str, &str)]| {
        running.metrics().get(&format!("outrigger_{name}"), &[labels, &[("target_namespace", ns)]].concat())
    };
    let failures = || get("scan_checks", &[("scan", "a"), ("status", "FAIL"), ("severity", "high")]);

    wait_eq(failures, Some(2.0));
    assert_eq!(get("scan_checks", &[]), Some(3.0));
    assert_eq!((get("scan_phase", &[("phase", "DONE")]), get("scan_phase", &[])), (Some(1.0), Some(1.0)));
    assert_eq!(get("scan_result", &[("result", "NON-COMPLIANT")]), Some(1.0));
    assert_eq!(get("suite_result", &[("suite", "s"), ("result", "NON-COMPLIANT")]), Some(1.0));
    assert_eq!(get("scan_start_timestamp_seconds", &[]), Some(seconds(STARTED)));

    scan.patch_status(json!({"phase": "RUNNING", "result": "NOT-AVAILABLE", "startTimestamp": LATER}));
    fixed.patch(json!({"metadata": {"labels": {CHECK_STATUS: "PASS"}, "annotations": {LAST_SCANNED: LATER}}}));
    dropped.delete();
    running.assert_quiet();
    assert_eq!(get("scan_start_timestamp_seconds", &[]), Some(seconds(LATER)));
    assert_eq!((failures(), get("scan_stale_results", &[])), (Some(2.0), Some(0.0)));
    assert_eq!(get("scan_last_success_timestamp_seconds", &[]), Some(seconds(ENDED)));

    scan.patch_status(json!({"phase": "DONE", "result": "COMPLIANT", "endTimestamp": LATER}));
    wait_eq(|| (failures(), get("scan_stale_results", &[])), (Some(0.0), Some(1.0)));
    assert_eq!(get("scan_last_success_timestamp_seconds", &[]), Some(seconds(LATER)));

    scan.delete();
    wait_until("the scan's series to go", || !running.metrics().0.contains("scan=\"a\""));
    suite.delete();
    wait_until("the suite's series to go", || !running.metrics().0.contains("target_namespace"));
}

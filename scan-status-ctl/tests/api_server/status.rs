//! check-count and suite-status.

use std::time::{Duration, Instant};

use testkit::{
    fixtures::compliance::{
        EARLIER, LAST_SCANNED, RESCAN, annotate, check_count, create_all, entry, node, ready, result, results, scan,
        suite,
    },
    json, wait_eq,
};

use crate::{Tenant, summary};

#[test]
fn a_finished_suite_that_is_correct_gets_no_finding_and_no_write() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    create_all(cluster, results(ns, "platform", 3).into_iter().chain(results(ns, "nodes", 2)));
    node(&tenant.node(1), ns).create(cluster);
    scan(ns, "platform").in_suite("s").counted(3).create(cluster);
    scan(ns, "nodes").in_suite("s").on_pool(ns).counted(2).status("result", "NON-COMPLIANT").create(cluster);
    suite(ns, "s", "NON-COMPLIANT", &[("platform", "COMPLIANT"), ("nodes", "NON-COMPLIANT")]).create(cluster);

    assert_eq!(tenant.controller().check(&[]), []);
    let finished = tenant.controller().once(&["--settle=0s"]);
    assert_eq!((finished.code, finished.writes()), (0, vec![]));
}

#[test]
fn counts_and_a_leftover_entry_are_repaired_with_one_write_each_and_nothing_else_changes() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    create_all(cluster, results(ns, "a", 3).into_iter().chain(results(ns, "b", 300)));
    node(&tenant.node(1), ns).create(cluster);
    let missing = scan(ns, "a").in_suite("s").create(cluster);
    let short = scan(ns, "b").in_suite("s").on_pool(ns).counted(7).annotation("other", "kept").create(cluster);
    let suite = suite(ns, "s", "ERROR", &[("a", "COMPLIANT"), ("b", "NON-COMPLIANT")])
        .with_leftover(entry("gone", "DONE", "ERROR"))
        .create(cluster);
    let mut status = suite.field("/status");
    suite.patch_status(json!({"errorMessage": "explains the old result"}));

    let found = tenant.controller().check(&[]);
    let count = |name| (name, "CheckCountWrong", Some("annotate"));
    assert_eq!(summary(&found), [count("a"), count("b"), ("s", "SuiteStatusWrong", Some("patch status"))]);
    assert_eq!(tenant.controller().once(&["--settle=0s", "--dry-run"]).writes(), []);
    assert_eq!(tenant.controller().once(&["--settle=0s", "--repair=none"]).writes(), []);

    let started = Instant::now();
    let finished = tenant.controller().once(&["--settle=2s"]);
    assert!(started.elapsed() >= Duration::from_secs(2));
    assert_eq!((finished.code, finished.writes().len()), (0, 3));
    assert_eq!((check_count(&missing), check_count(&short)), (json!("3"), json!("300")));
    assert_eq!(short.field("/metadata/annotations/other"), "kept");
    status["result"] = "COMPLIANT".into();
    status["scanStatuses"] = json!([entry("a", "DONE", "COMPLIANT"), entry("b", "DONE", "COMPLIANT")]);
    assert_eq!(suite.field("/status"), status);
}

#[test]
fn a_failed_run_an_invalid_suite_and_one_that_remediates_are_never_written() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    result(ns, "failed", 0, "FAIL").annotation(LAST_SCANNED, EARLIER).create(cluster);
    scan(ns, "failed").status("result", "ERROR").create(cluster);
    scan(ns, "in-invalid").counted(0).create(cluster);
    suite(ns, "invalid", "ERROR", &[("in-invalid", "COMPLIANT")]).status("conditions", ready("False")).create(cluster);
    create_all(cluster, [results(ns, "in-remediating", 1), results(ns, "nodeless", 1)].concat());
    scan(ns, "nodeless").on_pool(ns).create(cluster);
    scan(ns, "in-remediating").in_suite("remediating").create(cluster);
    suite(ns, "remediating", "ERROR", &[("in-remediating", "ERROR")])
        .spec("autoApplyRemediations", true)
        .create(cluster);

    let found = tenant.controller().check(&[]);
    let count = |name| (name, "CheckCountWrong", None);
    let suite = ("remediating", "SuiteStatusWrong", None);
    assert_eq!(summary(&found), [("failed", "ScanFailed", None), count("in-remediating"), count("nodeless"), suite]);
    let finished = tenant.controller().once(&["--settle=0s"]);
    assert_eq!((finished.code, finished.repairs()), (0, vec![]));
}

#[test]
fn nothing_of_a_suite_is_written_while_one_of_its_scans_runs() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    create_all(cluster, [results(ns, "idle", 2), results(ns, "busy", 1)].concat());
    let idle = scan(ns, "idle").in_suite("s").counted(9).create(cluster);
    let busy = scan(ns, "busy").in_suite("s").annotation(RESCAN, "").create(cluster);
    let suite = suite(ns, "s", "ERROR", &[("idle", "COMPLIANT"), ("busy", "COMPLIANT")]).create(cluster);

    let running = tenant.controller().run(&["--settle=0s", "--stall-after=9999d"]);
    for phase in ["PENDING", "LAUNCHING", "RUNNING", "AGGREGATING"] {
        busy.patch_status(json!({"phase": phase}));
        annotate(&busy, RESCAN, json!(null));
        wait_eq(|| running.metrics().get("outrigger_scan_phase", &[("scan", "busy"), ("phase", phase)]), Some(1.0));
    }
    running.assert_quiet();
    assert_eq!(running.writes(), []);

    busy.patch_status(json!({"phase": "DONE"}));
    let read = || [check_count(&idle), check_count(&busy), suite.field("/status/result")];
    wait_eq(read, ["2", "1", "COMPLIANT"]);
    running.assert_quiet();
    assert_eq!(running.writes().len(), 3);
}

#[test]
fn bad_flags_are_refused_by_name() {
    let tenant = Tenant::new();
    let refused = |flag, words| tenant.controller().output(&["check", flag]).assert_refused(words);
    refused("--repair=none,check-count", &["none", "contradicts"]);
    refused("--repair=counts", &["--repair", "check-count"]);
    refused("--settle=30", &["--settle", "unit"]);
    refused("--operator-namespace=", &["--operator-namespace"]);
    assert_eq!(tenant.controller().check(&["--repair=Check-Count, failed-pods"]), []);
}

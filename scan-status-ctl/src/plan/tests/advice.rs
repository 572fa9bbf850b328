//! The commands in a finding's detail.

use testkit::{
    fixtures::compliance::{Manifest, binding, claim, node, raw_result, result_server, results, scan, scanner, suite},
    json,
};

use super::{NS, World, n1_scanner, node_scan, running, started};

fn its_suite() -> Manifest {
    suite(NS, "s", "NOT-AVAILABLE", &[("other", "COMPLIANT"), ("a", "NOT-AVAILABLE")])
}

#[track_caller]
fn assert_steps(world: &World, reason: &str, expected: &[&str]) {
    let detail = world.finding(reason).detail;
    let steps: Vec<_> =
        detail.iter().map(|line| line.replace(&format!(" -n {NS}"), "").replace("kubectl ", "")).collect();
    assert_eq!(steps, expected);
}

#[test]
fn a_setting_is_changed_on_the_scan_and_where_the_scan_has_it_from() {
    let world = || started("", [node_scan("PENDING").spec("timeout", "1d")]);
    let on_scan = r#"patch compliancescans.compliance.openshift.io/a --type=merge -p '{"spec":{"timeout":"24h"}}'"#;
    assert_steps(&world(), "InvalidSetting", &[on_scan]);
    let on_suite = &world().with([its_suite()]).finding("InvalidSetting").detail[0];
    assert!(
        on_suite.contains("compliancesuites.compliance.openshift.io/s") && on_suite.contains("/spec/scans/1/timeout"),
        "{on_suite}"
    );

    let owned =
        world().with([its_suite().metadata("ownerReferences", json!([{"kind": "ScanSettingBinding", "name": "b"}]))]);
    assert_steps(&owned, "InvalidSetting", &["# First make the same change in the ScanSetting of binding b.", on_scan]);
    let on_setting = r#"patch scansettings.compliance.openshift.io/default --type=merge -p '{"timeout":"24h"}'"#;
    assert_steps(&owned.with([binding(NS, "b", &[])]), "InvalidSetting", &[on_setting, on_scan]);
}

#[test]
fn what_the_operator_never_updates_is_replaced() {
    let (edit, relaunch) = (
        "edit compliancescans.compliance.openshift.io/a",
        "delete pods -l compliance.openshift.io/scan-name=a,workload=scanner",
    );
    assert_steps(
        &running([claim(NS, "a")]),
        "ResultsVolumePending",
        &[edit, "delete persistentvolumeclaim/a", relaunch],
    );
    let unschedulable = running([result_server(NS, "a").unschedulable(900)]);
    assert_steps(&unschedulable, "PodUnschedulable", &[edit, "delete deployments.apps/a-rs", relaunch]);

    let killed = |limits| {
        running([n1_scanner().crashing("scanner", "OOMKilled", 900), node_scan("RUNNING").spec("scanLimits", limits)])
    };
    let raise = r#"patch compliancescans.compliance.openshift.io/a --type=merge -p '{"spec":{"scanLimits":{"cpu":"1","memory":"1000Mi"}}}'"#;
    assert_steps(&killed(json!({"cpu": 1})), "ContainerOOMKilled", &[raise, "delete pod/a-n1-pod"]);
    assert_steps(&killed(json!({"memory": "1Gi"})), "ContainerOOMKilled", &[relaunch]);
}

#[test]
fn a_scan_is_restarted_and_never_deleted() {
    let joined = started("AGGREGATING", [raw_result(NS, "a", Some("n1")), node("n2", "workers")]);
    let restart = [
        "annotate compliancescans.compliance.openshift.io/a --overwrite compliance.openshift.io/rescan=",
        r#"patch compliancescans.compliance.openshift.io/a --subresource=status --type=merge -p '{"status":{"phase":"DONE"}}'"#,
    ];
    assert_steps(&joined, "ResultConfigMapMissing", &restart);
}

#[test]
fn whatever_reruns_or_finishes_a_scan_warns_if_its_suite_remediates() {
    let failed_pod = || {
        World::new(&["--repair=failed-pods"], [scan(NS, "a").in_phase("RUNNING"), scanner(NS, "a", None).evicted(900)])
    };
    let cases = [
        (started("LAUNCHING", []), "PodMissing"),
        (started("", [scan(NS, "a").status("result", "ERROR")]), "ScanFailed"),
        (started("", [scan(NS, "a").counted(7)]).with(results(NS, "a", 1)), "CheckCountWrong"),
        (failed_pod(), "ScannerPodFailed"),
        (failed_pod(), "FailedPod"),
    ];
    for (world, reason) in cases {
        let world = world.with([its_suite()]);
        assert!(!world.finding(reason).note().contains("remediations"), "{reason}");
        let finding = world.with([its_suite().spec("autoApplyRemediations", true)]).finding(reason);
        assert!(finding.note().contains("even those set to apply: false"), "{finding:?}");
        assert!(finding.detail.first().is_none_or(|line| line.starts_with("# Warning")), "{finding:?}");
    }
}

#[test]
fn a_name_from_a_snapshot_cannot_reach_the_shell() {
    let odd = n1_scanner().metadata("name", "a'; reboot; '").evicted(900);
    assert_steps(&running([odd]), "ScannerPodFailed", &[r#"delete "pod/a'; reboot; '""#]);
}

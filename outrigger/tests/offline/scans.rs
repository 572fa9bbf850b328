//! Compliance scans in a dump.

use tempfile::TempDir;
use testkit::{
    Value, ago,
    fixtures::compliance::{Manifest, RESCAN, binding, claim, result_server, scan, scanner, suite},
};

use crate::{Ran, check, command, folder, list, namespace, run};

const NS: &str = "openshift-compliance";

fn dump(objects: impl IntoIterator<Item = Manifest>) -> TempDir {
    folder(&[("all.json", list(objects.into_iter().map(|object| object.0).chain([namespace(NS)])))])
}

fn only_finding(dump: &TempDir) -> Value {
    let ran = check(dump.path(), &["--only=scans", "-o=json", "--assume-complete", "--as-of", &ago(0)]);
    let mut findings = serde_json::from_str::<Value>(&ran.stdout).unwrap()["clusters"][0]["findings"].take();
    assert_eq!((ran.code, findings.as_array().unwrap().len()), (1, 1), "{}", ran.stdout);
    findings[0].take()
}

fn pending_claim() -> TempDir {
    let mut server = result_server(NS, "cis").unschedulable(900);
    server.0["status"]["conditions"][0]["message"] = "pod has unbound immediate PersistentVolumeClaims".into();
    let remediating = suite(NS, "s", "NOT-AVAILABLE", &[("cis", "NOT-AVAILABLE")]).spec("autoApplyRemediations", true);
    dump([
        scan(NS, "cis").in_phase("RUNNING"),
        scanner(NS, "cis", None).working(900),
        server,
        claim(NS, "cis").metadata("creationTimestamp", ago(900)),
        remediating,
    ])
}

#[test]
fn the_fix_is_the_plans_commands_with_its_warning() {
    let finding = only_finding(&pending_claim());
    let commands: Vec<_> = finding["fix"].as_str().unwrap().split(" && ").collect();
    assert_eq!(commands, finding["detail"].as_array().unwrap()[1..]);
    assert_eq!([&finding["reason"], &finding["severity"]], ["ResultsVolumePending", "error"]);
    assert!(finding["advice"].as_str().unwrap().contains("can apply remediations"), "{finding}");
}

#[test]
fn a_command_that_has_to_wait_for_a_person_is_not_in_the_fix() {
    let crashing = scanner(NS, "cis", None).crashing("scanner", "Error", 900);
    let finding = only_finding(&dump([scan(NS, "cis").in_phase("RUNNING"), crashing]));
    assert_eq!(finding["fix"], format!("kubectl logs pod/cis-api-checks-pod -n {NS} -c scanner --previous"));
    assert!(
        finding["advice"].as_str().unwrap().contains("removed: kubectl delete pod/cis-api-checks-pod"),
        "{finding}"
    );
}

#[test]
fn the_operators_namespace_is_the_one_that_its_scans_record() {
    let running =
        scan(NS, "cis").in_phase("RUNNING").status("resultsStorage", testkit::json!({"namespace": "compliance"}));
    let finding = only_finding(&dump([running, scanner("compliance", "cis", None).crashing("scanner", "Error", 900)]));
    assert_eq!(finding["fix"], "kubectl logs pod/cis-api-checks-pod -n compliance -c scanner --previous");
}

#[test]
fn a_binding_is_checked_although_there_is_no_scan() {
    assert_eq!(only_finding(&dump([binding(NS, "cis", &[("Profile", "ocp4-ciss")])]))["reason"], "BindingNotReady");
}

#[test]
fn a_rescan_request_of_unknown_age_is_only_a_warning() {
    let finding = only_finding(&dump([scan(NS, "cis").annotation(RESCAN, "")]));
    assert_eq!([&finding["reason"], &finding["severity"]], ["NoProgress", "warning"]);
}

fn why(dump: &TempDir, flags: &[&str]) -> Ran {
    let ran = run(command(&["why", "compliancescan/cis", "-n", NS, "--as-of", &ago(0), "--from"])
        .arg(dump.path())
        .args(flags));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    ran
}

#[test]
fn why_follows_the_chain_to_the_claim_and_gives_the_same_fix_as_check() {
    let dump = pending_claim();
    let scan: Value = serde_json::from_str(&why(&dump, &["--assume-complete", "-o=json"]).stdout).unwrap();
    let (pod, claim) = (&scan["blockers"][0], &scan["blockers"][0]["blockers"][0]);
    assert_eq!([&scan["kind"], &pod["name"], &claim["cause"]], ["ComplianceScan", "cis-rs-x", "ResultsVolumePending"]);
    assert_eq!(claim["fix"], only_finding(&dump)["fix"]);
    assert_eq!(claim["advice"].as_str().unwrap().matches("can apply remediations").count(), 1);
}

#[test]
fn why_calls_a_scan_healthy_only_if_it_could_read_everything() {
    let running = || scan(NS, "cis").in_phase("RUNNING");
    let whole = dump([running(), scanner(NS, "cis", None).working(900), result_server(NS, "cis").working(900)]);
    assert!(why(&whole, &["--assume-complete"]).stdout.contains("into its run, and nothing is blocking it"));
    let path = format!("namespaces/{NS}/compliance.openshift.io/compliancescans.yaml");
    let partial = why(&folder(&[(&path, list([running().0]))]), &[]).stdout;
    assert!(
        partial.contains("no cause is visible in what could be read") && partial.contains("Not checked:"),
        "{partial}"
    );
}

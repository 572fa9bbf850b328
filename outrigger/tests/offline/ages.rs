//! A snapshot that records no time gives only a lower bound for each age.

use testkit::{
    Value, ago,
    fixtures::{
        compliance::{scan, scanner},
        jobs::Job,
    },
    json,
};

use crate::{DELETED, NOW, causes, check, command, deleted, folder, list, namespace, object, run, with};

/// The exit code of one check, and the name and the reason of each finding.
fn findings(objects: &[Value], only: &str, flags: &[&str]) -> (i32, Vec<String>) {
    let dump = folder(&[("dump.json", list(objects.to_vec()))]);
    let ran = check(dump.path(), &[&["--assume-complete", "-o=json", "--only", only], flags].concat());
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let findings = report["clusters"][0]["findings"].as_array().unwrap().iter();
    (ran.code, findings.map(|it| format!("{} {}", it["name"], it["reason"]).replace('"', "")).collect())
}

fn why(objects: &[Value], args: &[&str]) -> Value {
    let dump = folder(&[("dump.json", list(objects.to_vec()))]);
    let ran = run(command(&["why", "--assume-complete", "-o=json", "--from"]).arg(dump.path()).args(args));
    serde_json::from_str(&ran.stdout).unwrap()
}

#[test]
fn a_terminating_namespace_alone_is_of_unknown_age() {
    let dump = [with(namespace("shop"), "metadata.deletionTimestamp", DELETED)];
    assert_eq!(findings(&dump, "deletions", &[]), (2, vec!["shop AgeUnknown".into()]));
    assert_eq!(findings(&dump, "deletions", &["--as-of", DELETED]), (0, vec![]));
    assert_eq!(findings(&dump, "deletions", &["--as-of", NOW]).0, 1);
    assert_eq!(why(&dump, &["ns/shop"])["message"], "is terminating, and its age is unknown");
}

#[test]
fn a_newer_object_proves_that_a_deletion_is_stuck() {
    let claim = deleted(object("v1", "ConfigMap", "settings"), "example.com/cleanup");
    let dump = [claim, with(namespace("shop"), "metadata.creationTimestamp", NOW)];
    assert_eq!(findings(&dump, "deletions", &[]), (1, vec!["settings ControllerMissing".into()]));
    assert_eq!(why(&dump, &["cm/settings", "-n=shop"])["message"], "has been terminating for at least 1h");
}

#[test]
fn a_pod_is_not_said_to_be_in_its_grace_period() {
    let pod = with(object("v1", "Pod", "db"), "metadata.deletionTimestamp", DELETED);
    let dump = [namespace("shop"), with(pod, "metadata.deletionGracePeriodSeconds", 30)];
    assert_eq!(causes(&why(&dump, &["pod/db", "-n=shop"])), ["AgeUnknown"]);
    assert_eq!(causes(&why(&dump, &["pod/db", "-n=shop", "--as-of=2026-03-01T11:59:45Z"])), ["InGracePeriod"]);
}

#[test]
fn a_job_is_of_unknown_age_only_if_time_would_make_it_a_finding() {
    let running = Job::new("ci", "running").status(json!({"startTime": ago(60), "active": 1}));
    let jobs = [running, Job::new("ci", "recent").succeeded(60), Job::new("ci", "has-ttl").succeeded(60).ttl(600)];
    let dump: Vec<_> = jobs.into_iter().map(|job| job.0).chain([namespace("ci")]).collect();
    assert_eq!(
        findings(&dump, "jobs", &[]),
        (2, vec!["recent FinishedWithoutTtl".into(), "running AgeUnknown".into()])
    );
    assert_eq!(findings(&dump, "jobs", &["--as-of", &ago(0)]), (0, vec!["recent FinishedWithoutTtl".into()]));
}

#[test]
fn a_scan_that_has_just_hung_is_not_called_healthy() {
    let home = "openshift-compliance";
    let running = with(scan(home, "cis").in_phase("RUNNING").0, "status.startTimestamp", ago(900));
    let dump = [running, scanner(home, "cis", None).unschedulable(900).0, namespace(home)];
    assert_eq!(findings(&dump, "scans", &[]), (2, vec!["cis AgeUnknown".into()]));
    assert_eq!(findings(&dump, "scans", &["--as-of", &ago(0)]).0, 1);
    let explained = why(&dump, &["compliancescan/cis", "-n", home]).to_string();
    assert!(explained.contains("does not show how long") && !explained.contains("pass by itself"), "{explained}");
}

#[test]
fn a_subscription_that_has_just_begun_to_wait_is_not_called_healthy() {
    let api = "operators.coreos.com/v1alpha1";
    let spec = json!({"name": "etcd", "source": "missing", "sourceNamespace": "shop"});
    let subscription = with(with(object(api, "Subscription", "etcd"), "spec", spec), "metadata.creationTimestamp", NOW);
    let dump = [namespace("shop"), subscription];
    assert_eq!(findings(&dump, "olm", &[]), (2, vec!["etcd AgeUnknown".into()]));
    assert_eq!(why(&dump, &["subscription/etcd", "-n=shop"])["cause"], "AgeUnknown");
    assert_eq!(why(&dump, &["subscription/etcd", "-n=shop", "--as-of", NOW])["message"], "is not stuck so far");
}

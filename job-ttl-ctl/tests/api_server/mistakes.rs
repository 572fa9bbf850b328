//! One ordinary mistake does not destroy much.

use std::time::{Duration, Instant};

use testkit::{
    Running,
    fixtures::jobs::{Job, KEEP_FOR, keep_for},
    json, wait_eq,
};

use crate::{controller, jobs_in, setup};

const DAY: i64 = 86400;

fn delayed(running: &Running) -> Option<f64> {
    running.metrics().get("outrigger_jobs_bulk_delayed", &[])
}

#[test]
fn a_capital_m_or_a_misspelt_key_keeps_the_job_with_a_warning() {
    let (cluster, namespace) = setup();
    let other = cluster.namespace("jobs");
    other.patch(json!({"metadata": {"labels": {KEEP_FOR: "forever"}}}));
    let job = |name| Job::new(&namespace, name).succeeded(DAY);
    let month = job("month").annotation(KEEP_FOR, "1M").create(&cluster);
    let typo = job("typo").annotation("outrigger.dev/keepfor", "forever").create(&cluster);
    job("plain").label("outrigger.dev/cleanup", "true").create(&cluster);
    Job::new(&other.name, "inherits").succeeded(DAY).create(&cluster);

    let finished = controller(&cluster).once(&["-n", &namespace, "-n", &other.name, "--keep-succeeded=1M"]);
    assert_eq!(finished.repairs().iter().map(|write| &write.name).collect::<Vec<_>>(), ["plain"]);
    assert!(finished.stderr.contains(r#"--keep-succeeded is read as minutes, but "1M" is ambiguous"#));
    let expected = [
        (&month, "InvalidKeepFor", "write 1m for minutes, or 30d for months"),
        (&typo, "UnknownKey", "did you mean the annotation outrigger.dev/keep-for?"),
        (&other, "UnknownKey", "move it to metadata.annotations"),
    ];
    for (object, reason, advice) in expected {
        let events = cluster.events(object);
        assert!(
            matches!(&events[..], [it] if it.warning && it.reason == reason && it.note.contains(advice)),
            "{events:?}"
        );
    }
    let shared_flag = controller(&cluster).env("OUTRIGGER_REQUEST_TIMEOUT", "2M").output(&["check", "-n", &namespace]);
    assert_eq!(shared_flag.stderr.matches("--request-timeout is read as minutes").count(), 1);
}

#[test]
fn a_field_manager_is_enough_to_keep_a_job() {
    let (cluster, namespace) = setup();
    let managers = [
        ("argocd", "argocd-controller"),
        ("crossplane", "provider-kubernetes/migrate"),
        ("own", "deployer"),
        ("pulumi", "pulumi-kubernetes-0a1b2c3d"),
        ("terraform", "HashiCorp"),
        ("unmanaged", "kubectl-create"),
    ];
    for (name, manager) in managers {
        Job::new(&namespace, name).succeeded(DAY).create_as(&cluster, manager);
    }
    let once = |flag| controller(&cluster).once(&["-n", &namespace, flag]).code;
    assert_eq!(once("--managed-field-manager=deployer"), 0);
    assert_eq!(jobs_in(&cluster, &namespace), ["argocd", "crossplane", "own", "pulumi", "terraform"]);
    assert_eq!(once("--include=Terraform, pulumi"), 0);
    assert_eq!(jobs_in(&cluster, &namespace), ["argocd", "crossplane"]);
}

#[test]
fn a_bulk_delete_waits_and_reverting_the_change_cancels_it() {
    let (cluster, namespace) = setup();
    let home = cluster.object("v1", "Namespace", "", &namespace);
    keep_for(&home, "7d");
    cluster.create_all((0..6).map(|number| Job::new(&namespace, &format!("job-{number}")).succeeded(DAY).0));
    let running = controller(&cluster).run(&["-n", &namespace, "--bulk-threshold=5", "--bulk-delay=10s"]);
    let warnings = || {
        let events = cluster.list("events.k8s.io/v1", "Event", &namespace).into_iter();
        events.filter(|event| event["type"] == "Warning" && event["reason"] == "BulkDeleteDelayed").count()
    };
    assert_eq!(delayed(&running), Some(0.0));

    keep_for(&home, "7m");
    running.wait_for_log("6 Jobs became overdue together");
    wait_eq(warnings, 1);
    assert_eq!(delayed(&running), Some(6.0));
    keep_for(&home, "7d");
    wait_eq(|| delayed(&running), Some(0.0));
    assert_eq!(running.repairs(), []);

    let changed = Instant::now();
    keep_for(&home, "0s");
    wait_eq(|| delayed(&running), Some(6.0));
    Job::new(&namespace, "finishes-now").succeeded(0).create(&cluster).wait_until_gone();
    assert_eq!(jobs_in(&cluster, &namespace).len(), 6, "the normal course does not wait");
    cluster.object("batch/v1", "Job", &namespace, "job-0").wait_until_gone();
    assert!(changed.elapsed() >= Duration::from_secs(10), "the first wait does not count towards the second");
    wait_eq(|| (jobs_in(&cluster, &namespace).len(), delayed(&running)), (0, Some(0.0)));
    assert_eq!(warnings(), 2);
}

#[test]
fn a_standby_with_a_wrong_flag_waits_in_full_once_it_leads() {
    let (cluster, namespace) = setup();
    cluster.create_all(["a", "b"].map(|name| Job::new(&namespace, name).succeeded(DAY).0));
    let controller = controller(&cluster).as_admin().env("OUTRIGGER_LEADER_ELECTION_NAMESPACE", &namespace);
    let replica =
        |keep| controller.run(&["-n", &namespace, "--leader-elect", "--bulk-threshold=1", "--bulk-delay=2s", keep]);
    let leader = replica("--keep-succeeded=7d");
    wait_eq(|| leader.metrics().get("outrigger_jobs_waiting", &[]), Some(2.0));
    let standby = replica("--keep-succeeded=7m");
    std::thread::sleep(Duration::from_secs(2));

    leader.stop();
    standby.wait_for_log("2 Jobs became overdue together");
    assert_eq!(jobs_in(&cluster, &namespace), ["a", "b"]);
    wait_eq(|| jobs_in(&cluster, &namespace).len(), 0);
}

#[test]
fn check_shows_the_wait_at_start_up_and_run_once_waits_for_it() {
    let (cluster, namespace) = setup();
    cluster.create_all(["a", "b"].map(|name| Job::new(&namespace, name).succeeded(DAY).0));
    let controller = controller(&cluster);
    controller.output(&["check", "--bulk-delay=1h"]).assert_refused(&["--bulk-threshold"]);
    let table = &controller.output(&["check", "-n", &namespace, "--bulk-threshold=1"]).stdout;
    assert_eq!((table.matches("in 15m").count(), table.matches("BulkDeleteDelayed").count()), (2, 1), "{table}");

    let started = Instant::now();
    let finished = controller.once(&["-n", &namespace, "--bulk-threshold=1", "--bulk-delay=2s"]);
    assert_eq!((finished.code, finished.repairs().len()), (0, 2));
    assert!(started.elapsed() >= Duration::from_secs(2) && finished.stderr.contains("BulkDeleteDelayed"));
}

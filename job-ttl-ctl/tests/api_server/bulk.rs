//! Many Jobs that become overdue together.

use std::time::{Duration, Instant};

use testkit::{
    Running, Verdict,
    fixtures::jobs::{Job, keep_for},
    wait_eq,
};

use crate::{default_controller as controller, jobs_in, setup};

const DAY: i64 = 86400;

fn delayed(running: &Running) -> Option<f64> {
    running.metrics().get("outrigger_jobs_bulk_delayed", &[])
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
fn by_default_run_once_refuses_more_than_a_hundred_and_does_not_wait_for_fewer() {
    let (cluster, namespace) = setup();
    // The Jobs that are not due spread the others over several slices of planning.
    let job = |number: usize| {
        Job::new(&namespace, &format!("job-{number:03}")).succeeded(if number.is_multiple_of(3) { DAY } else { 0 }).0
    };
    cluster.create_all((0..303).map(job));
    let controller = controller(&cluster);
    let table = &controller.output(&["check", "-n", &namespace]).stdout;
    assert_eq!((table.matches("in 15m").count(), table.matches("BulkDeleteDelayed").count()), (101, 1), "{table}");

    for flags in [&[][..], &["--dry-run"]] {
        let refused = controller.once(&[&["-n", &namespace], flags].concat());
        assert_eq!((refused.code, refused.repairs()), (1, Vec::new()));
        assert!(
            matches!(refused.stderr.lines().collect::<Vec<_>>()[..], [line] if line.contains("101 Jobs") && line.contains("--bulk-delay=0s"))
        );
    }
    cluster.object("batch/v1", "Job", &namespace, "job-000").delete();
    let started = Instant::now();
    let finished = controller.once(&["-n", &namespace]);
    assert_eq!((finished.code, finished.repairs().len()), (0, 100));
    assert!(started.elapsed() < Duration::from_secs(10), "it waited for more Jobs to come");
}

#[test]
fn run_once_counts_the_jobs_of_a_namespace_that_answers_late() {
    let (cluster, prompt) = setup();
    let late = cluster.namespace("jobs").name;
    cluster.create_all([&prompt, &late].map(|namespace| Job::new(namespace, "job").succeeded(DAY).0));
    let (proxy, slow) = (cluster.proxy(), late.clone());
    proxy.intercept(move |request| {
        let is_slow = request.resource == "namespaces" && request.name == slow;
        if is_slow { Verdict::Then(Box::new(|| std::thread::sleep(Duration::from_secs(1)))) } else { Verdict::Pass }
    });
    let flags = ["-n", &prompt, "-n", &late, "--bulk-threshold=1"];
    let refused = controller(&cluster).via(&proxy).once(&flags);
    assert_eq!((refused.code, refused.repairs()), (1, Vec::new()));
    assert_eq!(controller(&cluster).once(&[&flags[..], &["--bulk-delay=0s"]].concat()).repairs().len(), 2);
}

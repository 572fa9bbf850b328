//! What all five binaries share, tried on the simplest of them.

use std::{
    net::TcpListener,
    sync::{Mutex, mpsc},
    time::{Duration, Instant},
};

use testkit::{
    Request, Value, Verdict,
    fixtures::jobs::{Job, KEEP_FOR},
    json, wait_eq, wait_until,
};

use crate::{READS, controller, jobs_in, setup};

#[test]
fn a_dry_run_logs_each_action_once_and_writes_nothing_not_even_a_lease() {
    let (cluster, namespace) = setup();
    let due = Job::new(&namespace, "due").succeeded(7200).create(&cluster);
    Job::new(&namespace, "typo").annotation(KEEP_FOR, "soon").create(&cluster);

    let running = controller(&cluster).run(&["-n", &namespace, "--dry-run", "--leader-elect"]);
    running.wait_for_log("FinishedWithoutTtl");
    due.patch(json!({"metadata": {"labels": {"touched": "again"}}}));
    running.assert_quiet();
    let mut about: Vec<_> = running.log().iter().filter_map(|line| line["name"].as_str().map(str::to_owned)).collect();
    about.sort();
    assert_eq!(about, ["due", "typo"]);
    assert_eq!(running.metrics().get("outrigger_findings", &[("controller", "job-ttl-ctl")]), Some(2.0));
    running.stop();
    assert!(running.requests().iter().all(|request| ["get", "list", "watch"].contains(&&*request.verb)));
}

#[test]
fn once_exits_0_when_done_1_when_an_action_fails_and_2_without_permission() {
    let (cluster, namespace) = setup();
    Job::new(&namespace, "due").succeeded(7200).create(&cluster);
    Job::new(&namespace, "later").succeeded(0).create(&cluster);
    let proxy = cluster.proxy();

    proxy.intercept(|request| if request.is_write() { Verdict::Fail(422) } else { Verdict::Pass });
    assert_eq!(controller(&cluster).via(&proxy).once(&["-n", &namespace]).code, 1);
    proxy.intercept(|request| if request.is_write() { Verdict::Fail(409) } else { Verdict::Pass });
    let timed_out = controller(&cluster).via(&proxy).once(&["-n", &namespace, "--timeout=2s"]);
    assert_eq!((timed_out.code, timed_out.stderr.contains("--timeout")), (1, true));

    let rules = json!([{"apiGroups": ["apps", "batch", ""], "resources": READS, "verbs": ["get", "list", "watch"]}]);
    let reader = controller(&cluster).account(cluster.account_with_role(&namespace, rules));
    reader.once(&["-n", &namespace]).assert_refused(&["resources: [jobs], verbs: [delete]"]);
    reader.output(&["check", "-n", "default"]).assert_refused(&["resources: [jobs], verbs: [get, list, watch]"]);

    assert_eq!(controller(&cluster).once(&["-n", &namespace]).code, 0);
    assert_eq!(jobs_in(&cluster, &namespace), ["later"], "retention is not sat out");
}

#[test]
fn bad_flags_and_a_missing_cluster_are_one_line_and_exit_2() {
    let (cluster, _) = setup();
    let controller = controller(&cluster);
    let cases: [(&[&str], &[&str]); 7] = [
        (&["run", "-A", "--keep-failed", "90"], &["--keep-failed", "with a unit"]),
        (&["run", "-A", "--dryrun"], &["--dryrun", "--dry-run"]),
        (&["run", "-A", "--concurrency", "0"], &["--concurrency"]),
        (&["run", "-A", "--metrics-bind-address", "8080"], &["--metrics-bind-address", ":PORT"]),
        (&["check", "-o", "yaml"], &["table", "json"]),
        (&["check", "--kubeconfig", "/no/such/file"], &["/no/such/file", "--kubeconfig"]),
        (&["--context", "elsewhere", "check"], &["elsewhere", "--context"]),
    ];
    for (args, words) in cases {
        controller.output(args).assert_refused(words);
    }
    let proxy = cluster.proxy();
    proxy.intercept(|_| Verdict::Drop);
    controller.clone().via(&proxy).output(&["check"]).assert_refused(&["cannot reach the API server at 127.0.0.1"]);
    proxy.intercept(|_| Verdict::Silence);
    controller.via(&proxy).once(&["-A", "--request-timeout=1s"]).assert_refused(&["no response within 1s"]);
}

#[test]
fn variables_set_flags_and_flags_win() {
    let (cluster, namespace) = setup();
    let job = Job::new(&namespace, "job").succeeded(60).create(&cluster);
    let controller = controller(&cluster).env("OUTRIGGER_NAMESPACE", &namespace).env("OUTRIGGER_KEEP_SUCCEEDED", "0s");
    let rehearsing = controller.env("OUTRIGGER_DRY_RUN", "true");

    assert!(rehearsing.once(&[]).stderr.contains("dry_run=true") && job.exists());
    assert_eq!(rehearsing.once(&["--dry-run=false", "--keep-succeeded=1h"]).writes(), []);
    assert_eq!((rehearsing.once(&["--dry-run=false"]).code, job.exists()), (0, false));
}

#[test]
fn check_prints_the_documented_json() {
    let (cluster, namespace) = setup();
    let clean = controller(&cluster).output(&["check", "-n", &namespace, "-o", "json"]);
    assert_eq!((clean.code, serde_json::from_str::<Value>(&clean.stdout).unwrap()), (0, json!({"findings": []})));

    Job::new(&namespace, "typo").annotation(KEEP_FOR, "soon").create(&cluster);
    let mut report: Value =
        serde_json::from_str(&controller(&cluster).output(&["check", "-n", &namespace, "-ojson"]).stdout).unwrap();
    assert!(report["findings"][0]["message"].take().is_string());
    let finding = json!({
        "apiVersion": "batch/v1", "kind": "Job", "namespace": namespace, "name": "typo",
        "reason": "InvalidKeepFor", "message": null, "action": null, "dueAt": null,
    });
    assert_eq!(report, json!({"findings": [finding]}));
}

#[test]
fn only_run_opens_ports() {
    let (cluster, namespace) = setup();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let controller =
        controller(&cluster).env("OUTRIGGER_METRICS_BIND_ADDRESS", &taken.local_addr().unwrap().to_string());
    controller.output(&["run", "-n", &namespace]).assert_refused(&["--metrics-bind-address", "in use"]);
    assert_eq!(controller.once(&["-n", &namespace]).code, 0);
    assert_eq!(
        controller.run(&["-n", &namespace, "--metrics-bind-address=0"]).log_text().matches("listening").count(),
        1
    );
}

#[test]
fn sigterm_lets_a_write_in_flight_finish_and_releases_the_lease() {
    let (cluster, namespace) = setup();
    let job = Job::new(&namespace, "job").succeeded(7200).create(&cluster);
    let proxy = cluster.proxy();
    let ((arrived, arrival), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    proxy.before_first(Request::is_write, move || {
        arrived.send(()).unwrap();
        released.recv().unwrap_err();
    });
    let controller = controller(&cluster).as_admin().via(&proxy);
    let running = controller.run(&[
        "-n",
        &namespace,
        "--leader-elect",
        "--leader-election-namespace",
        &namespace,
        "--leader-election-id=mine",
    ]);
    let lease = cluster.object("coordination.k8s.io/v1", "Lease", &namespace, "mine");

    arrival.recv_timeout(Duration::from_mins(1)).unwrap();
    running.signal("TERM");
    let renewed = lease.field("/spec/renewTime");
    wait_until("a renewal while the write is in flight", || lease.field("/spec/renewTime") != renewed);
    drop(release);
    assert_eq!(running.wait_for_exit(), Some(0));
    assert!(!job.exists() && running.log_text().contains("FinishedWithoutTtl"));
    assert_eq!(lease.field("/spec/holderIdentity"), Value::Null);
    assert_eq!(lease.field("/metadata/managedFields/0/manager"), "job-ttl-ctl");
}

#[test]
fn the_rate_limit_and_the_concurrency_hold() {
    let (cluster, namespace) = setup();
    cluster.create_all((0..30).map(|number| Job::new(&namespace, &format!("job-{number}")).succeeded(7200).0));
    let (proxy, only_one) = (cluster.proxy(), Mutex::new(()));
    proxy.intercept(move |request| {
        let _alone = request.is_write().then(|| only_one.try_lock().expect("two writes at once"));
        std::thread::sleep(Duration::from_millis(20));
        Verdict::Pass
    });

    let started = Instant::now();
    let finished = controller(&cluster).via(&proxy).once(&["-n", &namespace, "--kube-api-qps=10", "--concurrency=1"]);
    assert!(started.elapsed() >= Duration::from_secs(2), "ten go at once, and then ten a second");
    assert_eq!((finished.code, finished.stderr.contains("ERROR"), finished.writes().len()), (0, false, 30));
}

#[test]
fn many_failures_are_a_few_log_lines_and_show_in_the_metrics() {
    let (cluster, namespace) = setup();
    cluster.create_all((0..60).map(|number| Job::new(&namespace, &format!("job-{number}")).succeeded(7200).0));
    let proxy = cluster.proxy();
    proxy.intercept(|request| if request.is_write() { Verdict::Fail(500) } else { Verdict::Pass });
    let running = controller(&cluster).via(&proxy).run(&["-n", &namespace]);
    wait_until("each to fail twice", || {
        running.metrics().get("controller_runtime_reconcile_errors_total", &[]) >= Some(120.0)
    });
    assert_eq!(running.logged("ERROR").len(), 21);

    proxy.heal();
    wait_eq(
        || running.metrics().get("outrigger_writes_total", &[("verb", "delete"), ("outcome", "success")]),
        Some(60.0),
    );
    running.assert_quiet();
    let metrics = running.metrics();
    assert_eq!(metrics.get("rest_client_requests_total", &[("method", "DELETE"), ("code", "200")]), Some(60.0));
    assert_eq!(metrics.get("outrigger_findings", &[]), None, "a series goes with its objects");
    assert!(metrics.get("process_resident_memory_bytes", &[]).is_some());
}

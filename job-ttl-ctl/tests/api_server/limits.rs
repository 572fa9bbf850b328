//! A server that is slow, wrong or impatient, and the limits that we set ourselves.

use std::{
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    time::Duration,
};

use testkit::{Verdict, fixtures::jobs::Job, wait_until};

use crate::{controller, jobs_in, setup};

#[test]
fn check_ends_with_an_error_on_a_list_that_keeps_expiring_or_a_server_that_is_not_kubernetes() {
    let (cluster, _) = setup();
    let proxy = cluster.proxy();
    for (code, words) in [(410, "expired"), (404, "is this a Kubernetes API server?"), (503, "injected fault")] {
        proxy.intercept(move |_| Verdict::Fail(code));
        controller(&cluster).via(&proxy).output(&["check"]).assert_refused(&[words]);
    }
}

#[test]
fn nothing_new_starts_after_the_timeout() {
    let (cluster, namespace) = setup();
    cluster.create_all((0..16).map(|number| Job::new(&namespace, &format!("job-{number}")).succeeded(7200).0));
    assert_eq!(controller(&cluster).once(&["-n", &namespace, "--kube-api-qps=1", "--timeout=4s"]).code, 1);
    assert!(jobs_in(&cluster, &namespace).len() >= 11);
}

#[test]
fn a_slow_server_and_a_renewal_whose_reply_comes_too_late_do_not_lose_the_lease() {
    let (cluster, namespace) = setup();
    let (proxy, renewals) = (cluster.proxy(), AtomicUsize::new(0));
    proxy.intercept(move |request| {
        let late = request.verb == "update" && renewals.fetch_add(1, SeqCst) == 0;
        let delay = Duration::from_millis(if late { 4500 } else { 1200 });
        if request.resource == "leases" {
            Verdict::Then(Box::new(move || std::thread::sleep(delay)))
        } else {
            Verdict::Pass
        }
    });
    let flags = ["-n", &namespace, "--leader-elect", "--leader-election-namespace", &namespace];
    let running = controller(&cluster).as_admin().via(&proxy).run(&flags);
    wait_until("five renewals", || {
        running.requests().iter().filter(|request| request.verb == "update" && request.succeeded()).count() >= 5
    });
    assert_eq!(running.metrics().get("leader_election_master_status", &[]), Some(1.0));
}

#[test]
fn a_misspelt_variable_gets_a_warning() {
    let (cluster, namespace) = setup();
    let controller = controller(&cluster).env("OUTRIGGER_DRYRUN", "true").env("OUTRIGGER_METRICS_SERVICE_PORT", "8080");
    let finished = controller.env("OUTRIGGER_DRY_RUN", "true").output(&["check", "-n", &namespace]);
    assert!(matches!(finished.stderr.lines().collect::<Vec<_>>()[..], [line] if line.contains("OUTRIGGER_DRYRUN")));
}

#[test]
fn a_run_does_not_start_while_a_variable_is_unknown() {
    let (cluster, namespace) = setup();
    let job = Job::new(&namespace, "due").succeeded(7200).create(&cluster);
    let finished = controller(&cluster).env("OUTRIGGER_DRYRUN", "true").once(&["-n", &namespace]);
    assert!(finished.code == 2 && finished.stderr.contains("meant to be OUTRIGGER_DRY_RUN") && job.exists());

    for unknown in ["OUTRIGGER_SKIP_NAMESPACE", "OUTRIGGER_METRICS_PORT", "outrigger_dry_run"] {
        controller(&cluster).env(unknown, "1").once(&["-n", &namespace, "--dry-run"]).assert_refused(&[unknown]);
    }
    let beside_a_service =
        controller(&cluster).env("OUTRIGGER_SERVICE_HOST", "10.0.0.1").env("OUTRIGGER_PORT", "tcp://10.0.0.1:80");
    assert_eq!((beside_a_service.once(&["-n", &namespace]).code, job.exists()), (0, false));
}

#[test]
fn check_warns_of_a_namespace_that_does_not_exist() {
    let (cluster, namespace) = setup();
    let finished = controller(&cluster).output(&["check", "-n", &namespace, "-n", "misspelt"]);
    assert!(
        matches!(finished.stderr.lines().collect::<Vec<_>>()[..], [line] if line.contains(r#"no namespace "misspelt""#))
    );
}

//! `--keep-pods`.

use testkit::{
    Request,
    fixtures::{
        jobs::{Job, KEEP_FOR},
        pods::{self, Pod},
    },
    json, wait_eq,
};

use crate::{controller, setup};

const DAY: i64 = 86400;

#[test]
fn only_pods_that_nothing_else_will_delete_are_deleted_and_only_on_request() {
    let (cluster, namespace) = setup();
    let (pod, job) = (|name| Pod::new(&namespace, name), Job::new(&namespace, "job").create(&cluster));
    pods::evicted_replica(&cluster, &namespace, "evicted", DAY);
    let running_pod = pod("running").running().create(&cluster);
    let others = [
        pod("bare").succeeded(DAY),
        pod("of-job").of_job(&job).succeeded(DAY),
        pod("pending"),
        pod("recent").succeeded(60),
        pod("scanner").label("compliance.openshift.io/scan-name", "cis").evicted(DAY),
    ];
    cluster.create_all(others.map(|pod| pod.0));
    let flags = ["-n", &namespace, "--keep-pods=1h"];
    controller(&cluster).once(&flags).assert_refused(&["cannot read pods", "grant the rule"]);
    let controller = controller(&cluster).components(&["finished-pods"]);
    assert!(controller.once(&flags[..2]).requests().iter().all(|request| request.resource != "pods"));
    let listed = controller.output(&[&["check", "-v"], &flags[..]].concat());
    assert!(listed.stdout.contains("pod/of-job") && !listed.stdout.contains("pod/running"), "the server filters");

    let running = controller.run(&flags);
    let names = || cluster.names("v1", "Pod", &namespace);
    wait_eq(names, ["of-job", "pending", "recent", "running", "scanner"]);
    running_pod.patch_status(pods::succeeded(DAY));
    running_pod.wait_until_gone();
    let deleted = |outcome| running.metrics().get("outrigger_pods_deleted_total", &[("outcome", outcome)]);
    wait_eq(|| (deleted("succeeded"), deleted("failed")), (Some(2.0), Some(1.0)));
    assert_eq!(running.metrics().get("outrigger_pods_waiting", &[]), Some(1.0));
}

#[test]
fn a_pod_that_is_annotated_or_runs_again_just_before_the_delete_is_kept() {
    for is_recreated in [false, true] {
        let (cluster, namespace) = setup();
        let pod = Pod::new(&namespace, "pod").succeeded(DAY).create(&cluster);
        let (proxy, their_cluster, their_pod) = (cluster.proxy(), cluster.clone(), pod.clone());
        proxy.hold_watches("pods");
        proxy.before_first(Request::is_write, move || {
            if is_recreated {
                their_pod.delete();
                Pod::new(&their_pod.namespace, "pod").running().create(&their_cluster);
            } else {
                their_pod.patch(json!({"metadata": {"annotations": {KEEP_FOR: "forever"}}}));
            }
        });
        let controller = controller(&cluster).components(&["finished-pods"]).via(&proxy);
        let writes = controller.once(&["-n", &namespace, "--keep-pods=1h"]).writes();
        assert_eq!((pod.exists(), writes.iter().map(|write| write.code).collect()), (true, vec![409]));
    }
}

#[test]
fn a_backlog_of_pods_waits_but_a_pod_that_has_just_finished_does_not() {
    let (cluster, namespace) = setup();
    cluster.create_all(["a", "b"].map(|name| Pod::new(&namespace, name).succeeded(0).0));
    Job::new(&namespace, "job").succeeded(DAY).create(&cluster);
    let flags = ["-n", &namespace, "--keep-pods=0s", "--bulk-threshold=2", "--bulk-delay=8s"];
    let running = controller(&cluster).components(&["finished-pods"]).run(&flags);
    wait_eq(|| running.metrics().get("outrigger_pods_bulk_delayed", &[]), Some(2.0));
    Pod::new(&namespace, "now").succeeded(0).create(&cluster).wait_until_gone();
    running.wait_for_log("1 Job and 2 pods became overdue together");
    assert_eq!(cluster.names("v1", "Pod", &namespace), ["a", "b"]);
}

//! Jobs that an init container waits for.

use testkit::{
    Value,
    fixtures::jobs::{Job, waiting_for},
    json, wait_eq,
};

use crate::{controller, default_controller, jobs_in, setup};

const DAY: i64 = 86400;

#[test]
fn a_job_is_kept_for_as_long_as_a_workload_waits_for_it() {
    let (cluster, namespace) = setup();
    let kinds = ["CronJob", "DaemonSet", "Deployment", "Job", "StatefulSet"];
    let awaited = kinds.map(|kind| format!("for-{}", kind.to_lowercase()));
    let waiters: Vec<_> =
        kinds.iter().zip(&awaited).map(|(kind, job)| cluster.create(waiting_for(&namespace, kind, job))).collect();
    let due = |name: &str| Job::new(&namespace, name).label("team", "ci").succeeded(DAY).0;
    cluster.create_all(awaited.iter().map(|name| due(name)));

    // The Job that waits does not match the selector.
    for flags in [&["-n", &namespace][..], &["-n", &namespace, "-l", "team=ci"]] {
        cluster.create_all([due("unrelated")]);
        let finished = controller(&cluster).once(flags);
        assert_eq!((finished.code, finished.stderr.matches("AwaitedByInitContainer").count()), (0, 5));
        assert_eq!(finished.repairs().iter().map(|write| &write.name).collect::<Vec<_>>(), ["unrelated"]);
    }
    let running = controller(&cluster).run(&["-n", &namespace]);
    running.assert_quiet();
    waiters[2].delete();
    waiters[3].patch_status(testkit::fixtures::jobs::succeeded(0));
    wait_eq(|| jobs_in(&cluster, &namespace), ["for-cronjob", "for-daemonset", "for-statefulset", "waiter"]);
}

#[test]
fn workloads_are_read_only_once_a_job_is_due_and_then_live() {
    let (cluster, namespace) = setup();
    Job::new(&namespace, "later").succeeded(0).create(&cluster);
    let proxy = cluster.proxy();
    let running = controller(&cluster).via(&proxy).run(&["-n", &namespace]);
    running.assert_quiet();
    assert!(running.requests().iter().all(|request| ["jobs", "namespaces"].contains(&&*request.resource)));

    Job::new(&namespace, "first").succeeded(DAY).create(&cluster).wait_until_gone();
    proxy.hold_watches("deployments");
    cluster.create(waiting_for(&namespace, "Deployment", "migrate"));
    let job = Job::new(&namespace, "migrate").succeeded(DAY).create(&cluster);
    running.wait_for_log("AwaitedByInitContainer");
    assert!(job.exists());
}

#[test]
fn a_job_is_kept_if_the_workloads_cannot_be_read() {
    let (cluster, namespace) = setup();
    let job = Job::new(&namespace, "job").succeeded(DAY).create(&cluster);
    let resources: Value = json!(["jobs", "namespaces", "deployments", "daemonsets", "cronjobs"]);
    let rules = json!([{"apiGroups": ["apps", "batch", ""], "resources": resources, "verbs": ["get", "list", "watch", "delete"]}]);
    let finished = controller(&cluster).account(cluster.account_with_role(&namespace, rules)).once(&["-n", &namespace]);
    assert_eq!((finished.code, job.exists()), (1, true));
    assert!(finished.stderr.contains("WorkloadsUnknown") && finished.stderr.contains("resources: [statefulsets]"));
}

#[test]
fn an_awaited_job_does_not_count_towards_the_bulk_threshold() {
    let ((cluster, first), (_, second)) = (setup(), setup());
    for (namespace, names) in [(&first, &["a", "b", "awaited"][..]), (&second, &["c", "awaited"])] {
        cluster.create(waiting_for(namespace, "Deployment", "awaited"));
        cluster.create_all(names.iter().map(|name| Job::new(namespace, name).succeeded(DAY).0));
    }
    let once =
        |threshold| default_controller(&cluster).once(&["-n", &first, "-n", &second, "--bulk-threshold", threshold]);
    let refused = once("2");
    assert!(refused.repairs().is_empty() && refused.stderr.contains("3 Jobs became overdue"), "{}", refused.stderr);
    let finished = once("3");
    assert_eq!((finished.code, finished.repairs().len()), (0, 3));
}

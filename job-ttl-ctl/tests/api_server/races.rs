//! The world changes between our decision and our delete.

use testkit::{
    Cluster, Object, Request,
    fixtures::jobs::{Job, keep_for},
    json, wait_until,
};

use crate::{controller, jobs_in, setup};

/// Runs `interfere` just before the delete of a Job that is due, and returns the writes that followed.
fn race(interfere: impl FnOnce(&Cluster, &Object) + Send + 'static) -> (Object, Vec<Request>) {
    let (cluster, namespace) = setup();
    let job = Job::new(&namespace, "job").succeeded(7200).create(&cluster);
    let proxy = cluster.proxy();
    // Without its watch, the controller can only learn of the change from the refused delete.
    proxy.hold_watches("jobs");
    let (their_cluster, their_job) = (cluster.clone(), job.clone());
    proxy.before_first(Request::is_write, move || interfere(&their_cluster, &their_job));

    let finished = controller(&cluster).via(&proxy).once(&["-n", &namespace]);
    assert_eq!(finished.code, 0);
    assert!(!finished.stderr.contains("ERROR"));
    (job, finished.writes())
}

fn codes(writes: &[Request]) -> Vec<u16> {
    writes.iter().map(|write| write.code).collect()
}

#[test]
fn a_ttl_that_arrives_just_before_the_delete_saves_the_job() {
    let (job, writes) = race(|_, job| drop(job.patch(json!({"spec": {"ttlSecondsAfterFinished": 86400}}))));
    assert_eq!((job.exists(), codes(&writes)), (true, vec![409]));
}

#[test]
fn a_job_recreated_under_the_same_name_survives() {
    let (job, writes) = race(|cluster, job| {
        job.delete();
        Job::new(&job.namespace, &job.name).create(cluster);
    });
    assert_eq!((job.exists(), codes(&writes)), (true, vec![409]));
}

#[test]
fn a_harmless_change_only_costs_a_second_decision() {
    let (job, writes) = race(|_, job| drop(job.patch(json!({"metadata": {"labels": {"seen": "yes"}}}))));
    assert_eq!((job.exists(), codes(&writes)), (false, vec![409, 200]));
}

#[test]
fn a_job_that_someone_else_deleted_is_done() {
    let (_, writes) = race(|_, job| job.delete());
    assert_eq!(codes(&writes), [404]);
}

#[test]
fn a_namespace_annotation_counts_even_while_its_watch_lags() {
    let (cluster, namespace) = setup();
    let proxy = cluster.proxy();
    let running = controller(&cluster).via(&proxy).run(&["-n", &namespace]);
    Job::new(&namespace, "before").succeeded(7200).create(&cluster).wait_until_gone();

    proxy.hold_watches("namespaces");
    keep_for(&cluster.object("v1", "Namespace", "", &namespace), "forever");
    let job = Job::new(&namespace, "after").succeeded(7200).create(&cluster);
    running.assert_quiet();
    assert!(job.exists());
}

#[test]
fn a_delete_that_waited_for_the_rate_limit_is_decided_again() {
    let (cluster, namespace) = setup();
    cluster.create_all((0..16).map(|number| Job::new(&namespace, &format!("job-{number}")).succeeded(7200).0));
    let running = controller(&cluster).run(&["-n", &namespace, "--kube-api-qps=1"]);
    wait_until("the first delete", || jobs_in(&cluster, &namespace).len() < 16);
    keep_for(&cluster.object("v1", "Namespace", "", &namespace), "forever");
    let left = jobs_in(&cluster, &namespace).len();
    running.assert_quiet();
    assert!(left > 2 && jobs_in(&cluster, &namespace).len() >= left - 1, "only a delete in flight may land");
}

//! `--stalled-after`.

use testkit::{
    ago,
    fixtures::{
        jobs::{Job, succeeded},
        pods::Pod,
    },
    json, wait_eq,
};

use crate::{controller, setup};

#[test]
fn check_gives_each_cause_that_it_may_read() {
    let (cluster, namespace) = setup();
    let job = |name| Job::new(&namespace, name).status(json!({"startTime": ago(7200)}));
    let metadata = json!({"namespace": namespace, "name": "nightly"});
    let spec =
        json!({"schedule": "@yearly", "concurrencyPolicy": "Forbid", "jobTemplate": {"spec": job("").0["spec"]}});
    let status = json!({"active": [{"name": "pull"}]});
    let cronjob = cluster.create(
        json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata, "spec": spec, "status": status}),
    );
    let pull = job("pull").metadata("ownerReferences", json!([cronjob.as_owner()])).create(&cluster);
    Pod::new(&namespace, "pull-x").of_job(&pull).cannot_pull().create(&cluster);
    let uid = job("quota").create(&cluster).field("/metadata/uid");
    cluster.create(json!({
        "apiVersion": "v1", "kind": "Event", "metadata": metadata, "reason": "FailedCreate",
        "involvedObject": {"kind": "Job", "namespace": namespace, "name": "quota", "uid": uid},
        "message": "Error creating: exceeded quota",
    }));

    let flags = ["-n", &namespace, "--stalled-after=1h", "--keep-pods=1h"];
    let findings = controller(&cluster).components(&["finished-pods", "stalled-jobs"]).check(&flags);
    let reasons: Vec<_> = findings.iter().map(|finding| (&*finding.name, &*finding.reason)).collect();
    assert_eq!(reasons, [("nightly", "CronJobBlocked"), ("pull", "StalledImagePull"), ("quota", "StalledPodRefused")]);
    assert!(findings[1].message.contains("it blocks the CronJob nightly"));

    let mut blind = controller(&cluster).check(&flags[..3]);
    assert_eq!(blind.remove(0).reason, "CronJobBlocked");
    assert!(
        blind.iter().all(|it| it.reason == "Stalled" && it.message.contains("its pods and its Events")),
        "{blind:?}"
    );
    assert!(blind.len() == 2 && blind.iter().all(|it| it.message.ends_with("could not be read")));
}

#[test]
fn pods_are_read_only_once_a_job_stalls_and_it_gets_one_event() {
    let (cluster, namespace) = setup();
    let running = controller(&cluster).components(&["stalled-jobs"]).run(&["-n", &namespace, "--stalled-after=3s"]);
    assert!(running.requests().iter().all(|request| request.resource != "pods"));
    let job = Job::new(&namespace, "job").create(&cluster);
    Pod::new(&namespace, "job-x").of_job(&job).cannot_pull().create(&cluster);
    let stalled = || running.metrics().get("outrigger_jobs_stalled", &[]);
    wait_eq(|| cluster.event_reasons(&job), ["StalledImagePull"]);
    assert_eq!(stalled(), Some(1.0));

    job.patch_status(succeeded(0));
    wait_eq(stalled, Some(0.0));
    assert_eq!((running.writes().len(), running.repairs()), (1, vec![]));
}

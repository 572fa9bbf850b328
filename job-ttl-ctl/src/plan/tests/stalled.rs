//! Jobs that do not finish, and their causes.

use std::time::Duration;

use outrigger_common::{Context, Controller, Finding, Name, duration};
use serde_json::{Value, json};

use super::case::{Case, FINISH, controller};
use crate::{
    action::Action,
    state::{Key, State},
};

const POD: usize = 2;
const EVENT: usize = 3;
const CRONJOB: usize = 4;

fn unfinished() -> Case {
    let job = Case::succeeded().with(&["status"], json!({"startTime": FINISH})).with(&["metadata", "uid"], "1");
    job.flags("--stalled-after 1h")
}

/// The findings an hour after the start, once the watches that the Job calls for have shown these objects.
fn findings(case: &Case, objects: &[(usize, Value)]) -> Vec<Finding<Action>> {
    let (controller, mut state) = (controller(case.flags), State::default());
    let context = Context::at(duration::later(FINISH.parse().unwrap(), Duration::from_hours(1)));
    let key = Key::Job(Name::namespaced("team", "job"));
    for (watch, object) in [(0, case.job.clone())].iter().chain(objects) {
        let seen = controller.watches(&state)[*watch].parse(&object.to_string()).unwrap();
        controller.observe(&mut state, seen);
        controller.planned(&mut state, &key, &[], &context);
    }
    let findings = controller.plan(&state, &key, &context);
    assert!(findings.iter().all(|finding| finding.action.is_none()));
    findings
}

fn reasons(case: &Case, objects: &[(usize, Value)]) -> Vec<&'static str> {
    findings(case, objects).iter().map(|finding| finding.reason.as_str()).collect()
}

fn pod(job_uid: &str, status: &Value) -> (usize, Value) {
    let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": "job", "uid": job_uid});
    (POD, json!({"metadata": {"namespace": "team", "name": "job-x", "ownerReferences": [owner]}, "status": status}))
}

fn refusal(name: &str, time: &str) -> (usize, Value) {
    let (metadata, job) = (json!({"namespace": "team", "name": name}), json!({"name": "job", "uid": "1"}));
    (EVENT, json!({"metadata": metadata, "involvedObject": job, "message": name, "lastTimestamp": time}))
}

#[test]
fn a_job_is_stalled_whoever_manages_it_but_not_while_it_is_young_or_suspended() {
    let cases = [
        (unfinished(), "Stalled"),
        (unfinished().with(&["spec", "ttlSecondsAfterFinished"], 0), "Stalled"),
        (unfinished().annotation("helm.sh/hook", "test"), "Stalled"),
        (unfinished().with(&["status"], json!({})).with(&["metadata", "creationTimestamp"], FINISH), "Stalled"),
        (unfinished().flags(""), "NotFinished"),
        (unfinished().flags("--stalled-after 61m"), "NotFinished"),
        (unfinished().flags("--stalled-after 1h --exclude-namespace team"), "Excluded"),
        (unfinished().with(&["spec", "suspend"], true), "Suspended"),
    ];
    for (case, reason) in cases {
        assert_eq!(reasons(&case, &[]), [reason], "{}", case.job);
    }
}

#[test]
fn the_cause_comes_from_the_jobs_own_pods_and_events() {
    let waiting = |reason| json!([{"name": "a", "image": "b:1", "state": {"waiting": {"reason": reason, "message": "no secret"}}}]);
    let beside_proxy = |code| json!([{"name": "a", "state": {"terminated": {"exitCode": code}}}, {"name": "proxy", "state": {"running": {}}}]);
    let with_sidecar = |(kind, mut pod): (usize, Value)| {
        pod["spec"]["initContainers"] = json!([{"name": "proxy", "restartPolicy": "Always"}]);
        (kind, pod)
    };
    let unschedulable = json!([{"type": "PodScheduled", "status": "False", "message": "0/3 nodes"}]);
    let cases = [
        (pod("1", &json!({"containerStatuses": waiting("ErrImagePull")})), "StalledImagePull", "cannot pull b:1"),
        (
            pod("1", &json!({"containerStatuses": waiting("InvalidImageName")})),
            "StalledImagePull",
            "(InvalidImageName)",
        ),
        (pod("1", &json!({"initContainerStatuses": waiting("ImagePullBackOff")})), "StalledImagePull", "pod job-x"),
        (
            pod("1", &json!({"containerStatuses": waiting("CreateContainerConfigError")})),
            "StalledContainerConfig",
            "no secret",
        ),
        (pod("1", &json!({"conditions": unschedulable})), "StalledUnschedulable", "0/3 nodes"),
        (pod("1", &json!({"containerStatuses": beside_proxy(0)})), "StalledSidecar", r#""proxy", although "a""#),
        (pod("1", &json!({"containerStatuses": beside_proxy(1)})), "Stalled", "no cause"),
        (with_sidecar(pod("1", &json!({"initContainerStatuses": beside_proxy(0)}))), "Stalled", "no cause"),
        (pod("1", &json!({"containerStatuses": waiting("CrashLoopBackOff")})), "Stalled", "is in CrashLoopBackOff"),
        (pod("1", &json!({"containerStatuses": waiting("ContainerCreating")})), "Stalled", "(ContainerCreating)"),
        (
            pod(
                "1",
                &json!({"initContainerStatuses": beside_proxy(0), "containerStatuses": waiting("PodInitializing")}),
            ),
            "Stalled",
            r#"has not finished init container "proxy""#,
        ),
        (
            with_sidecar(pod(
                "1",
                &json!({
                    "conditions": [{"type": "Initialized", "status": "True"}],
                    "initContainerStatuses": beside_proxy(0), "containerStatuses": waiting("ContainerCreating"),
                }),
            )),
            "Stalled",
            "(ContainerCreating)",
        ),
        (pod("1", &json!({"phase": "Pending"})), "Stalled", "is Pending"),
        (pod("earlier", &json!({"containerStatuses": waiting("ErrImagePull")})), "Stalled", "no cause"),
    ];
    for (object, reason, words) in cases {
        let finding = findings(&unfinished(), &[object]).remove(0);
        assert!(finding.reason == reason && finding.message.contains(words), "{finding:?}");
    }
    let refusals = [refusal("latest", FINISH), refusal("older", "2029-01-01T00:00:00Z")];
    assert!(findings(&unfinished(), &refusals)[0].message.ends_with("its pods are refused: latest"));
    let active = unfinished().with(&["status", "active"], 1);
    assert!(findings(&active, &refusals)[0].message.ends_with("it may just be slow"));
    assert!(findings(&unfinished(), &[])[0].message.contains("it has no active pod"));
}

#[test]
fn a_cronjob_is_blocked_only_if_it_forbids_concurrency_and_counts_the_job_as_active() {
    let owner = json!([{"apiVersion": "batch/v1", "kind": "CronJob", "name": "nightly", "controller": true}]);
    let job = unfinished().with(&["metadata", "ownerReferences"], owner);
    for (policy, suspend, active, is_blocked) in [
        ("Forbid", false, "job", true),
        ("Allow", false, "job", false),
        ("Forbid", true, "job", false),
        ("Forbid", false, "other", false),
    ] {
        let cronjob = json!({
            "metadata": {"namespace": "team", "name": "nightly"},
            "spec": {"concurrencyPolicy": policy, "suspend": suspend}, "status": {"active": [{"name": active}]},
        });
        assert_eq!(reasons(&job, &[(CRONJOB, cronjob)]).contains(&"CronJobBlocked"), is_blocked);
    }
}

#[test]
fn stalled_jobs_in_many_namespaces_share_their_watches() {
    let (controller, mut state) = (controller("-A --stalled-after 1h"), State::default());
    for (namespaces, watches) in [(0, 3), (20, 43), (21, 5)] {
        for number in 0..namespaces {
            state.stalls.jobs.set(&Name::namespaced(format!("team-{number}"), "job"), true);
        }
        assert_eq!(controller.watches(&state).len(), watches);
    }
}

#[test]
fn a_job_whose_pod_is_not_counted_for_five_minutes_is_an_error() {
    let updated = |minute| json!([{"subresource": "status", "time": format!("2030-01-01T00:{minute}:00Z")}]);
    let uncounted = || unfinished().with(&["status", "uncountedTerminatedPods"], json!({"succeeded": ["a"]}));
    let met = json!([{"type": "SuccessCriteriaMet", "status": "True", "lastTransitionTime": FINISH}]);
    let cases = [
        (uncounted().with(&["metadata", "managedFields"], updated(55)), "StalledCompletion"),
        (uncounted().with(&["metadata", "managedFields"], updated(56)), "Stalled"),
        (uncounted().with(&["status", "active"], 50), "Stalled"),
        (unfinished().with(&["status", "conditions"], met), "StalledCompletion"),
        (unfinished().with(&["status", "uncountedTerminatedPods"], json!({})), "Stalled"),
    ];
    for (case, reason) in cases {
        assert_eq!(reasons(&case, &[]), [reason], "{}", case.job);
    }
}

#[test]
fn a_suspended_job_is_reported_only_if_a_queue_has_held_it_for_long() {
    let suspended = || unfinished().with(&["spec", "suspend"], true).with(&["metadata", "creationTimestamp"], FINISH);
    let queued = || suspended().label("kueue.x-k8s.io/queue-name", "gpus");
    assert_eq!(reasons(&queued(), &[]), ["Queued"]);
    for case in [suspended(), queued().flags("--stalled-after 61m"), queued().flags("")] {
        assert_ne!(reasons(&case, &[]), ["Queued"], "{}", case.job);
    }
}

//! Stalled Jobs, finished pods and awaited Jobs, from a dump.

use testkit::{
    Value,
    fixtures::{jobs::Job, pods::Pod},
    json,
};

use crate::{check_jobs, folder, list, namespace, old_job};

const DAY: i64 = 86400;

fn report<const N: usize>(objects: [Value; N]) -> Value {
    let dump = folder(&[("dump.json", list(objects))]);
    check_jobs(dump.path(), &["--assume-complete", "--as-of", &testkit::ago(0)]).1
}

fn reasons(report: &Value) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap().iter();
    let mut reasons: Vec<_> = findings.map(|it| format!("{} {}", it["name"], it["reason"]).replace('"', "")).collect();
    reasons.sort();
    reasons
}

#[test]
fn a_dump_answers_the_field_selectors_for_pods_and_events() {
    let job = |name| Job::new("ci", name).status(json!({"startTime": testkit::ago(DAY)})).0;
    let pod_of = |job: &str, pod: Pod| {
        let mut pod = pod.label("job-name", job).0;
        pod["metadata"]["ownerReferences"] = json!([{"apiVersion": "batch/v1", "kind": "Job", "name": job}]);
        pod
    };
    let event = |job, reason| {
        let (metadata, job) = (json!({"namespace": "ci", "name": job}), json!({"kind": "Job", "name": job}));
        json!({"apiVersion": "v1", "kind": "Event", "metadata": metadata, "involvedObject": job, "reason": reason})
    };
    let mut failed_long_ago = pod_of("slow", Pod::new("ci", "slow-x").cannot_pull());
    failed_long_ago["status"]["phase"] = "Failed".into();
    let report = report([
        namespace("ci"),
        job("pull"),
        pod_of("pull", Pod::new("ci", "pull-x").cannot_pull()),
        job("quota"),
        event("quota", "FailedCreate"),
        job("slow"),
        event("slow", "SuccessfulCreate"),
        failed_long_ago,
        Pod::new("ci", "dead").evicted(2 * DAY).0,
        Pod::new("ci", "running").running().0,
    ]);
    assert_eq!(
        reasons(&report),
        ["dead FinishedPod", "pull StalledImagePull", "quota StalledPodRefused", "slow Stalled"]
    );
}

#[test]
fn a_job_that_an_init_container_names_gets_the_annotation_as_its_fix() {
    let cases = [
        ("ci", json!({"args": ["wait", "--for=condition=complete", "job/migrate"]}), true),
        ("shop", json!({"args": ["wait", "-n", "ci", "job/migrate"]}), true),
        ("shop", json!({"args": ["wait", "job/migrate"]}), false),
        ("ci", json!({"args": ["wait", "job/migrate-2"]}), false),
    ];
    for (number, (home, container, is_awaited)) in cases.into_iter().enumerate() {
        let spec = json!({"template": {"spec": {"initContainers": [container]}}});
        let (api_version, kind, spec) = match number % 4 {
            0 => ("apps/v1", "Deployment", spec),
            1 => ("apps/v1", "StatefulSet", spec),
            2 => ("apps/v1", "DaemonSet", spec),
            _ => ("batch/v1", "CronJob", json!({"jobTemplate": {"spec": spec}})),
        };
        let metadata = json!({"namespace": home, "name": "web"});
        let workload = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec});
        let report = report([namespace("ci"), namespace("shop"), old_job("migrate"), workload]);
        let (reason, fix) = if is_awaited {
            (
                "AwaitedByInitContainer",
                "kubectl annotate jobs.batch/migrate -n ci --overwrite outrigger.dev/keep-for=forever",
            )
        } else {
            ("FinishedWithoutTtl", "kubectl delete jobs.batch/migrate -n ci")
        };
        assert_eq!(
            (reasons(&report), &report["findings"][0]["fix"]),
            (vec![format!("migrate {reason}")], &json!(fix)),
            "{container}"
        );
    }
}

#[test]
fn a_job_is_awaited_by_another_job_until_that_one_has_finished() {
    let waiter = |job: Job| {
        let mut job = job.0;
        job["spec"]["template"]["spec"]["initContainers"] = json!([{"args": ["wait", "job/migrate"]}]);
        reasons(&report([namespace("ci"), old_job("migrate"), job]))
    };
    let seed = || Job::new("ci", "seed").ttl(3600);
    assert_eq!(waiter(seed()), ["migrate AwaitedByInitContainer"]);
    assert_eq!(waiter(seed().succeeded(60)), ["migrate FinishedWithoutTtl"]);
}

#[test]
fn the_advice_to_delete_a_job_says_if_other_namespaces_were_not_checked() {
    let dump = folder(&[("dump.json", list([namespace("ci"), namespace("shop"), old_job("migrate")]))]);
    for (scope, has_caveat) in [(&[][..], false), (&["-n", "ci"], true)] {
        let report = check_jobs(dump.path(), &[&["--assume-complete", "--as-of", &testkit::ago(0)], scope].concat()).1;
        let advice = report["findings"][0]["advice"].as_str().unwrap();
        assert_eq!(advice.contains("no workload in another one waits for it"), has_caveat, "{advice}");
    }
}

#[test]
fn no_delete_is_printed_unless_everything_that_could_protect_the_job_was_read() {
    let bare = Job::new("ci", "bare").succeeded(30 * DAY).0;
    let dump = folder(&[(
        "dump.json",
        list([namespace("ci"), bare, old_job("whole"), Pod::new("ci", "pod").succeeded(2 * DAY).0]),
    )]);
    let now = testkit::ago(0);
    let fixes = |flags: &[&str]| {
        let report = check_jobs(dump.path(), &[&["--as-of", &now], flags].concat()).1;
        let findings = report["findings"].as_array().unwrap().iter();
        findings
            .map(|it| {
                (it["action"].is_string(), it["fix"].as_str().unwrap().contains("kubectl"), it["message"].to_string())
            })
            .collect::<Vec<_>>()
    };
    let [bare, pod, whole] = &<[_; 3]>::try_from(fixes(&["--assume-complete"])).unwrap();
    for withheld in [bare, pod] {
        assert!(matches!(withheld, (false, false, message) if message.contains("managedFields")), "{withheld:?}");
    }
    assert!(matches!(whole, (true, true, _)), "{whole:?}");
    let incomplete = fixes(&[]);
    assert!(matches!(&incomplete[2], (false, false, message) if message.contains("init container")), "{incomplete:?}");
}

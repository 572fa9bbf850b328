//! Which Jobs are deleted, and when.

use jiff::{SignedDuration, Timestamp};
use testkit::{
    ago,
    fixtures::jobs::{Job, KEEP_FOR, keep_for, pod_of, succeeded},
    json, tools, unique, wait_eq,
};

use crate::{READS, controller, jobs_in, setup};

const DAY: i64 = 86400;

#[test]
fn overdue_jobs_are_deleted_with_their_pods_in_one_request_each_and_the_rest_are_kept() {
    let (cluster, namespace) = setup();
    let job = |name: &str| Job::new(&namespace, name);
    cluster.create_all((0..40).map(|number| job(&format!("old-{number}")).succeeded(3700).0));
    let pod = pod_of(&cluster, &job("old-failure").failed(DAY + 100).create(&cluster));
    let terminating =
        job("terminating").metadata("finalizers", json!(["example.com/hold"])).succeeded(DAY).create(&cluster);
    terminating.delete();
    let timeless = ["FailureTarget", "Failed"].map(|type_| json!({"type": type_, "status": "True"}));
    let staying = [
        job("failed-lately").failed(3700),
        job("future").succeeded(-DAY),
        job("no-finish-time").status(json!({"startTime": ago(2 * DAY), "conditions": timeless})),
        job("retrying").status(json!({"startTime": ago(2 * DAY), "failed": 2, "active": 1})),
        job("succeeded-lately").succeeded(60),
        job("suspended").spec("suspend", true),
        job("ttl").ttl(7 * 86400).succeeded(DAY),
    ];
    cluster.create_all(staying.map(|job| job.0));

    let running = controller(&cluster).run(&["-n", &namespace]);
    let left = [
        "failed-lately",
        "future",
        "no-finish-time",
        "retrying",
        "succeeded-lately",
        "suspended",
        "terminating",
        "ttl",
    ];
    wait_eq(|| jobs_in(&cluster, &namespace), left);
    pod.wait_until_gone();
    running.assert_quiet();

    let (writes, requests) = (running.writes(), running.requests());
    assert_eq!(writes.len(), 41);
    assert!(writes.iter().all(|write| write.verb == "delete" && write.succeeded()));
    let gets: Vec<_> = requests.iter().filter(|request| request.verb == "get").collect();
    assert!((1..=5).contains(&gets.len()) && gets.iter().all(|get| get.resource == "namespaces"), "{gets:?}");
    let metrics = running.metrics();
    assert_eq!(metrics.get("outrigger_jobs_deleted_total", &[("outcome", "succeeded")]), Some(40.0));
    assert_eq!(metrics.get("outrigger_jobs_deleted_total", &[("outcome", "failed")]), Some(1.0));
    assert_eq!(metrics.get("outrigger_job_deletion_lag_seconds_count", &[]), Some(41.0));
    assert_eq!(metrics.get("outrigger_jobs_waiting", &[]), Some(3.0));
}

#[test]
fn a_job_is_deleted_by_a_timer_that_starts_at_its_finish() {
    let (cluster, namespace) = setup();
    let job = Job::new(&namespace, "job").create(&cluster);
    let running = controller(&cluster).run(&["-n", &namespace, "--keep-succeeded", "4s"]);
    running.assert_quiet();

    let finished =
        job.patch_status(succeeded(0))["status"]["completionTime"].as_str().unwrap().parse::<Timestamp>().unwrap();
    job.wait_until_gone();
    assert!(Timestamp::now() >= finished + SignedDuration::from_secs(4));
    let job_reads =
        running.requests().into_iter().filter(|read| read.resource == "jobs" && ["get", "list"].contains(&&*read.verb));
    assert_eq!(job_reads.count(), 1, "a timer needs no polling");
}

#[test]
fn a_job_with_a_ttl_is_left_to_the_real_ttl_controller() {
    let (cluster, namespace) = setup();
    let running = controller(&cluster).run(&["-n", &namespace, "--keep-succeeded", "0s"]);
    let created = Timestamp::now();
    let jobs =
        [("five", 5), ("zero", 0)].map(|(name, ttl)| Job::new(&namespace, name).ttl(ttl).succeeded(0).create(&cluster));
    Job::new(&namespace, "none").succeeded(0).create(&cluster).wait_until_gone();

    jobs.iter().for_each(testkit::Object::wait_until_gone);
    assert!(Timestamp::now() >= created + SignedDuration::from_secs(4), "timestamps drop up to a second");
    assert_eq!(running.writes().iter().map(|write| &write.name).collect::<Vec<_>>(), ["none"]);
}

#[test]
fn annotations_override_the_flags_and_take_effect_at_once() {
    let (cluster, namespace) = setup();
    let home = cluster.object("v1", "Namespace", "", &namespace);
    keep_for(&home, " Forever ");
    Job::new(&namespace, "inherits").succeeded(DAY).create(&cluster);
    Job::new(&namespace, "own-long").annotation(KEEP_FOR, "7D").succeeded(DAY).create(&cluster);
    Job::new(&namespace, "own-short").annotation(KEEP_FOR, "0s").succeeded(0).create(&cluster);

    let running = controller(&cluster).run(&["-n", &namespace]);
    wait_eq(|| jobs_in(&cluster, &namespace), ["inherits", "own-long"]);
    running.assert_quiet();
    keep_for(&home, json!(null));
    wait_eq(|| jobs_in(&cluster, &namespace), ["own-long"]);
}

#[test]
fn a_bad_annotation_keeps_the_job_with_one_finding_and_one_warning() {
    let (cluster, namespace) = setup();
    let home = cluster.object("v1", "Namespace", "", &namespace);
    keep_for(&home, "0");
    let odd = Job::new(&namespace, "odd").annotation(KEEP_FOR, "a week\n\x1b[2J").succeeded(DAY).create(&cluster);
    cluster.create_all(["a", "b"].map(|name| Job::new(&namespace, name).succeeded(DAY).0));

    let findings = controller(&cluster).check(&["-n", &namespace]);
    let found: Vec<_> =
        findings.iter().map(|finding| (&*finding.kind, &*finding.reason, finding.action.is_some())).collect();
    assert_eq!(found, [("Namespace", "InvalidKeepFor", false), ("Job", "InvalidKeepFor", false)]);
    assert!(findings[1].message.contains(r#""a week\n\u{1b}[2J" is not a duration"#), "{}", findings[1].message);

    let running = controller(&cluster).run(&["-n", &namespace]);
    wait_eq(|| running.writes().len(), 2);
    odd.patch(json!({"metadata": {"labels": {"touched": "again"}}}));
    running.assert_quiet();
    for object in [&home, &odd] {
        assert!(matches!(&cluster.events(object)[..], [event] if event.warning && event.reason == "InvalidKeepFor"));
    }
    assert_eq!(running.repairs(), []);
}

#[test]
fn roles_alone_are_enough_and_a_namespace_that_cannot_be_read_keeps_its_jobs() {
    let (cluster, namespace) = setup();
    let jobs = json!({"apiGroups": ["batch"], "resources": ["jobs"], "verbs": ["get", "list", "watch", "delete"]});
    keep_for(&cluster.object("v1", "Namespace", "", &namespace), "forever");
    let job = Job::new(&namespace, "job").succeeded(DAY).create(&cluster);

    let example = tools::kustomization("examples/single-namespace/job-ttl-ctl", &namespace, &[]);
    let sighted = controller(&cluster).account(cluster.install_permissions(tools::render(example.path())));
    let finished = sighted.once(&["-n", &namespace]);
    assert_eq!((finished.code, &*finished.stderr, job.exists()), (0, "", true));
    let own_mind = Job::new(&namespace, "own-mind").annotation(KEEP_FOR, "0s").succeeded(DAY).create(&cluster);
    assert_eq!((sighted.once(&["-n", &namespace]).code, own_mind.exists()), (0, false));

    let blind = controller(&cluster).account(cluster.account_with_role(&namespace, json!([jobs])));
    let finished = blind.once(&["-n", &namespace]);
    assert_eq!((finished.code, finished.repairs(), job.exists()), (1, Vec::new(), true));
    let findings = blind.check(&["-n", &namespace]);
    assert!(
        matches!(&findings[..], [it] if it.reason == "NamespaceUnknown" && it.message.contains("resources: [namespaces], verbs: [get]")),
        "{findings:?}"
    );
}

#[test]
fn run_needs_a_scope_and_keeps_to_it() {
    let (cluster, namespace) = setup();
    let (excluded, label) = (cluster.namespace("excluded").name, unique("scope"));
    let controller = controller(&cluster);
    controller.output(&["run"]).assert_refused(&["--namespace", "--selector", "--all-namespaces"]);
    controller.output(&["run", "-l", " "]).assert_refused(&["empty selector"]);
    controller.output(&["run", "-n", ""]).assert_refused(&["--namespace"]);
    controller.output(&["run", "-A", "-n", "a"]).assert_refused(&["contradicts"]);
    controller.once(&["-l", "a in (b"]).assert_refused(&["jobs.batch", "parse"]);
    assert_eq!(controller.spawn(&["-l", "a in (b"]).wait_for_exit(), Some(2));

    Job::new(&namespace, "selected").label(&label, "yes").succeeded(DAY).create(&cluster);
    Job::new(&namespace, "unselected").succeeded(DAY).create(&cluster);
    Job::new(&excluded, "selected").label(&label, "yes").succeeded(DAY).create(&cluster);
    assert!(controller.check(&[]).iter().any(|finding| finding.name == "unselected"), "check defaults to everything");

    // It sees every Namespace, and must not add Events to those of other tests.
    let rules =
        json!([{"apiGroups": ["apps", "batch", ""], "resources": READS, "verbs": ["get", "list", "watch", "delete"]}]);
    assert_eq!(
        controller
            .account(cluster.account_with_cluster_role(rules))
            .once(&["-l", &label, "-l", "!other", "--exclude-namespace", "other", "--exclude-namespace", &excluded])
            .code,
        0
    );
    assert_eq!([jobs_in(&cluster, &namespace), jobs_in(&cluster, &excluded)], [["unselected"], ["selected"]]);
}

#[test]
fn managed_jobs_are_kept_until_their_class_is_included() {
    let (cluster, namespace) = setup();
    let job = |name| Job::new(&namespace, name).succeeded(DAY);
    let metadata = json!({"namespace": namespace, "name": "owner"});
    let schedule = json!({"schedule": "@yearly", "jobTemplate": {"spec": job("template").0["spec"]}});
    let cronjob =
        cluster.create(json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata, "spec": schedule}));
    let config_map = cluster.create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}));
    let mut manual_run = cronjob.as_owner();
    manual_run["controller"].take();
    let jobs = [
        job("argocd").annotation("argocd.argoproj.io/hook", "PreSync"),
        job("cronjob").metadata("ownerReferences", json!([cronjob.as_owner()])),
        job("flux").label("kustomize.toolkit.fluxcd.io/name", "apps"),
        job("helm").annotation("helm.sh/hook", "pre-upgrade"),
        job("kueue").label("kueue.x-k8s.io/queue-name", "queue"),
        job("managed-by").spec("managedBy", "example.com/other"),
        job("manual-cronjob").metadata("ownerReferences", json!([manual_run])),
        job("owned").metadata("ownerReferences", json!([config_map.as_owner()])),
    ];
    // Before Kubernetes 1.32, the API server drops spec.managedBy.
    let is_stored = |job: &testkit::Value| tools::minor_version() >= 32 || job["spec"]["managedBy"].is_null();
    cluster.create_all(jobs.map(|job| job.0).into_iter().filter(is_stored));

    let controller = controller(&cluster);
    assert_eq!(controller.once(&["-n", &namespace]).writes(), []);
    // In this order, manual-cronjob comes before cronjob, which covers it.
    for class in jobs_in(&cluster, &namespace).into_iter().rev() {
        let writes = controller.once(&["-n", &namespace, "--include", &class]).writes();
        assert_eq!(writes.iter().map(|write| &write.name).collect::<Vec<_>>(), [&class]);
    }
}

#[test]
fn check_says_when_each_job_is_deleted_and_verbose_why_the_others_are_kept() {
    let (cluster, namespace) = setup();
    let waiting = Job::new(&namespace, "waiting").succeeded(570).create(&cluster);
    Job::new(&namespace, "due").failed(2 * DAY).create(&cluster);
    Job::new(&namespace, "ttl").ttl(86400).succeeded(0).create(&cluster);

    let finished: Timestamp = waiting.field("/status/completionTime").as_str().unwrap().parse().unwrap();
    let findings = controller(&cluster).check(&["-n", &namespace]);
    assert_eq!(findings.iter().map(|finding| &finding.name).collect::<Vec<_>>(), ["due", "waiting"]);
    assert_eq!(
        (findings[1].action.as_deref(), findings[1].due_at),
        (Some("delete"), Some(finished + SignedDuration::from_hours(1)))
    );

    let table = controller(&cluster).output(&["check", "-n", &namespace, "--verbose"]);
    let rows: Vec<_> =
        table.stdout.lines().map(|row| row.split_whitespace().skip(1).take(4).collect::<Vec<_>>().join(" ")).collect();
    let expected = [
        "OBJECT REASON ACTION DUE",
        "job/due FinishedWithoutTtl delete now",
        "job/waiting FinishedWithoutTtl delete in",
        "job/ttl HasTtl leave -",
    ];
    assert_eq!(rows, expected);
}

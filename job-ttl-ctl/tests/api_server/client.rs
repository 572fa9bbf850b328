//! How all five binaries treat an API server in trouble, tried on the simplest of them.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use testkit::{
    Cluster, Object, Request, ServiceAccount, Verdict,
    fixtures::jobs::{Job, KEEP_FOR},
    json, tools, wait_eq, wait_until,
};

use crate::{controller, jobs_in, setup};

fn lists_of_jobs(requests: &[Request]) -> usize {
    requests
        .iter()
        .filter(|request| request.verb == "list" && request.resource == "jobs" && request.succeeded())
        .count()
}

/// Puts the account's requests in a priority level with a few seats and no queue.
fn throttle(cluster: &Cluster, account: &ServiceAccount) -> Object {
    let (version, limited) = match tools::minor_version() {
        29.. => (
            "v1",
            json!({"nominalConcurrencyShares": 1, "borrowingLimitPercent": 0, "limitResponse": {"type": "Reject"}}),
        ),
        _ => ("v1beta2", json!({"assuredConcurrencyShares": 1, "limitResponse": {"type": "Reject"}})),
    };
    let manifest = |kind, spec| {
        let api_version = format!("flowcontrol.apiserver.k8s.io/{version}");
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": account.name}, "spec": spec})
    };
    cluster.create(manifest("PriorityLevelConfiguration", json!({"type": "Limited", "limited": limited})));
    let rule = json!({
        "subjects": [{"kind": "ServiceAccount", "serviceAccount": {"namespace": account.namespace, "name": account.name}}],
        "resourceRules": [{"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"], "namespaces": ["*"], "clusterScope": true}],
    });
    let spec =
        json!({"priorityLevelConfiguration": {"name": account.name}, "matchingPrecedence": 100, "rules": [rule]});
    let schema = cluster.create(manifest("FlowSchema", spec));
    wait_eq(|| schema.field("/status/conditions/0/reason"), "Found");
    schema
}

#[test]
fn under_priority_and_fairness_a_write_waits_and_is_decided_again() {
    let (cluster, namespace) = setup();
    cluster.create_all((0..60).map(|number| Job::new(&namespace, &format!("job-{number}")).succeeded(7200).0));
    let (proxy, admin) = (cluster.proxy(), controller(&cluster).as_admin());
    throttle(&cluster, &admin.install());
    let sent = Arc::new(Mutex::new(BTreeMap::<String, Vec<Instant>>::new()));
    let noted = sent.clone();
    proxy.intercept(move |request| {
        noted.lock().unwrap().entry(request.name.clone()).or_default().push(Instant::now());
        Verdict::Pass
    });

    let running = admin.via(&proxy).run(&["-n", &namespace, "--kube-api-qps=0", "--concurrency=24"]);
    wait_until("the Jobs to be deleted", || jobs_in(&cluster, &namespace).is_empty());
    let (requests, sent) = (running.requests(), sent.lock().unwrap());
    assert!(requests.iter().any(|request| request.verb == "delete" && request.code == 429), "nothing was throttled");
    for (name, times) in sent.iter().filter(|(name, _)| name.starts_with("job-")) {
        let own: Vec<_> = requests.iter().filter(|request| request.name == *name).collect();
        for (pair, times) in own.windows(2).zip(times.windows(2)).filter(|(pair, _)| pair[0].code == 429) {
            assert_eq!(pair[1].verb, "get", "{name} was not read again");
            assert!(times[1] - times[0] >= Duration::from_secs(1), "{name} did not wait");
        }
    }
    assert_eq!(lists_of_jobs(&requests), 1);
}

#[test]
fn a_watch_that_breaks_and_is_refused_resumes_without_a_list() {
    let (cluster, namespace) = setup();
    let proxy = cluster.proxy();
    let running = controller(&cluster).via(&proxy).run(&["-n", &namespace]);
    Job::new(&namespace, "before").succeeded(7200).create(&cluster).wait_until_gone();

    proxy.intercept(|_| Verdict::Throttle(1));
    proxy.cut_watches();
    running.wait_for_log("cannot read jobs");
    let missed = Job::new(&namespace, "meanwhile").succeeded(7200).create(&cluster);
    proxy.heal();
    missed.wait_until_gone();
    assert_eq!(lists_of_jobs(&running.requests()), 1);
}

#[test]
fn a_server_that_answers_404_to_everything_is_an_error() {
    let (cluster, _) = setup();
    let proxy = cluster.proxy();
    proxy.intercept(|_| Verdict::Text(404, "404 page not found"));
    controller(&cluster).via(&proxy).output(&["check"]).assert_refused(&["404", "is this a Kubernetes API server?"]);
}

#[test]
fn a_clock_that_is_ahead_deletes_nothing_early_and_is_reported() {
    let (cluster, namespace) = setup();
    Job::new(&namespace, "recent").succeeded(60).create(&cluster);
    let due = Job::new(&namespace, "due").succeeded(7200).create(&cluster);

    let running = controller(&cluster).clock_ahead(3 * 3600 + 30).run(&["-n", &namespace]);
    due.wait_until_gone();
    running.assert_quiet();
    assert_eq!(jobs_in(&cluster, &namespace), ["recent"]);
    assert_eq!(running.log_text().matches("clock is 3h ahead of the API server's").count(), 1);
    let metrics = running.metrics();
    assert!((10_829.0..10_835.0).contains(&metrics.get("outrigger_clock_skew_seconds", &[]).unwrap()));
    let queue = ["adds_total", "depth", "retries_total", "queue_duration_seconds_count", "work_duration_seconds_count"];
    let queue = queue.map(|name| metrics.get(&format!("workqueue_{name}"), &[("name", "job-ttl-ctl")]));
    assert_eq!(queue, [1.0, 0.0, 0.0, 1.0, 1.0].map(Some));
}

#[test]
fn an_object_with_the_longest_name_gets_its_event() {
    let (cluster, namespace) = setup();
    let mut job = Job::new(&namespace, &"a".repeat(253)).annotation(KEEP_FOR, "soon").spec("manualSelector", true);
    job.0["spec"]["selector"] = json!({"matchLabels": {"app": "long"}});
    job.0["spec"]["template"]["metadata"] = json!({"labels": {"app": "long"}});
    let job = job.create(&cluster);
    controller(&cluster).once(&["-n", &namespace]);
    assert_eq!(cluster.event_reasons(&job), ["InvalidKeepFor"]);
}

//! Jobs that an init container waits for.

use std::time::Duration;

use jiff::Timestamp;
use outrigger_common::{Cause, Due, Error, Name, WatchStatus, duration};
use serde_json::{Value, json};

use super::case::{
    Case,
    Fate::{Goes, Stays},
};
use crate::{
    objects::{labels::LabelDigest, waiter::WORKLOADS},
    state::demand::Demand,
};

fn beside(namespace: &str, container: &Value) -> Case {
    let mut case = Case::succeeded().with(&["metadata", "name"], "migrate").label("app", "db");
    let spec = json!({"template": {"spec": {"initContainers": [container]}}});
    case.workloads =
        vec![(WORKLOADS[0].clone(), json!({"metadata": {"namespace": namespace, "name": "web"}, "spec": spec}))];
    case
}

#[test]
fn a_job_is_kept_if_an_init_container_names_it_or_selects_it() {
    let cases = [
        (json!({"args": ["wait", "--for=condition=complete", "job/migrate"]}), true),
        (json!({"args": ["job-wr", "migrate"], "env": null}), true),
        (json!({"command": ["sh", "-c", "until kubectl get jobs.batch 'migrate'; do sleep 1; done"]}), true),
        (json!({"env": [{"name": "POD"}, {"name": "DEPENDENCY_JOBS", "value": "db-init,migrate"}]}), true),
        (json!({"args": ["wait", "job", "-l", "app=db"]}), true),
        (json!({"args": ["job", "-lapp=db"]}), true),
        (json!({"command": ["sh", "-c", "kubectl wait jobs --selector='app==db,tier!=web'"]}), true),
        (json!({"args": ["wait", "jobs", "--all"]}), true),
        (json!({"args": ["wait", "jobs", "--all=true"]}), true),
        (json!({"args": ["wait", "job", "-l", "app in (db)"]}), true),
        (json!({"args": ["wait", "job", "-l", "app"]}), true),
        (json!({"args": ["wait", "job", "-l", "app=$(APP)"], "env": [{"name": "APP", "value": "db"}]}), true),
        (json!({"args": ["wait", "job", "-l", "app=$(APP)"], "env": [{"name": "APP"}]}), true),
        (json!({"args": ["sh", "-c", "kubectl wait job -l $S"], "env": [{"name": "S", "value": "app=db"}]}), true),
        (json!({"args": ["sh", "-c", "kubectl wait job/mi${V}"], "env": [{"name": "V", "value": "grate"}]}), true),
        (json!({"args": ["wait", "job/mig$(V)"], "env": [{"name": "V"}]}), true),
        (json!({"args": ["job-wr", "$(NAME)"], "env": [{"name": "NAME"}]}), true),
        (json!({"args": ["wait", "job/seed-$(V)", "-n", "$(NS)"], "env": [{"name": "V"}, {"name": "NS"}]}), false),
        (json!({"args": ["wait", "job", "-l", "app=$(APP)"], "env": [{"name": "APP", "value": "cache"}]}), false),
        (json!({"args": ["sh", "-c", "kubectl get job/seed | wc -l >n"]}), false),
        (json!({"args": ["wait", "job", "-l", "app=cache"]}), false),
        (json!({"args": ["wait", "job", "-l", "app=db,tier=web"]}), false),
        (json!({"args": ["wait", "pod", "-l", "app=db"]}), false),
        (json!({"command": ["ls", "-l", "/jobs"]}), false),
        (json!({"args": ["wait", "job/migrate-2"]}), false),
        (json!({"args": ["manage.py", "migrate"]}), false),
    ];
    for (container, is_awaited) in cases {
        let fate = if is_awaited { Stays("AwaitedByInitContainer") } else { Goes(3600) };
        assert_eq!(beside("team", &container).fate(), fate, "{container}");
        assert_eq!(beside("other", &container).fate(), Goes(3600), "{container}");
    }
}

#[test]
fn a_job_is_kept_until_the_workloads_have_been_read() {
    let with = |workload_watch| Case { workload_watch, ..Case::succeeded() }.findings().remove(0);
    assert_eq!(with(WatchStatus::Syncing).due, Due::Expiry(Timestamp::MAX));
    let forbidden = with(WatchStatus::Failing(Error::new(Cause::Forbidden, "grant the rule")));
    assert_eq!((forbidden.reason.as_str(), forbidden.blocked, &forbidden.action), ("WorkloadsUnknown", true, &None));
    assert!(forbidden.message.ends_with("grant the rule"), "{}", forbidden.message);
    assert_eq!(beside("team", &json!({"args": "wait job/migrate"})).fate(), Stays("WorkloadsUnknown"));
}

#[test]
fn a_digest_misses_no_label_and_seldom_invents_one() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut invented = 0;
    for _ in 0..2000 {
        let labels: Vec<_> = (0..7).map(|_| random.u32(..).to_string()).collect();
        let digest = |labels: &[String]| LabelDigest::of(labels.iter().map(|value| ("key", &**value)));
        assert!(digest(&labels[..6]).may_include(digest(&labels[2..4])));
        invented += usize::from(digest(&labels[..6]).may_include(digest(&labels[6..])));
    }
    assert!(invented < 40, "{invented} of 2000");
}

#[test]
fn workloads_are_watched_until_a_minute_after_the_last_job_was_due() {
    let at = |seconds| duration::later(Timestamp::UNIX_EPOCH, Duration::from_secs(seconds));
    let jobs: Vec<_> = (0..6).map(|number| Name::namespaced(format!("team-{number}"), "job")).collect();
    let mut demand = Demand::default();
    assert!(jobs.iter().all(|job| !demand.is_widespread() && demand.set(job, true, at(0))));
    assert!(jobs.iter().all(|job| demand.set(job, false, at(10))));
    assert!(!demand.set(&jobs[0], true, at(20)) && !demand.expire(at(69)) && demand.expire(at(70)));
    assert_eq!((demand.namespaces().count(), demand.is_widespread(), demand.next_expiry()), (1, true, None));
    assert!(demand.set(&jobs[0], false, at(80)) && demand.expire(at(140)));
    assert_eq!((demand.namespaces().count(), demand.is_widespread()), (0, false));
}

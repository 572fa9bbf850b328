//! CronJobs that miss their schedule, or pile up runs.

use outrigger_common::{Context, Controller, Finding, Level, Severity, Source, Watch, kinds};
use serde_json::{Value, json};

use super::case::{FINISH, controller};
use crate::{action::Action, state::State, watches::Event};

/// At midnight, with `--stalled-after 1h`.
fn findings(cronjob: &Value, objects: &[Value]) -> Vec<Finding<Action>> {
    let (controller, mut state) = (controller("--stalled-after 1h"), State::default());
    let context = Context::at(FINISH.parse().unwrap());
    let cronjobs = Watch::new(Source::all(kinds::CRON_JOBS), Event::CronJob);
    controller.observe(&mut state, cronjobs.parse(&cronjob.to_string()).unwrap());
    for object in objects {
        let is_pod = object["status"]["phase"].is_string();
        let watch = if is_pod {
            Watch::new(Source::all(kinds::PODS), Event::JobPod)
        } else {
            Watch::new(Source::all(kinds::JOBS), Event::Job)
        };
        let seen = watch.parse(&object.to_string()).unwrap();
        for key in controller.observe(&mut state, seen) {
            controller.planned(&mut state, &key, &[], &context);
        }
    }
    let mut keys = state.keys();
    keys.sort();
    keys.dedup();
    keys.iter().flat_map(|key| controller.plan(&state, key, &context)).filter(|it| it.level != Level::Fine).collect()
}

fn eve(time: &str) -> String {
    format!("2029-12-31T{time}:00Z")
}

fn cronjob(last_run: &str) -> Value {
    json!({
        "metadata": {"namespace": "team", "name": "report"},
        "spec": {"schedule": "*/5 * * * *"}, "status": {"lastScheduleTime": eve(last_run)},
    })
}

fn run(cronjob: &str, start: &str, active: u8) -> Value {
    let owners = json!([{"apiVersion": "batch/v1", "kind": "CronJob", "name": cronjob, "controller": true}]);
    let name = format!("{cronjob}-{}", start.replace(':', ""));
    json!({
        "metadata": {"namespace": "team", "name": name, "ownerReferences": owners},
        "status": {"startTime": eve(start), "active": active, "ready": active},
    })
}

#[test]
fn a_run_is_missed_only_if_nothing_explains_its_absence() {
    let late = |parent: &str, field: &str, value: Value| {
        let mut cronjob = cronjob("22:55");
        cronjob["status"]["active"] = json!([{"name": "a"}]);
        cronjob[parent][field] = value;
        cronjob
    };
    // After an edit, the last run no longer shows the time zone.
    let daily = |generation: u8| {
        let mut cronjob = cronjob("00:00");
        cronjob["metadata"]["generation"] = json!(generation);
        cronjob["spec"]["schedule"] = json!("0 3 * * *");
        cronjob["status"]["lastScheduleTime"] = json!("2029-12-30T03:00:00Z");
        cronjob["status"]["lastSuccessfulTime"] = json!("2029-12-30T23:30:00Z");
        cronjob
    };
    let cases = [
        (cronjob("22:55"), true),
        (cronjob("23:00"), false),
        (late("spec", "concurrencyPolicy", json!("Allow")), true),
        (late("spec", "concurrencyPolicy", json!("Forbid")), false),
        (late("spec", "suspend", json!(true)), false),
        (late("spec", "schedule", json!("55 22 * * *")), false),
        (late("metadata", "managedFields", json!([{"time": eve("23:30")}])), false),
        (late("status", "lastSuccessfulTime", json!(eve("23:30"))), false),
        (daily(1), true),
        (daily(2), false),
        (late("metadata", "deletionTimestamp", json!(eve("23:30"))), false),
    ];
    for (cronjob, is_missed) in cases {
        let reasons: Vec<_> = findings(&cronjob, &[]).iter().map(|finding| finding.reason).collect();
        assert_eq!(reasons, &["CronJobMissedSchedule"][..usize::from(is_missed)], "{cronjob}");
    }
}

#[test]
fn a_pile_is_one_finding_whose_fix_keeps_the_newest_run_and_those_that_work() {
    let starts = [("21:00", 0), ("21:05", 1), ("21:10", 0), ("23:50", 0), ("23:55", 0)];
    let runs: Vec<_> = starts.iter().map(|(start, active)| run("report", start, *active)).collect();
    let found = findings(&cronjob("23:55"), &[&runs[..], &[run("other", "21:00", 0)]].concat());
    let reasons: Vec<_> = found.iter().map(|it| (it.object.name(), it.reason.as_str())).collect();
    assert_eq!(reasons, [("other-2100", "Stalled"), ("report", "CronJobPilesUp")]);
    let delete = "kubectl delete jobs.batch/report-2100 jobs.batch/report-2110 jobs.batch/report-2350 -n team";
    assert_eq!(found[1].fix().unwrap().commands().map(ToString::to_string).collect::<Vec<_>>(), [delete]);

    assert!(findings(&cronjob("23:55"), &runs[1..]).iter().all(|finding| finding.reason == "Stalled"));
    let working = findings(&cronjob("23:55"), &["21:00", "21:05", "21:10"].map(|start| run("report", start, 1)));
    assert_eq!((working.len(), working[0].severity), (1, Severity::Warning));
    assert_eq!(working[0].fix().unwrap().commands().count(), 0);
}

#[test]
fn a_run_is_stale_only_if_none_of_its_containers_may_be_working() {
    let (running, exited) = (json!({"running": {}}), json!({"terminated": {"exitCode": 0}}));
    let waiting = |reason| json!({"waiting": {"reason": reason}});
    let cases = [
        (vec![waiting("ContainerCreating")], true),
        (vec![waiting("ImagePullBackOff")], true),
        (vec![exited, running.clone()], false),
        (vec![running], false),
    ];
    for (states, is_stale) in cases {
        let mut objects = ["21:00", "21:05", "21:10"].map(|start| run("report", start, 1)).to_vec();
        objects[0]["status"]["ready"] = 0.into();
        let owners = json!([{"apiVersion": "batch/v1", "kind": "Job", "name": "report-2100"}]);
        let statuses: Vec<_> = states.iter().map(|state| json!({"name": "a", "state": state})).collect();
        objects.push(json!({
            "metadata": {"namespace": "team", "name": "pod", "ownerReferences": owners},
            "status": {"phase": "Pending", "containerStatuses": statuses},
        }));
        let fix = findings(&cronjob("23:55"), &objects)[0].fix().cloned().unwrap();
        assert!(fix.commands().count() == usize::from(is_stale) && fix.advice.contains("at once"), "{states:?}");
    }
}

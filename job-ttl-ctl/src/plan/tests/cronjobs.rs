//! CronJobs that miss their schedule, or pile up runs.

use outrigger_common::{Context, Controller, Finding, Level, Severity, Source, Watch, kinds};
use serde_json::{Value, json};

use super::case::{FINISH, controller};
use crate::{action::Action, state::State, watches::Event};

/// At midnight, with `--stalled-after 1h`.
fn findings(cronjob: &Value, jobs: &[Value]) -> Vec<Finding<Action>> {
    let (controller, mut state) = (controller("--stalled-after 1h"), State::default());
    let context = Context::at(FINISH.parse().unwrap());
    let cronjobs = Watch::new(Source::all(kinds::CRON_JOBS), Event::CronJob);
    controller.observe(&mut state, cronjobs.parse(&cronjob.to_string()).unwrap());
    for job in jobs {
        let seen = Watch::new(Source::all(kinds::JOBS), Event::Job).parse(&job.to_string()).unwrap();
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
    let cases = [
        (cronjob("22:55"), true),
        (cronjob("23:00"), false),
        (late("spec", "concurrencyPolicy", json!("Allow")), true),
        (late("spec", "concurrencyPolicy", json!("Forbid")), false),
        (late("spec", "suspend", json!(true)), false),
        (late("spec", "schedule", json!("55 22 * * *")), false),
        (late("metadata", "managedFields", json!([{"time": eve("23:30")}])), false),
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

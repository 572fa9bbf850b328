//! Many Jobs over time, with `--bulk-threshold 3` and the default delay.

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use outrigger_common::{Context, Controller, Due, duration};
use serde_json::{Value, json};

use super::case::{Case, FINISH, controller};
use crate::{
    controller::JobTtl,
    objects::keys::KEEP_FOR,
    state::{Key, State},
};

const DELAY: u64 = 900;
const WINDOW: u64 = 10;

/// Plans every key once a second, as the engine would. All Jobs finish at second 0.
struct Timeline {
    controller: JobTtl,
    state: State,
    second: u64,
    /// The due time of each Job, and the second since which it has had that one.
    known: BTreeMap<Key, (Timestamp, u64)>,
    /// The second at which each Job was deleted.
    deleted: Vec<u64>,
    warnings: Vec<String>,
}

impl Timeline {
    fn starting_at(second: u64, flags: &str) -> Self {
        let controller = controller(&format!("--bulk-threshold 3 {flags}"));
        let (state, known, deleted, warnings) = Default::default();
        Self { controller, state, second, known, deleted, warnings }
    }

    fn observe(&mut self, watch: usize, object: &Value) {
        let seen = self.controller.watches(&self.state)[watch].parse(&object.to_string()).unwrap();
        self.controller.observe(&mut self.state, seen);
    }

    fn jobs(&mut self, numbers: std::ops::Range<u32>, case: &Case) -> &mut Self {
        for number in numbers {
            let mut job = case.job.clone();
            job["metadata"]["name"] = format!("job-{number}").into();
            self.observe(0, &job);
        }
        self
    }

    fn keep_for(&mut self, value: &str) -> &mut Self {
        self.observe(1, &json!({"metadata": {"name": "team", "annotations": {KEEP_FOR: value}}}));
        self
    }

    fn run_until(&mut self, end: u64) -> &mut Self {
        while self.second < end {
            self.state.keys().iter().for_each(|key| self.plan(key));
            self.second += 1;
        }
        self
    }

    fn plan(&mut self, key: &Key) {
        let context = Context::at(duration::later(FINISH.parse().unwrap(), Duration::from_secs(self.second)));
        let due = self
            .controller
            .plan(&self.state, key, &context)
            .iter()
            .find_map(|it| Some(it.action.as_ref()?.as_delete()?.due));
        let since =
            self.known.remove(key).filter(|(known, _)| Some(*known) == due).map_or(self.second, |(_, since)| since);
        self.known.extend(due.map(|due| (key.clone(), (due, since))));
        let age = Duration::from_secs(self.second - since);
        let findings = self.controller.plan(&self.state, key, &context.with_age(age));
        self.controller.planned(&mut self.state, key, &findings, &context.with_age(age));
        if *key == Key::Batches {
            self.warnings = findings.into_iter().map(|finding| finding.message).collect();
            return;
        }
        for finding in findings {
            let is_due = match finding.due {
                Due::After(wait) => wait <= age,
                Due::At(time) | Due::Expiry(time) => time <= context.now,
                Due::Now | Due::Last => true,
            };
            if finding.action.is_some() && is_due {
                self.state.observe_job(outrigger_common::Change::gone(finding.object), None, 0);
                self.deleted.push(self.second);
            }
        }
    }
}

#[test]
fn a_backlog_at_start_up_waits_only_if_it_is_over_the_threshold() {
    for (jobs, wait) in [(3, WINDOW), (4, DELAY)] {
        let mut timeline = Timeline::starting_at(5000, "");
        timeline.jobs(0..jobs, &Case::succeeded()).run_until(5001);
        assert_eq!(timeline.warnings.len(), usize::from(wait == DELAY));
        assert_eq!(timeline.run_until(6000).deleted, vec![5000 + wait; jobs as usize]);
        assert!(timeline.warnings.is_empty() && timeline.state.keys() == [Key::Batches, Key::Workloads]);
    }
    let mut off = Timeline::starting_at(5000, "--bulk-delay 0s");
    assert_eq!(off.jobs(0..4, &Case::succeeded()).run_until(5001).deleted, [5000; 4]);
}

#[test]
fn reverting_a_retention_cancels_the_delete_and_a_second_mistake_waits_in_full() {
    let mut timeline = Timeline::starting_at(0, "");
    timeline
        .jobs(0..5, &Case::ended("Suspended"))
        .keep_for("7d")
        .run_until(1)
        .jobs(0..5, &Case::succeeded())
        .run_until(20);
    timeline.keep_for("0s").run_until(20 + DELAY - 1);
    assert!(timeline.warnings[0].starts_with("5 Jobs became overdue together"), "{:?}", timeline.warnings);
    timeline.keep_for("7d").run_until(1000);
    assert_eq!((timeline.deleted.len(), timeline.warnings.len()), (0, 0));
    assert_eq!(timeline.keep_for("1m").run_until(2000).deleted, [1000 + DELAY; 5]);
}

#[test]
fn jobs_that_are_labelled_one_after_another_all_wait_even_the_first() {
    let mut timeline = Timeline::starting_at(5000, "");
    for number in 0..4 {
        timeline.jobs(number..number + 1, &Case::succeeded()).run_until(5000 + 9 * u64::from(number + 1));
    }
    // This one comes after a pause, so it is no part of the same change.
    timeline.run_until(5100).jobs(4..5, &Case::succeeded());
    assert_eq!(timeline.run_until(6000).deleted, [5100 + WINDOW, 5900, 5909, 5918, 5927]);
}

#[test]
fn jobs_that_reach_their_known_due_time_are_not_delayed_even_during_a_wait() {
    let mut timeline = Timeline::starting_at(100, "--keep-succeeded 2m --keep-failed 0s");
    timeline.jobs(0..5, &Case::succeeded()).jobs(5..10, &Case::ended("Failed"));
    assert_eq!(timeline.run_until(200).deleted, [120; 5]);

    for (seen_to_finish, deleted) in [(2, 2), (300, 300 + DELAY)] {
        let mut timeline = Timeline::starting_at(0, "--keep-succeeded 0s");
        timeline.jobs(0..5, &Case::ended("Suspended")).run_until(seen_to_finish).jobs(0..5, &Case::succeeded());
        assert_eq!(timeline.run_until(1300).deleted, [deleted; 5]);
    }
}

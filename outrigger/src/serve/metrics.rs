//! The metrics of `outrigger serve`.

use std::time::Duration;

use jiff::Timestamp;
use outrigger_common::metrics::{BUILD_INFO, Gauge, Gauges, READY};

use super::run::{CheckResult, Group, Run};
use crate::report::Status;

const FINDINGS: Gauge<3> = Gauge {
    name: "outrigger_check_findings",
    help: "The findings of the last run, without those that are ignored.",
    labels: ["check", "reason", "severity"],
};
const IGNORED: Gauge<1> = Gauge {
    name: "outrigger_check_ignored_findings",
    help: "The findings of the last run that an ignore rule matches.",
    labels: ["check"],
};
const STATUS: Gauge<2> = Gauge {
    name: "outrigger_check_status",
    help: "1 for the check's status in the last run, and 0 for the others.",
    labels: ["check", "status"],
};
const LAST_RUN: Gauge<0> =
    Gauge { name: "outrigger_check_last_run_timestamp_seconds", help: "When the last run ended.", labels: [] };
const DURATION: Gauge<0> =
    Gauge { name: "outrigger_check_last_run_duration_seconds", help: "How long the last run took.", labels: [] };
const INTERVAL: Gauge<0> =
    Gauge { name: "outrigger_check_interval_seconds", help: "The value of --interval.", labels: [] };

pub struct Latest {
    pub run: Run,
    pub ended: Timestamp,
    pub took: Duration,
}

pub fn gauges(latest: Option<&Latest>, interval: Duration) -> Gauges<'static> {
    let mut gauges = Gauges::default();
    gauges.add(&BUILD_INFO, ["outrigger", env!("CARGO_PKG_VERSION")], 1);
    gauges.add(&READY, ["outrigger"], latest.is_some());
    gauges.add(&INTERVAL, [], interval.as_secs_f64());
    let Some(Latest { run, ended, took }) = latest else { return gauges };
    gauges.add(&LAST_RUN, [], ended.as_duration().as_secs_f64());
    gauges.add(&DURATION, [], took.as_secs_f64());
    for CheckResult { check, status, ignored, .. } in &run.checks {
        gauges.count(&IGNORED, [&check.to_string()], *ignored);
        for one in [Status::Checked, Status::NotInstalled, Status::NotChecked] {
            gauges.add(&STATUS, [&check.to_string(), &format!("{one:?}")], one == *status);
        }
    }
    for Group { check, reason, severity, count, .. } in &run.groups {
        gauges.count(&FINDINGS, [&check.to_string(), reason, severity], *count);
    }
    gauges
}

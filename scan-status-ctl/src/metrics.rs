//! What the operator does not export about its scans and suites.

use std::sync::LazyLock;

use jiff::Timestamp;
use outrigger_common::{
    ObjectRef, Readable,
    metrics::{Gauge, Gauges, IntCounterVec, counter},
};

use crate::{
    flags::Repair,
    objects::{CheckStatus, Phase, SUITES, ScanResult, Severity},
    plan::reason,
    state::{History, LastRun, State},
};

static REPAIRS: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("outrigger_scan_repairs_total", "Repairs made, by their name in --repair.", &["repair"]));

const CHECKS: Gauge<4> = Gauge {
    name: "outrigger_scan_checks",
    help: "The number of results of the scan's last finished run.",
    labels: ["target_namespace", "scan", "status", "severity"],
};
const STALE: Gauge<2> = Gauge {
    name: "outrigger_scan_stale_results",
    help: "The number of results that the scan's last finished run did not write.",
    labels: ["target_namespace", "scan"],
};
const PHASE: Gauge<3> = Gauge {
    name: "outrigger_scan_phase",
    help: "1 for the scan's phase, 0 for the others.",
    labels: ["target_namespace", "scan", "phase"],
};
const RESULT: Gauge<3> = Gauge {
    name: "outrigger_scan_result",
    help: "1 for the scan's result, 0 for the others.",
    labels: ["target_namespace", "scan", "result"],
};
const STARTED: Gauge<2> = Gauge {
    name: "outrigger_scan_start_timestamp_seconds",
    help: "When the scan's current or latest run started.",
    labels: ["target_namespace", "scan"],
};
const LAST_SUCCESS: Gauge<2> = Gauge {
    name: "outrigger_scan_last_success_timestamp_seconds",
    help: "When a run of the scan last ended COMPLIANT, NON-COMPLIANT or INCONSISTENT.",
    labels: ["target_namespace", "scan"],
};
const STALLED: Gauge<3> = Gauge {
    name: "outrigger_scan_stalled",
    help: "1 while the scan has been stuck for this reason for longer than --stall-after.",
    labels: ["target_namespace", "scan", "reason"],
};
const SUITE_RESULT: Gauge<3> = Gauge {
    name: "outrigger_suite_result",
    help: "1 for the lowest result among the scans in the suite's spec, 0 for the others.",
    labels: ["target_namespace", "suite", "result"],
};
const SUITE_STALLED: Gauge<3> = Gauge {
    name: "outrigger_suite_stalled",
    help: "1 while the suite has been stuck for this reason for longer than --stall-after.",
    labels: ["target_namespace", "suite", "reason"],
};
const FAILED: Gauge<3> = Gauge {
    name: "outrigger_scan_failed",
    help: "1 if the scan's latest run ended without results for this reason.",
    labels: ["target_namespace", "scan", "reason"],
};
const SETUP_BLOCKED: Gauge<4> = Gauge {
    name: "outrigger_scan_setup_blocked",
    help: "1 while this binding, ProfileBundle or TailoredProfile keeps scans from being created.",
    labels: ["target_namespace", "kind", "name", "reason"],
};

pub fn start_at_zero() {
    for repair in [Repair::CheckCount, Repair::SuiteStatus, Repair::FailedPods] {
        REPAIRS.with_label_values(&[repair.to_string()]);
    }
}

pub fn count(repair: Repair) {
    REPAIRS.with_label_values(&[repair.to_string()]).inc();
}

pub fn measure(state: &State, gauges: &mut Gauges) {
    for Readable { object, value: scan } in state.scans.readable() {
        let [namespace, name] = labels(object);
        for phase in Phase::ALL {
            gauges.add(&PHASE, [namespace, name, phase.as_str()], phase == scan.phase);
        }
        measure_result(gauges, &RESULT, object, &scan.result);
        measure_time(gauges, &STARTED, object, scan.started);
        if let Some(History { last_run, last_success, .. }) = state.histories.get(object.key()) {
            measure_time(gauges, &LAST_SUCCESS, object, *last_success);
            if let Some(last_run) = last_run.as_ref().filter(|run| !run.checks.is_empty()) {
                measure_checks(gauges, object, last_run);
            }
        }
    }
    for Readable { object, value: suite } in state.suites.readable() {
        measure_result(gauges, &SUITE_RESULT, object, &state.correct_result(object, suite));
    }
    for (object, reason) in gauges.findings() {
        let [namespace, name] = labels(object);
        if reason::STALLS.contains(&reason) {
            let gauge = if object.resource().is(&SUITES) { &SUITE_STALLED } else { &STALLED };
            gauges.add(gauge, [namespace, name, reason.as_str()], 1);
        } else if reason::FAILURES.contains(&reason) {
            gauges.add(&FAILED, [namespace, name, reason.as_str()], 1);
        } else if reason::SETUP.contains(&reason) {
            gauges.add(&SETUP_BLOCKED, [namespace, &object.resource().kind, name, reason.as_str()], 1);
        }
    }
}

fn measure_checks(gauges: &mut Gauges, scan: &ObjectRef, LastRun { checks, stale }: &LastRun) {
    let [namespace, name] = labels(scan);
    // "No failures" has to differ from "no data".
    let no_failures = Severity::ALL.map(|severity| ((CheckStatus::Fail, severity), 0));
    for ((status, severity), count) in checks.iter().map(|(sort, count)| (*sort, *count)).chain(no_failures) {
        gauges.add(&CHECKS, [namespace, name, status.as_str(), severity.as_str()], count);
    }
    gauges.add(&STALE, [namespace, name], *stale);
}

fn measure_result(gauges: &mut Gauges, gauge: &Gauge<3>, object: &ObjectRef, result: &ScanResult) {
    let [namespace, name] = labels(object);
    for known in ScanResult::KNOWN {
        gauges.add(gauge, [namespace, name, known.as_str()], known == *result);
    }
    gauges.add(gauge, [namespace, name, "UNKNOWN"], matches!(result, ScanResult::Unknown(_)));
}

fn measure_time(gauges: &mut Gauges, gauge: &Gauge<2>, scan: &ObjectRef, time: Option<Timestamp>) {
    if let Some(time) = time {
        gauges.add(gauge, labels(scan), time.as_duration().as_secs_f64());
    }
}

fn labels(object: &ObjectRef) -> [&str; 2] {
    [object.namespace().unwrap_or_default(), object.name()]
}

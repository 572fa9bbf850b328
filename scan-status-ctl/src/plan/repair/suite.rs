//! suite-status: a finished suite's status matches the scans in its spec.

use outrigger_common::ObjectRef;

use super::Fault;
use crate::{
    objects::{Entry, Phase, ScanResult, Suite, Summary},
    plan::{Action, Finding, View, blocker::blocked_by, reason},
};

pub fn plan(view: View, object: &ObjectRef, suite: &Suite) -> Finding {
    if suite.phase != Phase::Done {
        return Finding::fine(object, reason::NOT_SETTLED, format!("it is {}", suite.phase.as_str()));
    }
    if !suite.ready {
        return Finding::fine(
            object,
            reason::SUITE_NOT_READY,
            "it is not Ready, so the operator would undo any repair",
        );
    }
    if let Err(blocker) = view.scans_are_settled(object, suite) {
        return Finding::fine(object, reason::NOT_SETTLED, blocker.to_string());
    }
    let (after, faults) = correct_summary(view, object, suite);
    if faults.is_empty() {
        return Finding::fine(
            object,
            reason::SUITE_STATUS_CORRECT,
            format!("its result is {}, which is the lowest result of its scans", after.result),
        );
    }
    let safe = match after.result {
        // The operator takes a suite without a result for one that is still running.
        ScanResult::NotAvailable => blocked_by("one of its scans has no result"),
        // An operator that knows this value may rank it otherwise.
        ScanResult::Unknown(_) => blocked_by(format!("it is not known how the operator ranks {}", after.result)),
        _ => view.may_trigger_reconcile(object, suite),
    };
    let truth: Vec<_> =
        suite.scans.iter().map(|scan| (scan, String::from(view.state.result_of(object, scan)))).collect();
    let action = Action::SetSummary { suite: object.clone(), before: suite.summary.clone(), after };
    view.propose(Fault { object, reason: reason::SUITE_STATUS_WRONG, message: faults.join("; "), action }, truth, safe)
}

/// What the summary should be, and each way in which it is not.
fn correct_summary(view: View, object: &ObjectRef, suite: &Suite) -> (Summary, Vec<String>) {
    let mut summary = suite.summary.clone();
    let mut faults = Vec::new();
    let result = view.state.correct_result(object, suite);
    if summary.result != result {
        faults.push(format!("result is {}, but the lowest result of its scans is {result}", summary.result));
        // The message explains the old result, and the operator never clears it.
        (summary.result, summary.error_message) = (result, None);
    }
    for Entry { name, .. } in summary.scan_statuses.extract_if(.., |entry| !suite.lists(&entry.name)) {
        faults.push(format!("scan {name} is no longer in spec.scans, but still has an entry in status.scanStatuses"));
    }
    for Entry { name, result, .. } in &mut summary.scan_statuses {
        let actual = view.state.result_of(object, name);
        if *result != actual {
            faults.push(format!("scan {name} is {actual}, but its entry says {result}"));
            *result = actual;
        }
    }
    (summary, faults)
}

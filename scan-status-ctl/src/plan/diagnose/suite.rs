//! Suites that are stuck for a reason of their own. A scan that is stuck has its own finding.

use outrigger_common::{Diagnosis, Fix, ObjectRef, Stored, text::excerpt};

use super::deletion;
use crate::{
    objects::{Phase, Suite},
    plan::{
        View,
        changes::{Offer, Plain},
        reason,
        stall::{Stall, since},
    },
    state::beside,
};

pub fn diagnose(view: View, object: &ObjectRef, suite: &Suite) -> Vec<Stall> {
    if object.is_terminating() {
        return vec![deletion::diagnose(view, object, &suite.lifetime)];
    }
    if suite.phase == Phase::Done {
        return rejected(object, suite).into_iter().collect();
    }
    let entries = suite.summary.scan_statuses.iter();
    let removed = entries.filter(|entry| !suite.lists(&entry.name) && entry.phase() != Some(Phase::Done));
    let removed = removed.map(|entry| {
        let state = format!("waits forever for scan {}, which was removed from spec.scans during its run", entry.name);
        let fix = Fix::new("put it back, and remove it once it is DONE").offer(&Plain::Edit(object));
        Stall::new(reason::SCAN_REMOVED_WHILE_RUNNING, Diagnosis::waiting(object, state), fix).since(entry.started())
    });
    let removed: Vec<_> = removed.collect();
    if removed.is_empty() { standstill(view, object, suite).into_iter().collect() } else { removed }
}

/// The operator neither creates nor schedules the scans of a suite that it considers invalid.
fn rejected(object: &ObjectRef, suite: &Suite) -> Option<Stall> {
    let error = suite.summary.error_message.as_ref().filter(|error| error.starts_with("Suite was invalid"));
    let cause = Diagnosis::waiting(
        object,
        format!("is rejected by the operator: {}", excerpt(error.filter(|_| !suite.ready)?)),
    );
    let fix = match &suite.binding {
        Some(binding) => Fix::new(format!("correct the ScanSetting of binding {binding}")),
        None => Fix::new("correct its spec").offer(&Plain::Edit(object)),
    };
    Some(Stall::new(reason::INVALID_SETTING, cause, fix).since(suite.ready_changed))
}

fn standstill(view: View, object: &ObjectRef, suite: &Suite) -> Option<Stall> {
    let scan = |name: &String| view.state.scans.get(&beside(object, name));
    let (state, time) = if !suite.has_status {
        (format!("has had no status{}", since(suite.lifetime.created)), suite.lifetime.created)
    } else if let Some(missing) = suite.scans.iter().find(|name| scan(name).is_none()) {
        (format!("lists scan {missing}, which does not exist"), None)
    } else {
        view.scans_are_settled(object, suite).ok()?;
        let ended = suite.scans.iter().filter_map(scan).filter_map(Stored::readable).map(|scan| scan.ended).max()?;
        (format!("is {}, although its scans have been DONE{}", suite.phase.as_str(), since(ended)), ended)
    };
    Some(view.waiting_for_operator(reason::NO_PROGRESS, Diagnosis::waiting(object, state), time))
}

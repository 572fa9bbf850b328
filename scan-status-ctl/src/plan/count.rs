//! check-count: a settled scan's annotation says how many results it has.

use outrigger_common::{ObjectRef, text};

use super::{
    Action, Fault, Finding, Reason, View,
    blocker::{Blocker, blocked_by, parses},
};
use crate::{
    objects::{Phase, Scan, ScanResult},
    state::ResultCounts,
};

pub(super) fn plan(view: View, object: &ObjectRef, scan: &Scan) -> Finding {
    if !scan.is_settled(object) {
        let why = match scan.phase {
            _ if object.is_terminating() => "it is being deleted".to_owned(),
            Phase::Done => "a rescan has been requested".to_owned(),
            phase => format!("it is {}", phase.as_str()),
        };
        return Finding::fine(object, Reason::NotSettled.as_str(), why);
    }
    let counts = view.state.results.of(object.key());
    let count = counts.map_or(0, ResultCounts::total);
    let results = text::counted(count as usize, "result", "results");
    let message = match &scan.check_count {
        Some(recorded) if *recorded == count.to_string() => {
            return Finding::fine(
                object,
                Reason::CheckCountCorrect.as_str(),
                format!("check-count agrees with its {results}"),
            );
        }
        Some(recorded) => format!("check-count is {}, but it has {results}", text::quoted(recorded)),
        None => format!("check-count is missing, and it has {results}"),
    };
    let action = Action::SetCount { scan: object.clone(), before: scan.check_count.clone(), after: count };
    let safe = is_whole_run(view, object, scan, counts).and_then(|()| may_wake(view, object, scan));
    view.propose(Fault { object, reason: Reason::CheckCountWrong, message, action }, (count, scan.started), safe)
}

/// Readers wait for as many results of this run as the count says, so old ones must not be in it.
fn is_whole_run(view: View, object: &ObjectRef, scan: &Scan, counts: Option<&ResultCounts>) -> Result<(), Blocker> {
    if matches!(scan.result, ScanResult::Error | ScanResult::NotApplicable) {
        let ended = &scan.result;
        return blocked_by(format!(
            "the run ended {ended}, so any results are an earlier run's; fix the scan, and rescan"
        ));
    }
    let mut unreadable = view.state.results.unreadable.in_namespace(object.namespace().unwrap_or_default());
    unreadable.try_for_each(|result| parses(result).copied())?;
    let Some(counts) = counts else { return blocked_by("there is nothing to count") };
    match (counts.stale(scan.started), counts.undated()) {
        (0, 0) => Ok(()),
        (0, undated) => {
            blocked_by(format!("last-scanned-timestamp is missing or invalid on {undated} of them; rescan"))
        }
        (stale, _) => blocked_by(format!("another run wrote {stale} of them; rescan")),
    }
}

fn may_wake(view: View, object: &ObjectRef, scan: &Scan) -> Result<(), Blocker> {
    for suite in view.state.suites.in_namespace(object.namespace().unwrap_or_default()) {
        let is_named = scan.suite.as_deref() == Some(suite.object.name());
        if is_named || suite.value.as_ref().is_ok_and(|suite| suite.lists(object.name())) {
            view.may_wake(&suite.object, parses(suite)?)?;
        }
    }
    if let Some(suite) = &scan.suite {
        view.members_are_settled(object, suite)?;
    }
    if let Some(target) = &scan.nodes {
        view.knows_nodes()?;
        if view.state.nodes_of(target).next().is_none() {
            return blocked_by("it matches no node, so any write would have the operator turn it NOT-APPLICABLE");
        }
    }
    Ok(())
}

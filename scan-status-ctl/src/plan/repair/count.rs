//! check-count: a settled scan's annotation says how many results it has.

use outrigger_common::{ObjectRef, text};

use super::Fault;
use crate::{
    objects::{Phase, Scan, ScanResult},
    plan::{
        Action, Finding, View,
        blocker::{Blocker, blocked_by, parses},
        changes::Change,
        reason,
        run::Run,
        stall,
    },
    state::ResultCounts,
};

pub fn plan(run @ Run { view, object, scan }: Run) -> Finding {
    if !scan.is_settled(object) {
        let why = match scan.phase {
            _ if object.is_terminating() => "it is being deleted".to_owned(),
            Phase::Done => "a rescan has been requested".to_owned(),
            phase => format!("it is {}", phase.as_str()),
        };
        return Finding::fine(object, reason::NOT_SETTLED, why);
    }
    if scan.result == ScanResult::Error || run.matched_no_node() {
        let why = format!("the run ended {}, so any results are from an earlier run", scan.result);
        return Finding::fine(object, reason::NOTHING_TO_COUNT, why);
    }
    let counts = view.state.results.of(object.key());
    let count = counts.map_or(0, ResultCounts::total);
    let results = text::counted(count as usize, "result", "results");
    let message = match &scan.check_count {
        Some(recorded) if *recorded == count.to_string() => {
            return Finding::fine(object, reason::CHECK_COUNT_CORRECT, format!("check-count matches its {results}"));
        }
        Some(recorded) => format!("check-count is {}, but it has {results}", text::quoted(recorded)),
        None => format!("check-count is missing, and it has {results}"),
    };
    let action = Action::SetCount { scan: object.clone(), before: scan.check_count.clone(), after: count };
    let whole = has_only_this_runs_results(view, object, scan, counts);
    // A count that we may not write is right again after the next run.
    let needs_rescan = matches!(whole, Err(Blocker::Rule(_))) || run.remediation_warning().is_some();
    let warning = run.remediation_warning().map(|warning| format!("; note that {warning}")).unwrap_or_default();
    let safe = whole.and_then(|()| may_trigger_reconcile(view, object, scan)).map_err(|blocker| match blocker {
        Blocker::Rule(why) if needs_rescan => {
            Blocker::Rule(format!("{why}; a rescan makes the operator count again{warning}"))
        }
        other => other,
    });
    let fault = Fault { object, reason: reason::CHECK_COUNT_WRONG, message, action };
    let finding = view.propose(fault, (count, scan.started), safe);
    let rescan = stall::warn(run.offer(reason::CHECK_COUNT_WRONG.fix(), &Change::Rescan), run.remediation_warning());
    if needs_rescan { stall::with_fix(finding, rescan) } else { finding }
}

/// Readers wait for as many results of this run as the count says, so old ones must not be in it.
fn has_only_this_runs_results(
    view: View,
    object: &ObjectRef,
    scan: &Scan,
    counts: Option<&ResultCounts>,
) -> Result<(), Blocker> {
    if scan.result == ScanResult::NotApplicable {
        return blocked_by("the run ended NOT-APPLICABLE, so any results are from an earlier run");
    }
    let mut unreadable = view.state.results.unreadable.in_namespace(object.namespace().unwrap_or_default());
    unreadable.try_for_each(|result| parses(result).copied())?;
    let Some(counts) = counts else { return blocked_by("there is nothing to count") };
    match (counts.stale(scan.started), counts.undated()) {
        (0, 0) => Ok(()),
        (0, undated) => blocked_by(format!("last-scanned-timestamp is missing or invalid on {undated} of them")),
        (stale, _) => blocked_by(format!("another run wrote {stale} of them")),
    }
}

fn may_trigger_reconcile(view: View, object: &ObjectRef, scan: &Scan) -> Result<(), Blocker> {
    for suite in view.state.suites.in_namespace(object.namespace().unwrap_or_default()) {
        let is_named = scan.suite.as_deref() == Some(suite.object.name());
        if is_named || suite.value.as_ref().is_ok_and(|suite| suite.lists(object.name())) {
            view.may_trigger_reconcile(&suite.object, parses(suite)?)?;
        }
    }
    if let Some(suite) = &scan.suite {
        view.members_are_settled(object, suite)?;
    }
    if let Some(target) = &scan.nodes {
        view.knows_nodes()?;
        if view.state.nodes_of(target).next().is_none() {
            return blocked_by(
                "it matches no node, so after any write the operator would change its result to NOT-APPLICABLE",
            );
        }
    }
    Ok(())
}

//! What a guard has found that is no fault. Each note is logged once, and does not change the exit code.

use std::collections::BTreeSet;

use outrigger_common::text;

use super::{
    finding::{Finding, Reason},
    report::{self, Report},
};
use crate::{
    api::Phase,
    state::{Guard, Origin, Stage, State},
};

pub fn plan(state: &State, guard: &Guard, report: &Report) -> Vec<Finding> {
    let not_installed = report.not_installed.iter().map(|resource| {
        let message = format!("{resource} is not installed in this cluster");
        note(guard, Reason::NotInstalled, &message).about(resource.to_string())
    });
    not_installed.chain(matches(state, guard, report)).collect()
}

fn note(guard: &Guard, reason: Reason, message: &str) -> Finding {
    Finding::fine(&guard.object, reason.as_str(), message).logged()
}

/// What a guard from a file has found, in place of a status. `None` until every guard's operator has been looked for.
fn matches(state: &State, guard: &Guard, report: &Report) -> Option<Finding> {
    if guard.origin != Origin::File || state.guards.values().any(|guard| guard.operator.stage == Stage::Unknown) {
        return None;
    }
    let operator = match guard.operator.stage {
        Stage::Guarding | Stage::Leaving | Stage::Held(_) => {
            let is_there = |operator: &&_| state.workloads.contains_key(*operator) || state.has_pods(operator);
            format!("found {}", report::listed(guard.awaited().filter(is_there).collect::<BTreeSet<_>>()))
        }
        Stage::Gone(_) => report::gone(guard),
        Stage::Unknown | Stage::Invalid | Stage::Unarmed => return None,
    };
    let (objects, terminating) = (guard.counts.objects(), guard.counts.terminating());
    let (reason, advice) = match report.phase {
        // The counts may be incomplete, and the obstacle has its own finding.
        Phase::Blocked => return None,
        _ if objects + guard.unreported == 0 => (
            Reason::NothingMatched,
            "; nothing matched, so if something is stuck, compare its finalizers with spec.resources",
        ),
        Phase::Guarding | Phase::Released if guard.unreported == 0 => {
            (Reason::Matched, "; none is due to be stripped, and check --verbose says why")
        }
        _ => (Reason::Matched, ""),
    };
    let objects = text::counted(objects, "object carries", "objects carry");
    Some(note(guard, reason, &format!("{operator}; {objects} a listed finalizer, {terminating} terminating{advice}")))
}

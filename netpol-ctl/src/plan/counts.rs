//! Counts the decisions in one namespace for each set.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use outrigger_common::{Context, Due, Error, Finding, Reason};

use super::{
    namespace::{HELD, NOTHING_SELECTED, conflict},
    reason,
    survey::{Decision, Survey, SyncState},
};
use crate::{
    action::{Action, Edit, Write},
    api::Failure,
    state::counts::NamespaceCounts,
};

const WRITE_HELD: &str = "it is not written until the policies that allow traffic in this namespace can be written";

pub type BySet = BTreeMap<Arc<str>, NamespaceCounts>;

/// The counts of each set that selects the namespace or has policies in it. `findings` is the namespace's plan.
pub fn by_set(
    survey: &Survey,
    namespace: &str,
    decisions: Vec<Decision>,
    findings: &[Finding<Action>],
    context: &Context,
) -> BySet {
    let failed = findings.iter().filter_map(|finding| Some((finding, context.failure(finding)?)));
    let holds_prunes = failed.clone().any(|(finding, _)| finding.due != Due::Last);
    let held = held_writes(findings, failed.clone().map(|(finding, _)| finding));
    let errors: BTreeMap<&str, &Error> = failed.map(|(finding, error)| (finding.object.name(), error)).collect();

    let mut counts_by_set = BySet::new();
    for set in survey.sets.iter().filter(|set| set.selects) {
        counts_by_set.entry(set.object.key().name.clone()).or_default().counts.namespaces = 1;
    }
    for Decision { set, name, is_wanted, sync, missing_labels: missing, .. } in decisions {
        let NamespaceCounts { counts, failures, missing_labels } =
            counts_by_set.entry(set.object.key().name.clone()).or_default();
        missing_labels.extend(missing);
        counts.desired += u32::from(is_wanted);
        let (reason, message) = match sync {
            SyncState::Conflict(holder) => (reason::CONFLICT, conflict(holder)),
            SyncState::Unreadable(why) => (Reason::UNREADABLE, format!("it does not parse: {why}")),
            SyncState::PruneHeld => (reason::PRUNE_HELD, format!("it {HELD}")),
            SyncState::NothingSelected => (reason::NOTHING_SELECTED, format!("it {NOTHING_SELECTED}")),
            SyncState::Write(Edit::Delete(_)) if holds_prunes => (reason::PRUNE_HELD, format!("it {HELD}")),
            SyncState::Write(_) if held.contains(&**name) => (reason::WRITE_HELD, WRITE_HELD.to_owned()),
            SyncState::Write(_) if let Some(error) = errors.get(&**name) => (reason::WRITE_FAILED, error.to_string()),
            SyncState::Write(_) | SyncState::AsDeclared | SyncState::Kept => {
                counts.pending += u32::from(matches!(sync, SyncState::Write(_)));
                counts.ready += u32::from(matches!(sync, SyncState::AsDeclared));
                counts.leftover += u32::from(matches!(sync, SyncState::Kept));
                continue;
            }
        };
        counts.failed += 1;
        counts.held += u32::from(matches!(reason, reason::NOTHING_SELECTED | reason::PRUNE_HELD));
        failures.push(Failure {
            namespace: namespace.to_owned(),
            name: name.to_string(),
            reason: reason.as_str().into(),
            message,
        });
    }
    counts_by_set
}

/// The names of the policies whose create or update waits for a write of the same set that has failed.
fn held_writes<'a>(
    findings: &'a [Finding<Action>],
    failed: impl Iterator<Item = &'a Finding<Action>>,
) -> BTreeSet<&'a str> {
    let failing: BTreeSet<_> = failed.filter_map(|it| write_due(it, Due::Now)).map(|write| write.set.name()).collect();
    let waiting = findings.iter().filter_map(|it| write_due(it, Due::Last)).filter(|write| write.edit.spec().is_some());
    waiting.filter(|write| failing.contains(write.set.name())).map(|write| write.policy.name()).collect()
}

fn write_due(finding: &Finding<Action>, due: Due) -> Option<&Write> {
    match &finding.action {
        Some(Action::Write(write)) if finding.due == due => Some(write),
        _ => None,
    }
}

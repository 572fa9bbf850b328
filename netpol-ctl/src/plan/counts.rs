//! Counts the decisions in one namespace for each set.

use std::{collections::BTreeMap, sync::Arc};

use outrigger_common::{Context, Due, Error, Finding};

use super::{
    namespace::{HELD, NOTHING_SELECTED, conflict},
    reason::Reason,
    survey::{Decision, Survey, SyncState},
};
use crate::{
    action::{Action, Edit},
    api::Failure,
    state::{State, counts::NamespaceCounts},
};

/// The counts of each set that selects the namespace or has policies in it. `findings` is the namespace's plan.
pub fn by_set(
    state: &State,
    namespace: &str,
    own_namespace: &str,
    findings: &[Finding<Action>],
    context: &Context,
) -> BTreeMap<Arc<str>, NamespaceCounts> {
    let Some(survey) = Survey::of(state, namespace, own_namespace) else { return BTreeMap::new() };
    let failed = findings.iter().filter_map(|finding| Some((finding, context.failure(finding)?)));
    let holds_prunes = failed.clone().any(|(finding, _)| finding.due != Due::Last);
    let errors: BTreeMap<&str, &Error> = failed.map(|(finding, error)| (finding.object.name(), error)).collect();

    let mut counts_by_set: BTreeMap<Arc<str>, NamespaceCounts> = BTreeMap::new();
    for set in survey.sets.iter().filter(|set| set.selects) {
        counts_by_set.entry(set.object.key().name.clone()).or_default().counts.namespaces = 1;
    }
    for Decision { set, name, is_wanted, sync, missing_labels: missing, .. } in survey.decisions() {
        let NamespaceCounts { counts, failures, missing_labels } =
            counts_by_set.entry(set.object.key().name.clone()).or_default();
        missing_labels.extend(missing);
        counts.desired += u32::from(is_wanted);
        let (reason, message) = match sync {
            SyncState::Conflict(holder) => (Reason::Conflict, conflict(holder)),
            SyncState::Unreadable(why) => (Reason::Unreadable, format!("it does not parse: {why}")),
            SyncState::PruneHeld => (Reason::PruneHeld, format!("it {HELD}")),
            SyncState::NothingSelected => (Reason::NothingSelected, format!("it {NOTHING_SELECTED}")),
            SyncState::Write(Edit::Delete(_)) if holds_prunes => (Reason::PruneHeld, format!("it {HELD}")),
            SyncState::Write(_) if let Some(error) = errors.get(&**name) => (Reason::WriteFailed, error.to_string()),
            SyncState::Write(_) | SyncState::AsDeclared | SyncState::Kept => {
                counts.pending += u32::from(matches!(sync, SyncState::Write(_)));
                counts.ready += u32::from(matches!(sync, SyncState::AsDeclared));
                counts.leftover += u32::from(matches!(sync, SyncState::Kept));
                continue;
            }
        };
        counts.failed += 1;
        counts.held += u32::from(matches!(reason, Reason::NothingSelected | Reason::PruneHeld));
        failures.push(Failure {
            namespace: namespace.to_owned(),
            name: name.to_string(),
            reason: reason.as_str().into(),
            message,
        });
    }
    counts_by_set
}

//! Orders a set's writes in one namespace, so that a write which fails blocks no traffic that the set allows.
//!
//! A policy without rules waits until the policies that allow traffic are in place. That is not enough if there are
//! several of those, because each one also isolates its pods. So the first is written only after the API server has
//! admitted all of them in a dry run.

use std::collections::BTreeMap;

use outrigger_common::{Due, Finding};

use super::reason;
use crate::{
    action::{Action, Edit, Write},
    api::Labels,
    state::{State, admitted::Admission},
};

pub fn arrange(findings: &mut [Finding<Action>], state: &State, labels: &Labels) {
    let mut by_set = BTreeMap::<_, Vec<_>>::new();
    for Finding { action, due, reason, .. } in findings.iter_mut() {
        if let Some(Action::Write(write)) = action
            && *reason != reason::LABEL_CHANGED
        {
            by_set.entry(write.set.key().name.clone()).or_default().push((write, due));
        }
    }
    for writes in by_set.into_values() {
        arrange_set(writes, state, labels);
    }
    // What is due last waits only for the actions before it.
    findings.sort_by_key(|finding| finding.due == Due::Last);
}

fn arrange_set(mut writes: Vec<(&mut Write, &mut Due)>, state: &State, labels: &Labels) {
    let admission = |write: &Write| state.admitted.get(write);
    // Such an update may never end, so nothing waits for it.
    writes.retain(|(write, _)| matches!(write.edit, Edit::Create(_)) || admission(write) != Some(Admission::Stored));
    let allowing = || writes.iter().map(|(write, _)| write).filter(|write| write.edit.may_allow());
    let needs_dry_run = match allowing().count() {
        0 => return,
        1 => false,
        _ => !allowing().all(|write| admission(write).is_some()),
    };
    let mut dry_run: Option<Vec<_>> =
        needs_dry_run.then(|| allowing().map(|write| (write.policy.clone(), write.edit.clone())).collect());
    // An update that someone keeps undoing has a long backoff, so the dry runs go with a create if there is one.
    writes.sort_by_key(|(write, _)| !matches!(write.edit, Edit::Create(_)));
    for (write, due) in writes {
        if !write.edit.may_block() || follows_relabel(&write.edit, labels) {
            continue;
        }
        if write.edit.may_allow()
            && let Some(all) = dry_run.take()
        {
            write.dry_run_first = all;
        } else if needs_dry_run || !write.edit.may_allow() {
            *due = Due::Last;
        }
    }
}

/// Such an update never waits, or the namespace would stay open to its former tenant.
fn follows_relabel(edit: &Edit, labels: &Labels) -> bool {
    let Edit::Update(stored, _) = edit else { return false };
    stored.derived_peers().is_some_and(|derived| stored.spec.without_stale_peers(&derived, labels).is_some())
}

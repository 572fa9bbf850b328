//! All the rules, for one namespace.
//!
//! [`orphan`] tells an orphaned CSV from the states that look like one. [`remedy`] hands it to [`relink`], unless
//! only a reinstall can fix it, its [`preconditions`] hold and there are no [`obstacles`]: then it goes to [`delete`].
//! [`health`] and [`reinstall`] report what a repair left unfixed, and [`nudge`] makes OLM notice that a CSV is gone.

mod backups;
mod delete;
mod health;
mod nudge;
mod obstacles;
mod orphan;
mod preconditions;
mod reason;
mod reinstall;
mod relink;
mod remedy;
#[cfg(test)]
mod tests;
mod upgrade;
mod view;

use outrigger_common::{Context, Level, Store, Timer};

use self::{orphan::Decision, view::View};
pub use self::{reason::Reason, remedy::namespaces_with_possible_deletes};
use crate::{
    action::{Action, Step},
    flags::Flags,
    state::State,
};

type Finding = outrigger_common::Finding<Action>;

pub fn plan(flags: &Flags, state: &State, namespace: &str, context: &Context) -> Vec<Finding> {
    // Another instance may keep its backups beside ours.
    if !flags.namespaces.includes(namespace) {
        return Vec::new();
    }
    let view = View::new(flags, state, namespace, context);
    let mut findings: Vec<_> = unreadable(&view, &state.subscriptions).chain(unreadable(&view, &state.csvs)).collect();
    findings.extend(view.subscriptions.iter().filter_map(|subscription| reinstall::plan(&view, subscription)));
    // One nudge makes OLM resolve the whole namespace.
    if !findings.iter().any(|finding| matches!(finding.action, Some(Action { step: Step::Nudge { .. }, .. }))) {
        findings.extend(nudge::stale_condition(&view));
    }
    findings.extend(orphan::duplicates(&view));
    findings.extend(upgrade::plan(&view));
    findings.extend(view.csvs.iter().filter_map(|csv| health::plan(&view, csv)));
    let mut orphans = Vec::new();
    for csv in &view.csvs {
        match orphan::decide(&view, csv) {
            Decision::Report(found) => findings.extend(found),
            Decision::Repair(orphan) => orphans.push(orphan),
        }
    }
    let mut findings = remedy::plan(&view, &orphans, findings);
    findings.extend(backups::surplus(&view));
    findings.extend(refusals(&findings, context));
    if context.explain {
        findings.extend(bystanders(&view, &findings));
    }
    findings
}

/// The times at which the plan changes although no object does.
pub fn timers(flags: &Flags, state: &State, namespace: &str, context: &Context) -> Vec<Timer> {
    let view = View::new(flags, state, namespace, context);
    relink::timers(&view).chain(backups::timers(&view)).chain(reinstall::timers(&view)).collect()
}

/// In a namespace where OLM calls a CSV unreferenced, what does not parse may be what needs the repair.
fn unreadable<T>(view: &View, store: &Store<T>) -> impl Iterator<Item = Finding> {
    let is_stuck = view.conflicts().any(|conflict| !conflict.unreferenced.is_empty());
    store.in_namespace(view.namespace).filter_map(move |stored| {
        let finding = stored.unreadable()?;
        Some(if is_stuck && view.holder_of(stored.object.name()).is_none() { finding.blocked() } else { finding })
    })
}

/// A repair that fails in a way that no retry fixes is reported on its Subscription, not only in our log.
fn refusals(findings: &[Finding], context: &Context) -> Vec<Finding> {
    let refusal = |repair: &Finding| {
        let error = context.failure(repair).filter(|error| error.is_terminal())?;
        let message = format!("the {} was refused, so resolve this or repair by hand: {error}", repair.verb);
        Some(Finding::warning(&repair.object, Reason::RepairRefused.as_str(), message).about(repair.reason))
    };
    findings.iter().filter(|finding| finding.level >= Level::Notice).filter_map(refusal).collect()
}

fn bystanders(view: &View, findings: &[Finding]) -> Vec<Finding> {
    let unmentioned = view
        .subscriptions
        .iter()
        .filter(|one| findings.iter().all(|found| found.object != *one.object || found.level == Level::Chore));
    let explained = unmentioned.map(|subscription| {
        let (reason, why) = match &subscription.conflict {
            None => (Reason::NotStuck, "it has no orphaned CSV and no unsatisfiable constraints"),
            Some(conflict) if conflict.unreferenced.is_empty() => {
                (Reason::OtherFailure, "its resolution fails, but not over an unreferenced CSV")
            }
            Some(_) => {
                (Reason::NotAtFault, "it shows its namespace's condition, which OLM clears once the cause is gone")
            }
        };
        Finding::fine(subscription.object, reason.as_str(), why)
    });
    explained.collect()
}

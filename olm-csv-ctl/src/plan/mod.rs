//! All the rules, for one namespace.
//!
//! [`orphan`] tells an orphaned CSV from the states that look like one, and hands it to [`relink`]
//! or [`delete`]. [`obstacles`] holds a delete back while OLM could not reinstall, and [`nudge`]
//! makes OLM notice that a CSV is gone.

mod backups;
mod delete;
mod nudge;
mod obstacles;
mod orphan;
mod reason;
mod relink;
#[cfg(test)]
mod tests;
mod upgrade;
mod view;

use outrigger_common::{Context, Level, Store, Timer};

use self::{orphan::Decision, reason::Reason, view::View};
use crate::{action::Action, flags::Flags, state::State};

type Finding = outrigger_common::Finding<Action>;

pub fn plan(flags: &Flags, state: &State, namespace: &str, context: &Context) -> Vec<Finding> {
    // Another instance may keep its backups beside ours.
    if !flags.namespaces.includes(namespace) {
        return Vec::new();
    }
    let view = View::new(flags, state, namespace, context);
    let mut findings: Vec<_> = unreadable(&view, &state.subscriptions).chain(unreadable(&view, &state.csvs)).collect();
    findings.extend(nudge::plan(&view));
    findings.extend(orphan::duplicates(&view));
    findings.extend(upgrade::plan(&view));
    let mut deletes = Vec::new();
    for csv in &view.csvs {
        match orphan::decide(&view, csv) {
            Decision::Report(found) => findings.extend(found),
            Decision::Delete(orphan) => deletes.push(orphan),
        }
    }
    let obstacle = obstacles::longest(&findings);
    findings.extend(deletes.iter().map(|orphan| delete::plan(&view, orphan, obstacle.as_ref())));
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
    relink::timers(&view).chain(backups::timers(&view)).collect()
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
    let unmentioned = view.subscriptions.iter().filter(|one| findings.iter().all(|found| found.object != *one.object));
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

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
mod relink;
#[cfg(test)]
mod tests;
mod upgrade;
mod view;

use outrigger_common::{Context, Level, Store};

use self::view::View;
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
    findings.extend(view.csvs.iter().flat_map(|csv| orphan::plan(&view, csv)));
    obstacles::hold_deletes(&view, &mut findings);
    findings.extend(view.csvs.iter().filter_map(|csv| relink::follow_up(&view, csv)));
    findings.extend(backups::surplus(&view));
    findings.extend(refusals(&findings, context));
    if context.explain {
        findings.extend(bystanders(&view, &findings));
    }
    findings
}

/// In a namespace where OLM calls a CSV unreferenced, what does not parse may be what needs the repair.
fn unreadable<T>(view: &View, store: &Store<T>) -> impl Iterator<Item = Finding> {
    let is_stuck = view.conflicts().any(|conflict| !conflict.unreferenced.is_empty());
    store.in_namespace(view.namespace).filter_map(move |stored| {
        let finding = Finding::unreadable(&stored.object, stored.value.as_ref().err()?);
        Some(if is_stuck && view.holder_of(stored.object.name()).is_none() { finding.blocked() } else { finding })
    })
}

/// A repair that fails in a way that no retry fixes is reported on its Subscription, not only in our log.
fn refusals(findings: &[Finding], context: &Context) -> Vec<Finding> {
    let refusal = |repair: &Finding| {
        let error = context.failure(repair).filter(|error| error.is_terminal())?;
        let message = format!("the {} was refused, so resolve this or repair by hand: {error}", repair.verb);
        Some(Finding::warning(&repair.object, "RepairRefused", message).about(repair.reason))
    };
    findings.iter().filter(|finding| finding.level >= Level::Notice).filter_map(refusal).collect()
}

fn bystanders(view: &View, findings: &[Finding]) -> Vec<Finding> {
    let unmentioned = view.subscriptions.iter().filter(|one| findings.iter().all(|found| found.object != *one.object));
    let explained = unmentioned.map(|subscription| {
        let (reason, why) = match &subscription.conflict {
            None => ("NotStuck", "it has no orphaned CSV and no unsatisfiable constraints"),
            Some(conflict) if conflict.unreferenced.is_empty() => {
                ("OtherFailure", "its resolution fails, but not over an unreferenced CSV")
            }
            Some(_) => ("NotAtFault", "it shows its namespace's condition, which OLM clears once the cause is gone"),
        };
        Finding::fine(subscription.object, reason, why)
    });
    explained.collect()
}

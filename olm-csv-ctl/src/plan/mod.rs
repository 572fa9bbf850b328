//! All the rules, for one namespace.
//!
//! [`orphan`] tells an orphaned CSV from the states that look like one. [`remedy`] hands it to [`relink`], unless
//! only a reinstall can fix it, its [`preconditions`] hold and there are no [`obstacles`]: then it goes to [`delete`].
//! [`reinstall`] follows a delete through, and [`nudge`] makes OLM notice that a CSV or a Subscription is gone.
//!
//! Everything else is only reported. [`causes`], [`upgrade`] and [`health`] name the faults that we know, [`stall`]
//! catches the rest, and [`blame`] lists the Subscriptions that each fault blocks.

mod backups;
mod blame;
mod causes;
mod delete;
mod diagnosis;
mod explanation;
mod health;
mod kubectl;
mod nudge;
mod obstacles;
mod orphan;
mod preconditions;
mod reason;
mod reinstall;
mod relink;
mod remedy;
mod stall;
#[cfg(test)]
mod tests;
mod upgrade;
mod view;

use outrigger_common::{Context, Level, Mode, Store, Timer};

pub use self::{
    explanation::{Cause, Explanation, Fix},
    reason::Reason,
};
use self::{orphan::Decision, view::View};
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
    findings.extend(causes::plan(&view));
    let unhealthy: Vec<_> = view.active_subscriptions().filter_map(|one| health::plan(&view, one, &findings)).collect();
    findings.extend(unhealthy);
    let mut orphans = Vec::new();
    for csv in &view.csvs {
        match orphan::decide(&view, csv) {
            Decision::Report(found) => findings.extend(found),
            Decision::Repair(orphan) => orphans.push(orphan),
        }
    }
    let mut findings = remedy::plan(&view, &orphans, findings);
    stall::add(&view, &mut findings);
    blame::list_blocked(&view, &mut findings);
    findings.extend(backups::surplus(&view));
    findings.extend(refusals(&findings, context));
    if context.explain {
        findings.extend(blame::bystanders(&view, &findings));
    }
    if context.mode() == Mode::Check {
        findings.iter_mut().filter(|finding| diagnosis::is_early(finding)).for_each(as_progress);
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
        let refusal = Finding::warning(&repair.object, Reason::RepairRefused.as_str(), message);
        Some(refusal.about(repair.reason).detail(&repair.detail))
    };
    findings.iter().filter(|finding| finding.level >= Level::Notice).filter_map(refusal).collect()
}

/// `check` does not know how long a state has lasted, so it shows a finding that is not due yet as in progress.
fn as_progress(finding: &mut Finding) {
    (finding.reason, finding.level) = (diagnosis::present_reason(finding).as_str(), Level::Fine);
}

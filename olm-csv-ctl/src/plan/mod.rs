//! All the rules, for one namespace.
//!
//! [`repair`] has the rules that write, and [`diagnose`] has those that only report. The other modules serve both.

mod backups;
mod changes;
mod commands;
mod detail;
mod diagnose;
mod fault;
mod groups;
mod obstacles;
mod preconditions;
pub mod reason;
mod repair;
#[cfg(test)]
mod tests;
mod view;

use outrigger_common::{Context, Level, Mode, Store, Timer};

pub use self::detail::detail;
use self::{
    diagnose::{blame, quotes, stall},
    view::View,
};
use crate::{action::Action, flags::Flags, state::State};

type Finding = outrigger_common::Finding<Action>;

pub fn plan(flags: &Flags, state: &State, namespace: &str, context: &Context) -> Vec<Finding> {
    // Another instance may keep its backups beside ours.
    if !flags.namespaces.includes(namespace) {
        return Vec::new();
    }
    let view = View::new(flags, state, namespace, context);
    let mut findings: Vec<_> = unreadable(&view, &state.subscriptions).chain(unreadable(&view, &state.csvs)).collect();
    findings.extend(repair::follow_ups(&view));
    diagnose::known_faults(&view, &mut findings);
    let mut findings = repair::orphans(&view, findings);
    stall::add(&view, &mut findings);
    quotes::add(&view, &mut findings);
    blame::list_blocked(&view, &mut findings);
    findings.extend(repair::surplus::plan(&view));
    findings.extend(refusals(&findings, context));
    if context.explain {
        findings.extend(blame::bystanders(&view, &findings));
    }
    if context.mode() == Mode::Check {
        findings.iter_mut().filter(|finding| fault::is_early(finding)).for_each(as_progress);
    }
    for finding in &mut findings {
        finding.detail = finding.diagnosis.as_deref().map(detail).unwrap_or_default();
    }
    findings
}

/// The times at which the plan changes although no object does.
pub fn timers(flags: &Flags, state: &State, namespace: &str, context: &Context) -> Vec<Timer> {
    repair::timers(&View::new(flags, state, namespace, context))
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
        let refusal = Finding::warning(&repair.object, reason::REPAIR_REFUSED, message);
        Some(
            repair
                .diagnosis
                .iter()
                .fold(refusal.about(repair.reason.as_str()), |it, known| it.diagnosis(*known.clone())),
        )
    };
    findings.iter().filter(|finding| finding.level >= Level::Notice).filter_map(refusal).collect()
}

/// `check` does not know how long a state has lasted, so it shows a finding that is not due yet as in progress.
fn as_progress(finding: &mut Finding) {
    (finding.reason, finding.level) = (fault::present_reason(finding), Level::Fine);
}

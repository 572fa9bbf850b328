//! Checks that a Subscription's InstallPlan has created its CSV, and that the CSV still exists and is Succeeded.

use outrigger_common::{Diagnosis, ObjectRef, Readable, Reason, Step, duration};

use super::{csv, install_plan, upgrade};
use crate::{
    objects::{CSVS, ConditionType, Csv, PlanPhase, Subscription},
    plan::{Finding, changes::Change, fault::Fault, reason, view::View},
};

const NEWEST: &str = "OLM installs the newest version in the channel, unless you set spec.startingCSV first.";

/// `others` has what is known about the namespace as a whole, and about its upgrades.
pub fn plan(view: &View, subscription: &Readable<Subscription>, others: &[Finding]) -> Option<Finding> {
    let is_reported = |reason: Reason| others.iter().any(|finding| finding.reason == reason);
    let is_upgrading = view.csv_of(subscription).is_some_and(|csv| upgrade::involves(view, csv));
    if subscription.annotations.awaited.is_some() || is_upgrading {
        return None;
    }
    let installed = subscription.link.installed.as_deref().and_then(|name| view.readable_csv(name));
    let old = installed.filter(|csv| Some(csv.name()) != subscription.desired_csv());
    if let Some(fault) = install_plan::diagnose(view, subscription, old) {
        let due = if fault.reason == reason::INSTALL_PLAN_FAILED {
            view.context.now
        } else {
            view.after_grace(subscription.updated())
        };
        return (!follows_another(view, subscription)).then(|| fault.report(view, subscription.object, "", due));
    }
    if let Some(finding) = missing(view, subscription, old) {
        return Some(finding);
    }
    let csv = installed?;
    if let Some(deleted) = csv.deleted {
        let due = view.after_grace(deleted).max(duration::later(deleted, csv::CLEANUP));
        return Some(
            csv::stays_terminating(csv).report(view, subscription.object, csv.object.uid(), due).since(deleted),
        );
    }
    let since = csv.trouble.as_ref()?.since;
    if csv.blames_operator_groups() && (is_reported(reason::NOT_ONE_OPERATOR_GROUP) || view.awaits_operator_groups()) {
        return None;
    }
    let mut fault = csv::diagnose(view, csv, Some(subscription));
    fault.problem = format!("{}, and its status records no success since {since}", fault.problem);
    // A CSV is Pending until its InstallPlan has created what it requires.
    let is_arriving = csv.needs_reinstall() && view.running_plan_of(subscription).is_some();
    let due = if is_arriving { view.after_stall(since) } else { view.deadline_of(csv) };
    Some(fault.report(view, subscription.object, csv.object.uid(), due).since(since))
}

/// Subscriptions can share an InstallPlan, whose failure is reported once.
fn follows_another(view: &View, subscription: &Readable<Subscription>) -> bool {
    let sharing = view.active_subscriptions().filter(|one| {
        one.install_plan == subscription.install_plan && one.conditions.has(ConditionType::InstallPlanFailed)
    });
    let sharing: Vec<_> = sharing.collect();
    let upgrading =
        sharing.iter().copied().find(|one| view.csv_of(one).is_some_and(|csv| upgrade::involves(view, csv)));
    let first = upgrading.or(view.most_affected(sharing.iter().copied()));
    sharing.iter().any(|one| one.object == subscription.object)
        && first.is_some_and(|one| one.object != subscription.object)
}

/// OLM never installs a CSV again once it has been deleted, and writes no condition about it.
fn missing(view: &View, subscription: &Readable<Subscription>, old: Option<&Readable<Csv>>) -> Option<Finding> {
    let was_delivered = view.install_plan_of(subscription).is_some_and(|plan| plan.phase == PlanPhase::Complete);
    let delivered = subscription.desired_csv().filter(|_| was_delivered);
    let mut expected = [subscription.link.installed.as_deref(), delivered].into_iter().flatten();
    let gone = expected.find(|name| view.csv_named(name).is_none())?;
    // Any other CSV of its package is an orphan, or does not parse and may be one.
    let has_unreadable = view
        .state
        .csvs
        .in_namespace(view.namespace)
        .any(|csv| csv.value.is_err() && view.holder_of(csv.object.name()).is_none());
    if (old.is_none() && view.has_any_csv(subscription)) || has_unreadable {
        return None;
    }
    let fix = view
        .offer(reason::CSV_MISSING.fix(), &Change::Reset(subscription, old.map(Readable::name)))
        .caution("Annotating the Subscription does not help, and neither does deleting its InstallPlans.");
    let (state, fix) = match old {
        Some(_) => ("was deleted, so the upgrade to it never ends", fix),
        None => (
            "was deleted, so the operator is gone, and OLM does not reinstall it",
            fix.steps(subscription.starting_csv.is_none().then(|| Step::Caution(NEWEST.to_owned()))),
        ),
    };
    let fault =
        Fault::of(reason::CSV_MISSING, Diagnosis::waiting(&ObjectRef::named(CSVS, view.name(gone)), state), fix);
    Some(fault.report(view, subscription.object, gone, view.after_grace(subscription.updated())))
}

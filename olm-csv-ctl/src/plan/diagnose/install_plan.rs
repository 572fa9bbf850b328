//! An InstallPlan that failed, or was deleted, is the real cause of whatever its CSV then reports.

use outrigger_common::{Command, Diagnosis, Fix, ObjectRef, Readable};

use super::csv::do_not_delete;
use crate::{
    action::REINSTALL_RESETS,
    objects::{ConditionType, Csv, INSTALL_PLANS, Phase, PlanPhase, Subscription, Words},
    plan::{
        Finding,
        changes::Change,
        fault::Fault,
        preconditions::Check,
        reason,
        view::{Orphan, View},
    },
};

/// Why the InstallPlan can't deliver the desired CSV. `old` is the CSV that it should replace.
pub fn diagnose(view: &View, subscription: &Readable<Subscription>, old: Option<&Readable<Csv>>) -> Option<Fault> {
    let lost = lost(view, subscription, old);
    // The condition outlives an InstallPlan that was deleted.
    if lost.is_some() && subscription.install_plan.as_deref().is_some_and(|plan| view.is_plan_gone(&view.name(plan))) {
        return lost;
    }
    let Some(mut fault) = failed(view, subscription) else { return lost };
    let new = subscription.desired_csv().and_then(|name| view.readable_csv(name)).filter(|new| has_not_started(new));
    if let Some((csv, old)) = new.zip(old)
        && let Ok(restart) = restart_upgrade(view, &Orphan { csv, subscription }, old)
    {
        let instead = format!(
            "If the catalog has withdrawn {}, that fails again. The next command waits for such a failure. {}",
            csv.name(),
            restart.advice
        );
        fault.fix = fault.fix.note(instead).steps(restart.steps);
    }
    Some(fault)
}

/// A Subscription's condition can lag or be lost, so the InstallPlan itself is read too.
pub fn failure<'a>(view: &'a View, subscription: &'a Subscription) -> Option<&'a Words> {
    let plan = view.install_plan_of(subscription).filter(|plan| plan.phase == PlanPhase::Failed);
    subscription.conditions.get(ConditionType::InstallPlanFailed).or(plan.map(|plan| &plan.value.words))
}

fn failed(view: &View, subscription: &Readable<Subscription>) -> Option<Fault> {
    let words = failure(view, subscription)?;
    let plan = subscription.install_plan.as_deref().map(|name| view.name(name));
    let fix =
        match &plan {
            // An older OLM unpacks a bundle as a step of the InstallPlan.
            _ if words.message.to_lowercase().contains("bundle unpacking failed") => {
                let home = subscription.catalog.namespace.as_deref().unwrap_or_default();
                Fix::new(
                "Once the bundle image can be pulled, delete the failed unpack Job, and create the Subscription again.",
            )
            .inspect(Command::kubectl(&["get", "jobs", "--field-selector", "status.successful=0", "-n", home]))
            }
            Some(plan) => {
                let plan = ObjectRef::named(INSTALL_PLANS, plan.clone());
                view.offer(reason::INSTALL_PLAN_FAILED.fix(), &Change::RerunPlan(&plan))
            }
            None => Fix::new("Fix what OLM reports, and then set the InstallPlan's status.phase to Installing.")
                .inspect(Command::kubectl(&["get", "installplans", "-n", view.namespace])),
        };
    let fix = fix.caution(
        "Do not delete the InstallPlan, because OLM does not create another. Annotating the Subscription does not help.",
    );
    let state = format!("is Failed{}", words.in_parentheses());
    Some(match plan {
        Some(plan) => Fault::of(
            reason::INSTALL_PLAN_FAILED,
            Diagnosis::waiting(&ObjectRef::named(INSTALL_PLANS, plan), state),
            fix,
        ),
        None => Fault::new(reason::INSTALL_PLAN_FAILED, format!("its InstallPlan {state}"), fix),
    })
}

/// In any later phase the new CSV of an upgrade may own the only Deployment.
fn has_not_started(new: &Csv) -> bool {
    new.phase == Phase::Pending && new.reason() == "RequirementsNotMet"
}

/// OLM prunes old InstallPlans, so a missing one matters only while its work is not done.
fn lost(view: &View, subscription: &Readable<Subscription>, old: Option<&Readable<Csv>>) -> Option<Fault> {
    let (plan, desired) = (view.name(subscription.install_plan.as_deref()?), subscription.desired_csv()?);
    let new = view.readable_csv(desired);
    let is_unfinished = match new {
        Some(new) => has_not_started(new) && old.is_some(),
        None => view.csv_named(desired).is_none() && !subscription.references(desired),
    };
    let words = subscription.conditions.get(ConditionType::InstallPlanMissing);
    // While OLM reports the InstallPlan as pending, our list may be incomplete. That is not enough evidence to advise
    // deleting a CSV.
    let is_pending = subscription.conditions.has(ConditionType::InstallPlanPending);
    let seems_gone = view.is_plan_gone(&plan) && (new.is_none() || !is_pending);
    if !is_unfinished || (words.is_none() && !seems_gone) {
        return None;
    }
    let fix = match new.zip(old) {
        Some((csv, old)) => restart_upgrade(view, &Orphan { csv, subscription }, old)
            .unwrap_or_else(|blocker| do_not_delete(csv, "the new CSV to restart the upgrade", &blocker)),
        None => view.offer(reason::INSTALL_PLAN_MISSING.fix(), &Change::Reset(subscription, old.map(Readable::name))),
    };
    let state = format!("no longer exists{}", words.map(Words::in_parentheses).unwrap_or_default());
    Some(Fault::of(
        reason::INSTALL_PLAN_MISSING,
        Diagnosis::waiting(&ObjectRef::named(INSTALL_PLANS, plan), state),
        fix,
    ))
}

fn restart_upgrade(view: &View, new: &Orphan, old: &Readable<Csv>) -> Check<Fix> {
    let fix = Fix::new(
        "Delete the new CSV with --cascade=orphan and point the Subscription at the old one, so that OLM plans the upgrade again.",
    );
    Ok(view.try_offer(fix, &Change::RestartUpgrade { new, old })?
        .caution(REINSTALL_RESETS)
        .caution("Deleting the new CSV alone does not help.")
        .caution("OLM picks the next version from the channel again, which may now be a newer one.")
        .caution("OLM removes the cluster-wide RBAC and the webhooks that the new CSV owns, until it installs that CSV again."))
}

/// A restore from a backup brings the annotation back without its InstallPlan. OLM then gives up on the
/// whole namespace, and writes no condition.
pub fn missing_generator(view: &View, subscription: &Readable<Subscription>) -> Option<Finding> {
    let plan = Some(view.name(subscription.plan_to_adopt()?)).filter(|plan| view.is_plan_gone(plan))?;
    let state =
        "does not exist, but the annotation olm.generated-by names it, so OLM upgrades nothing in the namespace";
    let fix = view.offer(reason::GENERATED_BY_MISSING_PLAN.fix(), &Change::ForgetGenerator(subscription));
    let fault = Fault::of(
        reason::GENERATED_BY_MISSING_PLAN,
        Diagnosis::waiting(&ObjectRef::named(INSTALL_PLANS, plan), state),
        fix,
    );
    Some(fault.report(view, subscription.object, "", view.after_grace(subscription.first_seen())))
}

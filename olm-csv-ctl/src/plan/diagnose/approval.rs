//! People pin an operator's version by leaving its upgrade unapproved. So this is not a fault, and we never approve an
//! InstallPlan.

use outrigger_common::{Diagnosis, ObjectRef, Readable, text::valid_name};

use crate::{
    objects::{ConditionType, INSTALL_PLANS, Subscription},
    plan::{Finding, changes::Change, detail, reason, view::View},
};

pub fn plan(view: &View, subscription: &Readable<Subscription>) -> Option<Finding> {
    let plan = ObjectRef::named(INSTALL_PLANS, view.name(subscription.install_plan.as_deref().unwrap_or_default()));
    if !view.awaits_approval(subscription) || subscription.conditions.has(ConditionType::InstallPlanMissing) {
        return None;
    }
    let csv = valid_name(subscription.desired_csv().unwrap_or_default());
    let mut fix = view.offer(reason::APPROVAL_PENDING.fix(), &Change::Approve(&plan));
    let why = match view.subscriptions.iter().find(|one| one.is_manual) {
        _ if subscription.is_manual => String::new(),
        Some(neighbour) => {
            let name = neighbour.name();
            fix = fix.caution(format!("Setting Subscription {name} to Automatic does not approve this InstallPlan."));
            format!(", because Subscription {name} in the same namespace has Manual approval")
        }
        None => {
            ", because a Subscription in the namespace had Manual approval when the InstallPlan was created".to_owned()
        }
    };
    let cause = Diagnosis::waiting(&plan, format!("awaits approval to install {csv}{why}"));
    let message = format!("InstallPlan {} {}", plan.name(), cause.state);
    let finding = Finding::fine(subscription.object, reason::APPROVAL_PENDING, message);
    let finding = finding.diagnosis(Diagnosis::new(subscription.object, reason::APPROVAL_PENDING, "is waiting"));
    Some(detail::explained(finding, cause, fix).about(plan.name()).logged())
}

//! People pin an operator's version by leaving its upgrade unapproved. So this is not a fault, and we never approve an
//! InstallPlan.

use outrigger_common::{Readable, text::shell_word};
use serde_json::json;

use crate::{
    objects::{ConditionType, Subscription},
    plan::{
        Finding, Reason,
        explanation::{Cause, Explanation, Fix},
        kubectl::{self, INSTALL_PLAN},
        view::View,
    },
};

pub fn plan(view: &View, subscription: &Readable<Subscription>) -> Option<Finding> {
    let plan = view.name(subscription.install_plan.as_deref().unwrap_or_default());
    if !view.awaits_approval(subscription) || subscription.conditions.has(ConditionType::InstallPlanMissing) {
        return None;
    }
    let csv = shell_word(subscription.desired_csv().unwrap_or_default());
    let mut fix = Fix::new("Approve the InstallPlan when you want that version.").run([kubectl::patch_spec(
        INSTALL_PLAN,
        &plan,
        &json!({"approved": true}),
    )]);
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
    let cause = Cause::new("InstallPlan", &plan, format!("awaits approval to install {csv}{why}"));
    let message = format!("InstallPlan {} {}", cause.object.name, cause.state);
    let detail = Explanation { causes: vec![cause], fix, ..Explanation::default() }.detail();
    let finding = Finding::fine(subscription.object, Reason::ApprovalPending.as_str(), message);
    Some(finding.about(&plan.name).detail(detail).logged())
}

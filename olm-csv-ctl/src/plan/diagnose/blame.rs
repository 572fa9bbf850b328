//! One bad Subscription blocks the others in its namespace. The finding is on that one, and lists the others.

use outrigger_common::{Level, ObjectRef, Readable, text};

use crate::{
    objects::{ConditionType, Subscription},
    plan::{
        Finding, detail,
        fault::{is_reported, present_reason},
        obstacles, reason,
        view::View,
    },
};

/// Whether `finding` would account for what keeps `other` from making progress.
pub fn blocks(view: &View, finding: &Finding, other: &Readable<Subscription>) -> bool {
    let shows_shared_condition = other.conditions.shared().is_some();
    match finding.reason {
        // OLM can stop on these before it writes any condition.
        reason::NOT_ONE_OPERATOR_GROUP | reason::CATALOG_NOT_READY | reason::GENERATED_BY_MISSING_PLAN => true,
        reason::INSTALL_PLAN_FAILED => shares_failed_plan(view, finding, other),
        reason::UPGRADE_WEDGED => shows_shared_condition || shares_failed_plan(view, finding, other),
        reason::CSV_MISSING | reason::INSTALL_PLAN_MISSING => false,
        reason::ORPHANED_CSV
        | reason::AWAITING_REINSTALL
        | reason::STALE_CONDITION
        | reason::AWAITING_RESOLUTION
        | reason::SYNCING => shows_shared_condition,
        reason => shows_shared_condition && obstacles::holds_deletes(reason).is_some(),
    }
}

/// OLM makes one InstallPlan for all the Subscriptions that have something to install.
fn shares_failed_plan(view: &View, finding: &Finding, other: &Subscription) -> bool {
    let mut at_fault = view.subscriptions.iter().filter(|one| *one.object == finding.object);
    other.conditions.has(ConditionType::InstallPlanFailed) && at_fault.any(|one| one.install_plan == other.install_plan)
}

/// Adds to each finding the Subscriptions that it blocks, unless they have a finding of their own.
pub fn list_blocked(view: &View, findings: &mut [Finding]) {
    const MOST_NAMED: usize = 5;

    let mut bystanders: Vec<_> = view.active_subscriptions().collect();
    bystanders.retain(|one| !findings.iter().any(|finding| finding.object == *one.object && is_reported(finding)));
    for finding in findings.iter_mut().filter(|finding| is_reported(finding)) {
        let blocked = bystanders.iter().filter(|other| blocks(view, finding, other));
        let blocked: Vec<_> = blocked.map(|other| other.object.clone()).collect();
        let names: Vec<_> = blocked.iter().map(ObjectRef::name).collect();
        let list = match &names[..] {
            [] => continue,
            [only] => format!("Subscription {only}"),
            few if few.len() <= MOST_NAMED => format!("Subscriptions {}", few.join(", ")),
            many => format!("{} other Subscriptions", many.len()),
        };
        finding.message = text::printable(&format!("{}. This blocks {list}", finding.message.trim_end_matches('.')));
        detail::diagnosis_of(finding).affects = blocked;
    }
}

/// Says of each Subscription without a finding why it has none.
pub fn bystanders(view: &View, findings: &[Finding]) -> Vec<Finding> {
    let is_mentioned = |one: &Readable<Subscription>| {
        findings.iter().any(|finding| finding.object == *one.object && finding.level != Level::Internal)
    };
    let explain = |subscription: &Readable<Subscription>| {
        let mut blockers = findings.iter().filter(|finding| blocks(view, finding, subscription));
        let (reason, why) = match blockers.clone().find(|finding| is_reported(finding)).or_else(|| blockers.next()) {
            _ if subscription.object.is_terminating() => (reason::TERMINATING, "it is being deleted".to_owned()),
            Some(blocker) => {
                (reason::NOT_AT_FAULT, format!("it waits for {} of {}", present_reason(blocker), blocker.object))
            }
            None => {
                let name = subscription.desired_csv().unwrap_or_default();
                match view.readable_csv(name) {
                    Some(csv) => (reason::NOT_STUCK, format!("its CSV {name} is {}", csv.state())),
                    None => (reason::NOT_AT_FAULT, format!("its CSV {} can't be read", text::quoted(name))),
                }
            }
        };
        Finding::fine(subscription.object, reason, why)
    };
    view.subscriptions.iter().filter(|one| !is_mentioned(one)).map(explain).collect()
}

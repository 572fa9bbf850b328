//! One bad Subscription blocks the others in its namespace. The finding is on that one, and lists the others.

use outrigger_common::{Level, Readable, text};

use super::{
    Finding, Reason,
    diagnosis::{is_reported, present_reason},
    explanation::Explanation,
    obstacles,
    view::View,
};
use crate::objects::{ConditionType, Subscription};

/// Whether `finding` would account for what keeps `other` from making progress.
pub fn blocks(view: &View, finding: &Finding, other: &Readable<Subscription>) -> bool {
    let shows_shared_condition = other.conditions.shared().is_some();
    match Reason::parse(finding.reason).unwrap_or(Reason::Unreadable) {
        // OLM can stop on these before it writes any condition.
        Reason::NotOneOperatorGroup | Reason::CatalogNotReady | Reason::GeneratedByMissingPlan => true,
        Reason::InstallPlanFailed => shares_failed_plan(view, finding, other),
        Reason::UpgradeWedged => shows_shared_condition || shares_failed_plan(view, finding, other),
        Reason::CsvMissing | Reason::InstallPlanMissing => false,
        Reason::OrphanedCsv
        | Reason::AwaitingReinstall
        | Reason::StaleCondition
        | Reason::AwaitingResolution
        | Reason::Syncing => shows_shared_condition,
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
        let names: Vec<_> = blocked.map(|other| other.name().to_owned()).collect();
        let list = match &names[..] {
            [] => continue,
            [only] => format!("Subscription {only}"),
            few if few.len() <= MOST_NAMED => format!("Subscriptions {}", few.join(", ")),
            many => format!("{} other Subscriptions", many.len()),
        };
        finding.message = text::printable(&format!("{}. This blocks {list}", finding.message.trim_end_matches('.')));
        let explanation = Explanation { blocks: names, ..Explanation::from_detail(&finding.detail) };
        finding.detail = explanation.detail().iter().map(|line| text::printable(line)).collect();
    }
}

/// Says of each Subscription without a finding why it has none.
pub fn bystanders(view: &View, findings: &[Finding]) -> Vec<Finding> {
    let is_mentioned = |one: &Readable<Subscription>| {
        findings.iter().any(|finding| finding.object == *one.object && finding.level != Level::Chore)
    };
    let explain = |subscription: &Readable<Subscription>| {
        let mut blockers = findings.iter().filter(|finding| blocks(view, finding, subscription));
        let (reason, why) = match blockers.clone().find(|finding| is_reported(finding)).or_else(|| blockers.next()) {
            _ if subscription.object.is_terminating() => (Reason::Terminating, "it is being deleted".to_owned()),
            Some(blocker) => {
                (Reason::NotAtFault, format!("it waits for {} of {}", present_reason(blocker).as_str(), blocker.object))
            }
            None => {
                let name = subscription.desired_csv().unwrap_or_default();
                match view.readable_csv(name) {
                    Some(csv) => (Reason::NotStuck, format!("its CSV {name} is {}", csv.state())),
                    None => (Reason::NotAtFault, format!("its CSV {} can't be read", text::quoted(name))),
                }
            }
        };
        Finding::fine(subscription.object, reason.as_str(), why)
    };
    view.subscriptions.iter().filter(|one| !is_mentioned(one)).map(explain).collect()
}

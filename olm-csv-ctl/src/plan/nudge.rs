//! A CSV that goes does not make OLM resolve, so it can take 18 minutes to notice. A change to a Subscription does.

use std::collections::BTreeSet;

use outrigger_common::{Due, Readable};

use super::{Finding, Reason, backups, view::View};
use crate::{
    action::{Action, Step},
    objects::{CSVS, Nudges, SUBSCRIPTIONS, Subscription},
};

pub fn plan(view: &View) -> Vec<Finding> {
    let unreferenced = view.conflicts().flat_map(|conflict| &conflict.unreferenced).map(|name| &**name);
    let gone: BTreeSet<_> = unreferenced.filter(|name| view.csv_named(name).is_none()).collect();
    let owed: Vec<_> = view.subscriptions.iter().filter_map(|one| after_our_delete(view, one, &gone)).collect();
    if owed.is_empty() { stale_condition(view, &gone).into_iter().collect() } else { owed }
}

/// The backup is the record that this nudge is owed, so a crash after the delete does not lose it.
fn after_our_delete(view: &View, subscription: &Readable<Subscription>, gone: &BTreeSet<&str>) -> Option<Finding> {
    let backup = view.backups.iter().find(|backup| backup.package == subscription.package)?;
    let is_owed = subscription.link.installed.is_none()
        && view.csv_named(&backup.csv).is_none()
        && subscription.nudges.deleted_uid.as_ref() != Some(&backup.uid)
        && view.context.now < backups::counts_until(backup);
    is_owed.then(|| {
        let gone = gone | &BTreeSet::from([&*backup.csv]);
        let action =
            nudge(view, subscription, Nudges { gone: Some(joined(&gone)), deleted_uid: Some(backup.uid.clone()) });
        let message = format!("CSV {} is deleted, and OLM should install it again now", backup.csv);
        Finding::notice(subscription.object, Reason::AwaitingReinstall.as_str(), message)
            .about(&backup.uid)
            .action("nudge", action)
    })
}

fn stale_condition(view: &View, gone: &BTreeSet<&str>) -> Option<Finding> {
    let first = *gone.first()?;
    let shows_it =
        |one: &&Readable<Subscription>| one.conflict.as_ref().is_some_and(|said| said.unreferenced.contains(first));
    let witness = view.subscriptions.iter().find(shows_it)?;
    let subscription = view.parties_to(witness.conflict.as_ref()?).first().copied().unwrap_or(witness);
    let names = joined(gone);
    let finding = if gone.iter().all(|csv| view.subscriptions.iter().any(|one| one.was_nudged_for(csv))) {
        let message =
            format!("CSV {names} is gone and OLM was nudged; if the condition stays, see to catalog-operator");
        Finding::notice(subscription.object, Reason::AwaitingResolution.as_str(), message)
    } else {
        let message = format!("the condition names CSV {names}, which no longer exists");
        let action = nudge(view, subscription, Nudges { gone: Some(names), ..subscription.nudges.clone() });
        Finding::notice(subscription.object, Reason::StaleCondition.as_str(), message).action("nudge", action)
    };
    Some(finding.due(Due::After(view.flags.grace)))
}

fn nudge(view: &View, subscription: &Readable<Subscription>, after: Nudges) -> Action {
    let step = Step::Nudge { subscription: subscription.object.clone(), before: subscription.nudges.clone(), after };
    Action { step, evidence: vec![view.source(SUBSCRIPTIONS), view.source(CSVS)] }
}

fn joined(names: &BTreeSet<&str>) -> Box<str> {
    names.iter().copied().collect::<Vec<_>>().join(",").into()
}

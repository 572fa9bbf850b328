//! A CSV that goes does not make OLM resolve, so it can take 18 minutes to notice. A change to a Subscription does.

use std::collections::BTreeSet;

use outrigger_common::{Due, Readable};

use super::{Finding, Reason, view::View};
use crate::{
    action::{Action, Step},
    objects::{Annotations, CSVS, SUBSCRIPTIONS, Subscription},
};

/// The CSVs that a condition calls unreferenced although they no longer exist.
pub fn gone<'a>(view: &'a View) -> BTreeSet<&'a str> {
    let unreferenced = view.conflicts().flat_map(|conflict| &conflict.unreferenced).map(|name| &**name);
    unreferenced.filter(|name| view.csv_named(name).is_none()).collect()
}

pub fn stale_condition(view: &View) -> Option<Finding> {
    let gone = &gone(view);
    let first = *gone.first()?;
    let shows_it =
        |one: &&Readable<Subscription>| one.conflict.as_ref().is_some_and(|said| said.unreferenced.contains(first));
    let witness = view.subscriptions.iter().find(shows_it)?;
    let subscription = view.parties_to(witness.conflict.as_ref()?).first().copied().unwrap_or(witness);
    let names = joined(gone);
    let finding = if gone.iter().all(|csv| view.subscriptions.iter().any(|one| one.awaits_answer_about(csv))) {
        let message =
            format!("CSV {names} is gone and OLM was nudged; if the condition stays, check OLM's catalog-operator");
        Finding::notice(subscription.object, Reason::AwaitingResolution.as_str(), message)
    } else {
        let message = format!("the condition names CSV {names}, which no longer exists");
        let action = action(view, subscription, gone, subscription.annotations.clone());
        Finding::notice(subscription.object, Reason::StaleCondition.as_str(), message).action("nudge", action)
    };
    Some(finding.due(Due::After(view.flags.grace)))
}

/// Adds the nudge to `annotations`.
pub fn action(
    view: &View,
    subscription: &Readable<Subscription>,
    gone: &BTreeSet<&str>,
    annotations: Annotations,
) -> Action {
    let after =
        Annotations { nudged_for: Some(joined(gone)), nudged_status: Some(subscription.status_id()), ..annotations };
    let step =
        Step::Nudge { subscription: subscription.object.clone(), before: subscription.annotations.clone(), after };
    Action { step, evidence: vec![view.source(SUBSCRIPTIONS), view.source(CSVS)] }
}

fn joined(names: &BTreeSet<&str>) -> Box<str> {
    names.iter().copied().collect::<Vec<_>>().join(",").into()
}

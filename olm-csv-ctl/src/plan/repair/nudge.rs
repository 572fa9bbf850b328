//! OLM can take 18 minutes to notice that a CSV or a Subscription is gone. A nudge is an annotation that we write on a
//! Subscription, because any change makes OLM resolve again at once.

use std::collections::BTreeSet;

use jiff::Timestamp;
use outrigger_common::{Due, Fix, Level, Mode, Readable, Severity, duration};

use crate::{
    action::{Action, Step},
    objects::{Annotations, CSVS, Conflict, Phase, SUBSCRIPTIONS, Subscription},
    plan::{Finding, changes::Change, commands, detail, reason, view::View},
};

const SUBSCRIPTION_PREFIX: &str = "subscription/";

/// The objects that the conditions name although they no longer exist, in the format of the annotation `nudged-for`.
pub fn gone(view: &View) -> BTreeSet<String> {
    view.conflicts().flat_map(|conflict| gone_from(view, conflict)).collect()
}

fn gone_from(view: &View, conflict: &Conflict) -> Vec<String> {
    let csvs = conflict.unreferenced.iter().filter(|name| view.csv_named(name).is_none()).map(ToString::to_string);
    let subscriptions =
        conflict.subscriptions.iter().filter(|name| view.state.subscriptions.get(&view.name(name)).is_none());
    csvs.chain(subscriptions.map(|name| format!("{SUBSCRIPTION_PREFIX}{name}"))).collect()
}

pub fn stale_condition(view: &View) -> Option<Finding> {
    let shows_it =
        |one: &&Readable<Subscription>| one.conflict.as_ref().is_some_and(|said| !gone_from(view, said).is_empty());
    let witness = view.subscriptions.iter().find(shows_it)?;
    let subscription = view.parties_to(witness.conflict.as_ref()?).first().copied().unwrap_or(witness);
    let gone = &gone(view);
    let spelt_out = |name: &String| match name.strip_prefix(SUBSCRIPTION_PREFIX) {
        Some(name) => format!("Subscription {name}"),
        None => format!("CSV {name}"),
    };
    let names = gone.iter().map(spelt_out).collect::<Vec<_>>().join(" and ");
    let finding = if gone.iter().all(|name| view.subscriptions.iter().any(|one| one.awaits_answer_about(name))) {
        let message = format!(
            "the condition still names {names} after OLM was asked to resolve again; if it persists, check OLM's catalog-operator"
        );
        let fix = reason::AWAITING_RESOLUTION.fix().steps(commands::find_olm());
        detail::explained(Finding::notice(subscription.object, reason::AWAITING_RESOLUTION, message), None, fix)
    } else {
        let message = format!("the condition names {names}, which no longer exists");
        let action = action(view, subscription, gone, subscription.annotations.clone());
        let finding = Finding::notice(subscription.object, reason::STALE_CONDITION, message);
        let mut finding = detail::explained(finding, None, by_hand(view, subscription));
        if let Some(end) = grace_ends(view, subscription) {
            (finding.level, finding.severity) = (Level::Fine, Severity::Info);
            detail::diagnosis_of(&mut finding).evidence.push(format!("Grace period ends: {end:.0}"));
        }
        finding.action("nudge", action).past_tense("annotated")
    };
    Some(finding.due(Due::After(view.flags.grace)))
}

/// Each step of an upgrade leaves a stale condition when the new CSV succeeds. `check` can't wait for the grace period,
/// so it uses the timestamps.
fn grace_ends(view: &View, subscription: &Subscription) -> Option<Timestamp> {
    let csv = view.csv_of(subscription).filter(|csv| csv.phase == Phase::Succeeded);
    let since = csv.map_or(subscription.updated(), |csv| csv.phase_since.max(subscription.updated()));
    let end = duration::later(since, view.flags.grace);
    (view.context.mode() == Mode::Check && end > view.context.now).then_some(end)
}

pub fn by_hand(view: &View, subscription: &Readable<Subscription>) -> Fix {
    view.offer(reason::STALE_CONDITION.fix(), &Change::Nudge(subscription.object))
}

/// Adds the nudge to `annotations`.
pub fn action(
    view: &View,
    subscription: &Readable<Subscription>,
    gone: &BTreeSet<String>,
    annotations: Annotations,
) -> Action {
    let after =
        Annotations { nudged_for: Some(joined(gone)), nudged_status: Some(subscription.status_id()), ..annotations };
    let step =
        Step::Nudge { subscription: subscription.object.clone(), before: subscription.annotations.clone(), after };
    Action { step, evidence: vec![view.source(SUBSCRIPTIONS), view.source(CSVS)] }
}

fn joined(names: &BTreeSet<String>) -> Box<str> {
    names.iter().map(String::as_str).collect::<Vec<_>>().join(",").into()
}

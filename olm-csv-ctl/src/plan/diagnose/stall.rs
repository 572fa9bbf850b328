//! Reports a stuck Subscription that no other rule explains, with OLM's own message.

use jiff::Timestamp;
use outrigger_common::{Command, Diagnosis, IfAbsent, Level, NotSynced, Readable, Severity, text::quoted};

use super::{blame, upgrade};
use crate::{
    objects::{ConditionType, INSTALL_PLANS, OPERATOR_GROUPS, PlanPhase, Subscription, Words},
    plan::{
        Finding,
        changes::Change,
        commands,
        fault::{Fault, is_early, is_reported},
        reason,
        view::View,
    },
};

/// `findings` is everything else that is known about the namespace.
pub fn add(view: &View, findings: &mut Vec<Finding>) {
    findings.extend(unexplained_condition(view, findings));
    let is_explained = |subscription: &Readable<Subscription>| {
        let mut others = findings.iter().filter(|finding| finding.level == Level::Fine || !is_early(finding));
        others.any(|finding| {
            (finding.object == *subscription.object && finding.level != Level::Internal)
                || (is_reported(finding) && blame::blocks(view, finding, subscription))
        })
    };
    let unexplained = view.active_subscriptions().filter(|one| lacks_its_csv(view, one) && !is_explained(one));
    let stalls: Vec<_> = unexplained.filter_map(|subscription| stalled(view, subscription)).collect();
    findings.extend(stalls);
}

/// A CSV that is linked, or is part of an upgrade, or does not parse, has a finding of its own.
fn lacks_its_csv(view: &View, subscription: &Readable<Subscription>) -> bool {
    let Some(name) = subscription.desired_csv().filter(|name| view.csv_named(name).is_some()) else { return true };
    view.readable_csv(name).is_some_and(|csv| {
        !subscription.references(name)
            && !upgrade::involves(view, csv)
            && !view.state.is_succeeded(subscription.object, Some(name))
    })
}

/// While OLM can't resolve or unpack, nobody knows the desired version, so a Succeeded CSV proves nothing.
fn unexplained_condition(view: &View, findings: &[Finding]) -> Option<Finding> {
    let showing: Vec<_> = view.active_subscriptions().filter(|one| one.conditions.shared().is_some()).collect();
    if findings.iter().any(|finding| showing.iter().any(|one| blame::blocks(view, finding, one))) {
        return None;
    }
    let is_party = |one: &&Readable<Subscription>| view.conflicts().any(|said| said.subscriptions.contains(one.name()));
    let at_fault =
        view.most_affected(showing.iter().copied().filter(is_party)).or(view.most_affected(showing.iter().copied()))?;
    let (type_, words) = at_fault.conditions.shared()?;
    let updated = showing.iter().map(|one| one.updated()).max()?;
    let describe = Command::on("describe", at_fault.object);
    if *type_ != ConditionType::ResolutionFailed {
        let since = words.since.unwrap_or(updated);
        let problem = format!("OLM has been unpacking a bundle since {since}{}", words.in_parentheses());
        let home = at_fault.catalog.namespace.as_deref().unwrap_or_default();
        let fix = reason::UNPACK_STALLED.fix().inspect(commands::unfinished_unpack_jobs("describe", home));
        let fault = Fault::new(reason::UNPACK_STALLED, problem, fix);
        return Some(fault.report(view, at_fault.object, "", view.after_stall(since)).since(since));
    }
    let due = match &at_fault.conflict {
        Some(conflict) if conflict.unreferenced.is_empty() => view.after_grace(at_fault.first_seen()),
        // OLM clears such a condition by itself after an upgrade or a relink.
        Some(_) => view.after_stall(updated),
        None => view.after_grace(updated),
    };
    let problem =
        format!("OLM has been unable to resolve the namespace since {updated} or earlier{}", words.in_parentheses());
    let fix = view.offer(reason::RESOLUTION_FAILED.fix().inspect(describe), &Change::Nudge(at_fault.object));
    // OLM renews that time while it keeps failing, so a recent one leaves the age unknown.
    let severity = if view.after_grace(updated) > view.context.now { Severity::Warning } else { Severity::Error };
    Some(
        Fault::new(reason::RESOLUTION_FAILED, problem, fix)
            .report(view, at_fault.object, "", due)
            .since(updated)
            .severity(severity),
    )
}

/// `None` until the watches that could show a cause have synced.
fn stalled(view: &View, subscription: &Readable<Subscription>) -> Option<Finding> {
    let mut not_checked = Vec::new();
    let in_doubt =
        view.state.is_in_doubt(subscription).then(|| [OPERATOR_GROUPS, INSTALL_PLANS].map(|kind| view.source(kind)));
    for source in in_doubt.into_iter().flatten().chain(view.catalog_sources()) {
        match view.context.require(&source, IfAbsent::Empty) {
            Ok(()) => {}
            Err(NotSynced::Syncing) => return None,
            Err(NotSynced::Failing(error)) => not_checked.push((source, error)),
        }
    }
    let desired = subscription.desired_csv();
    let since = waiting_since(view, subscription);
    let wanted = desired.map_or("a CSV".to_owned(), |name| format!("CSV {} to be Succeeded", quoted(name)));
    let cause = cause(view, subscription);
    // The condition goes on asking for an approval until OLM runs the plan.
    let is_outdated = subscription.shows_pending_approval() && cause.is_some();
    let conditions =
        subscription.conditions.iter().filter(|_| !is_outdated).map(|(type_, words)| condition(*type_, words));
    let visible = cause.iter().map(|it| format!("{} {} {}", it.object.resource().kind, it.object.name(), it.state));
    let seen = conditions.take(1).chain(visible).next().unwrap_or_else(|| "no cause is visible".to_owned());
    let unread: Vec<_> = not_checked.iter().map(|(source, _)| source.to_string()).collect();
    let unread =
        if unread.is_empty() { String::new() } else { format!("; {} could not be read", unread.join(" and ")) };
    let fix = reason::STALLED.fix().steps(commands::find_olm());
    let problem = format!("it has waited for {wanted} since {since}, and {seen}{unread}");
    let not_checked = not_checked.iter().map(|(source, error)| format!("{source}: {error}")).collect();
    let fault = Fault { reason: reason::STALLED, problem, cause, not_checked, fix };
    Some(fault.report(view, subscription.object, desired.unwrap_or_default(), view.after_stall(since)).since(since))
}

fn condition(type_: ConditionType, words: &Words) -> String {
    format!("OLM reports {type_:?}{}", words.in_parentheses())
}

fn cause(view: &View, subscription: &Subscription) -> Option<Diagnosis> {
    let csv = subscription.desired_csv().and_then(|name| view.readable_csv(name));
    let plan = view.install_plan_of(subscription).map(|plan| {
        let state = match plan.phase {
            PlanPhase::RequiresApproval if plan.is_approved => "is approved, but OLM has not started it".to_owned(),
            phase => format!("is {phase:?}{}", plan.words.in_parentheses()),
        };
        Diagnosis::waiting(plan.object, state)
    });
    csv.map(View::cause_in).or(plan)
}

/// The time for an approval does not count, so the wait starts over when an InstallPlan does.
fn waiting_since(view: &View, subscription: &Subscription) -> Timestamp {
    let pending = subscription.conditions.get(ConditionType::InstallPlanPending).and_then(|words| words.since);
    let started = view.install_plan_of(subscription).and_then(|plan| plan.started);
    let is_first_install = subscription.link.installed.is_none();
    pending.max(started).unwrap_or(if is_first_install { subscription.first_seen() } else { subscription.updated() })
}

//! OLM installs nothing in a namespace that has no OperatorGroup, or several.

use outrigger_common::{Command, Diagnosis, Fix, IfAbsent, Name, NotSynced, ObjectRef, Readable, Stored, kinds};

use crate::{
    objects::{ConditionType, OPERATOR_GROUPS, Subscription, Words},
    plan::{Finding, changes::Change, fault::Fault, reason, view::View},
};

const KEEP_THE_CSV: &str = "Do not delete the CSV. Its operator may still run, and OLM could not reinstall it.";

pub fn plan(view: &View) -> Option<Finding> {
    let complaining = view.active_subscriptions().find_map(|one| Some((one, complaint(view, one)?)));
    let at_fault = complaining
        .map(|(one, _)| one)
        .or_else(|| view.active_subscriptions().find(|one| waits_silently(view, one)))?;
    let words = complaining.map(|(_, words)| words);
    let groups: Vec<_> = view.state.operator_groups.in_namespace(view.namespace).filter_map(Stored::readable).collect();
    let list = Command::kubectl(&["get", "operatorgroups", "-o", "yaml", "-n", view.namespace]);
    let mut not_checked = Vec::new();
    let (state, fix) = match (view.context.require(&view.source(OPERATOR_GROUPS), IfAbsent::Empty), &groups[..]) {
        (Ok(()), [_]) | (Err(NotSynced::Syncing), _) => return None,
        (Err(NotSynced::Failing(error)), _) => {
            words?;
            not_checked.push(format!("{}: {error}", view.source(OPERATOR_GROUPS)));
            ("does not have exactly one OperatorGroup".to_owned(), reason::NOT_ONE_OPERATOR_GROUP.fix().inspect(list))
        }
        (Ok(()), []) => {
            let fix = Fix::new("Create one that targets the namespaces which the operator should watch.");
            let is_guess = view.csvs.iter().all(|csv| csv.targets.is_none());
            let caution = "No CSV records its targets, so check that those in the command are the ones that you want.";
            let fix = match view.try_offer(fix.clone(), &Change::CreateGroup) {
                Ok(fix) if is_guess => fix.caution(caution),
                _ => view.offer(fix, &Change::CreateGroup),
            };
            ("has no OperatorGroup".to_owned(), fix)
        }
        (Ok(()), _) => {
            let fix =
                Fix::new("Delete all but the one that the operators here have had, or else the oldest.").inspect(list);
            let fix = view.offer(fix, &Change::DeleteSurplusGroups);
            (format!("has OperatorGroups {}", view.operator_group_names()), fix)
        }
    };
    let problem = format!(
        "the namespace {state}, so OLM installs nothing there{}",
        words.map(Words::in_parentheses).unwrap_or_default()
    );
    let fix = if view.has_any_csv(at_fault) { fix.caution(KEEP_THE_CSV) } else { fix };
    let namespace = Diagnosis::waiting(&ObjectRef::named(kinds::NAMESPACES, Name::cluster(view.namespace)), state);
    let cause = match view.csv_of(at_fault) {
        Some(csv) => View::cause_in(csv).because([namespace]),
        None => namespace,
    };
    let fault = Fault { reason: reason::NOT_ONE_OPERATOR_GROUP, problem, cause: Some(cause), not_checked, fix };
    let since = words.and_then(|words| words.since);
    Some(fault.report(view, at_fault.object, "", view.after_grace(since.unwrap_or(at_fault.first_seen()))).since(since))
}

/// What OLM says about the number of OperatorGroups, on the CSV or on the Subscription.
fn complaint<'a>(view: &'a View, subscription: &'a Readable<Subscription>) -> Option<&'a Words> {
    let on_csv =
        view.csv_of(subscription).filter(|csv| csv.blames_operator_groups()).and_then(|csv| csv.trouble.as_ref());
    let on_subscription = subscription.conditions.get(ConditionType::ResolutionFailed);
    on_csv
        .map(|trouble| &trouble.words)
        .or(on_subscription.filter(|words| words.message.contains("expected 1 OperatorGroup")))
}

/// A new Subscription in such a namespace shows no failure at all.
fn waits_silently(view: &View, subscription: &Subscription) -> bool {
    !view.has_any_csv(subscription)
        && subscription.conditions.shared().is_none()
        && !subscription.conditions.has(ConditionType::InstallPlanFailed)
}

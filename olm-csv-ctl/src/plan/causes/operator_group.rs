//! OLM installs nothing in a namespace that has no OperatorGroup, or several.

use outrigger_common::{IfAbsent, Name, NotSynced, Readable, Stored};

use crate::{
    objects::{ConditionType, OPERATOR_GROUPS, Subscription, Words},
    plan::{
        Finding, Reason,
        diagnosis::Diagnosis,
        explanation::{Cause, Fix},
        kubectl::{self, OPERATOR_GROUP},
        view::View,
    },
};

const KEEP_THE_CSV: &str = "Do not delete the CSV. Its operator may still run, and OLM could not reinstall it.";

pub fn plan(view: &View) -> Option<Finding> {
    let complaining = view.active_subscriptions().find_map(|one| Some((one, complaint(view, one)?)));
    let at_fault = complaining
        .map(|(one, _)| one)
        .or_else(|| view.active_subscriptions().find(|one| waits_silently(view, one)))?;
    let words = complaining.map(|(_, words)| words);
    let mut groups: Vec<_> =
        view.state.operator_groups.in_namespace(view.namespace).filter_map(Stored::readable).collect();
    groups.sort_by_key(|group| group.created());
    let list = kubectl::in_namespace("get operatorgroups -o yaml", view.namespace);
    let mut not_checked = Vec::new();
    let (state, fix) = match (view.context.require(&view.source(OPERATOR_GROUPS), IfAbsent::Empty), &groups[..]) {
        (Ok(()), [_]) | (Err(NotSynced::Syncing), _) => return None,
        (Err(NotSynced::Failing(error)), _) => {
            words?;
            not_checked.push(format!("{}: {error}", view.source(OPERATOR_GROUPS)));
            (
                "does not have exactly one OperatorGroup".to_owned(),
                Fix::new("Make sure that the namespace has exactly one OperatorGroup.").inspect(list),
            )
        }
        (Ok(()), []) => {
            let fix = Fix::new("Create one that targets the namespaces which the operator should watch.")
                .run([kubectl::create_operator_group(view.namespace)])
                .caution("The one in the command targets only this namespace, so leave out its spec if the operator must watch all.");
            ("has no OperatorGroup".to_owned(), fix)
        }
        (Ok(()), [oldest, newer @ ..]) => {
            let fix =
                Fix::new(format!("Compare their targets, and delete all but one. The oldest is {}.", oldest.name()))
                    .inspect(list)
                    .run(newer.iter().map(|group| kubectl::on("delete", OPERATOR_GROUP, group.object.key())));
            (format!("has OperatorGroups {}", view.operator_group_names()), fix)
        }
    };
    let problem = format!(
        "the namespace {state}, so OLM installs nothing there{}",
        words.map(Words::in_parentheses).unwrap_or_default()
    );
    let fix = if view.has_any_csv(at_fault) { fix.caution(KEEP_THE_CSV) } else { fix };
    let mut diagnosis = Diagnosis::new(Reason::NotOneOperatorGroup, problem, fix);
    diagnosis.explanation.causes.extend(view.csv_of(at_fault).map(View::cause_in));
    diagnosis.explanation.not_checked = not_checked;
    let diagnosis = diagnosis.because(Cause::new("Namespace", &Name::cluster(view.namespace), state));
    let since = words.and_then(|words| words.since).unwrap_or(at_fault.first_seen());
    Some(diagnosis.report(view, at_fault.object, "", view.after_grace(since)))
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

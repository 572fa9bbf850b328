//! OLM often records the cause on another object than the one that looks broken.

use outrigger_common::{Command, Fix, Readable, Stored, text};

use crate::{
    objects::{PlanPhase, Subscription},
    plan::{Finding, detail, fault::is_reported, reason, view::View},
};

/// Adds to the findings of each Subscription what its InstallPlan and its OperatorGroup say, unless they have it already.
pub fn add(view: &View, findings: &mut [Finding]) {
    for finding in findings.iter_mut().filter(|finding| is_reported(finding) && finding.action.is_none()) {
        if let Some(subscription) = view.subscriptions.iter().find(|one| *one.object == finding.object) {
            add_to(view, subscription, finding);
        }
    }
}

fn add_to(view: &View, subscription: &Readable<Subscription>, finding: &mut Finding) {
    // A plan keeps the message of an attempt that failed after a later one has completed it.
    let plan = view.install_plan_of(subscription).filter(|plan| plan.phase != PlanPhase::Complete);
    let groups = view.state.operator_groups.in_namespace(view.namespace).filter_map(Stored::readable);
    let of_groups = groups.flat_map(|group| group.value.complaints().map(move |words| (group.object, words)));
    let of_groups = of_groups.filter(|_| finding.reason != reason::NOT_ONE_OPERATOR_GROUP);
    let said: Vec<_> = plan.map(|plan| (plan.object, plan.words.clone())).into_iter().chain(of_groups).collect();
    for (object, words) in said.into_iter().filter(|(_, words)| !words.message.is_empty()) {
        let who = format!("{} {}", object.resource().kind, object.name());
        if !finding.message.contains(&text::printable(&words.message)) {
            finding.message = text::printable(&format!("{}; {who} reports {words}", finding.message));
        }
        // A plan that retries creates the CSV first, and has yet to create what the CSV lacks.
        let is_retrying = view.running_plan_of(subscription).is_some_and(|plan| plan.object == object);
        let lacks = matches!(finding.reason, reason::REQUIREMENTS_NOT_MET | reason::DELETE_NOT_ALLOWED);
        if finding.reason == reason::STALLED || (is_retrying && lacks) {
            let fix = Fix::new(format!("Resolve what {who} reports.")).inspect(Command::on("describe", object));
            finding.advice.clone_from(&fix.advice);
            detail::diagnosis_of(finding).root_cause_mut().fix = Some(fix);
        }
    }
}

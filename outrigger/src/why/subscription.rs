//! Why an OLM Subscription is stuck, from olm-csv-ctl's own plan for its namespace.

use olm_csv_ctl::{Cause, Flags, OlmCsv, Reason};
use outrigger_common::{Due, Fatal, Finding, Namespaces, ObjectRef, Resource, check, text::printable};

use crate::{
    checks::olm,
    fix::Fix,
    reader::Reader,
    tree::{Blocker, Explanation},
};

pub async fn explain(reader: &Reader, subscription: &ObjectRef) -> Result<Explanation, Fatal> {
    let namespaces = Namespaces { only: subscription.namespace().into_iter().map(Into::into).collect() };
    let controller = OlmCsv::new(Flags { namespaces, ..Flags::default() });
    let report = check(&controller, &reader.origin.connection, reader.now).await;
    if let Some(watch) = report.required_failure() {
        return Err(watch.to_string().into());
    }
    let failed = report.failed_watches.iter().filter(|watch| !olm::only_serves_a_repair(watch));
    let not_checked: Vec<_> = failed.map(|watch| printable(&format!("{}: {}", watch.source, watch.error))).collect();

    let is_own = |finding: &Finding<()>| {
        finding.object.resource().kind == subscription.resource().kind && finding.object.key() == subscription.key()
    };
    let blocks_it = |finding: &Finding<()>| {
        olm_csv_ctl::Explanation::from_detail(&finding.detail).blocks.iter().any(|name| name == subscription.name())
    };
    let shown = report.findings.iter().chain(report.left_alone.iter().filter(|finding| olm::is_worth_showing(finding)));
    let relevant: Vec<_> = shown.filter(|finding| is_own(finding) || blocks_it(finding)).collect();
    let branches = relevant.iter().map(|finding| branch(reader, finding));
    let root = match (&relevant[..], relevant.iter().find(|finding| is_own(finding))) {
        ([only], Some(_)) => branch(reader, only),
        (_, Some(own)) => Blocker::new(subscription, own.reason, "has more than one fault").blocked_by(branches),
        ([_, ..], None) => {
            let message = "is blocked by a fault elsewhere in its namespace";
            Blocker::new(subscription, Reason::NotAtFault.as_str(), message).blocked_by(branches)
        }
        ([], None) => {
            let own: Vec<_> = report.left_alone.iter().filter(|finding| is_own(finding)).collect();
            let cause = own.first().map_or(Reason::NotStuck.as_str(), |finding| finding.reason);
            let is_in_progress = own.iter().any(|finding| matches!(finding.due, Due::Expiry(_)));
            let (message, advice) = if !not_checked.is_empty() {
                ("is not known to be stuck", "Inspect the objects that could not be read.")
            } else if is_in_progress || cause == Reason::NotAtFault.as_str() {
                ("is not stuck so far", "Wait, and then check again.")
            } else {
                ("is not stuck", "There is nothing to do.")
            };
            let evidence = own.iter().map(|finding| &finding.message);
            Blocker::new(subscription, cause, message).evidence(evidence).fix(Fix::advice(advice))
        }
    };
    Ok(Explanation { root, not_checked })
}

/// The object at fault, above the chain of its causes. The last of them has the fix.
fn branch(reader: &Reader, finding: &Finding<()>) -> Blocker {
    let explanation = olm_csv_ctl::Explanation::from_detail(&finding.detail);
    let mut fix =
        Some(olm::fix(&explanation.fix, &reader.commands(&finding.object))).filter(|fix| !fix.advice.is_empty());
    let mut with_fix = |blocker: Blocker| fix.take().into_iter().fold(blocker, Blocker::fix);
    let chain = explanation.causes.iter().rev().fold(None, |below, cause| {
        Some(with_fix(Blocker::new(&object_of(cause), finding.reason, &cause.state)).blocked_by(below))
    });
    let problem = olm::problem(&finding.message, &explanation.fix);
    // OLM's messages are long, so each is shown once.
    let is_repeated = explanation
        .causes
        .iter()
        .any(|cause| problem.ends_with(&cause.state) || (cause.state.ends_with(')') && problem.contains(&cause.state)));
    let evidence = match &explanation.blocks[..] {
        _ if !is_repeated => Some(problem),
        [] => None,
        blocked => Some(format!("It blocks {}.", blocked.join(", "))),
    };
    let message = if olm::is_worth_showing(finding) { "is waiting" } else { "is stuck" };
    with_fix(Blocker::new(&finding.object, finding.reason, message)).evidence(evidence).blocked_by(chain)
}

fn object_of(cause: &Cause) -> ObjectRef {
    let resource = match cause.kind.as_str() {
        "Namespace" => Resource::NAMESPACES,
        kind => Resource::discovered("operators.coreos.com", "v1alpha1", kind, &format!("{}s", kind.to_lowercase())),
    };
    ObjectRef::unborn(resource, cause.object.clone())
}

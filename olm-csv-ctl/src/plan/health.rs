//! A relink unblocks the namespace, but does not fix a CSV that is Failed or Pending. This says why it is so.

use outrigger_common::{Due, IfAbsent, NotSynced, Readable, duration};

use super::{Finding, Reason, upgrade, view::View};
use crate::{
    flags::Remedy,
    objects::{Csv, OPERATOR_GROUPS},
};

pub fn plan(view: &View, csv: &Readable<Csv>) -> Option<Finding> {
    let (trouble, subscription) = (csv.trouble.as_ref()?, view.holder_of(csv.name())?);
    let has_own_finding = subscription.annotations.awaited.is_some() || upgrade::involves(view, csv);
    // The Event is sent once, so it waits for the names of the OperatorGroups.
    let is_syncing = csv.has_too_many_operator_groups()
        && view.context.require(&view.source(OPERATOR_GROUPS), IfAbsent::Empty) == Err(NotSynced::Syncing);
    if has_own_finding || is_syncing || csv.object.is_terminating() || subscription.object.is_terminating() {
        return None;
    }
    let (name, namespace) = (csv.name(), view.namespace);
    let advice = if trouble.needs_reinstall {
        format!(
            "a reinstall would create what is missing: delete the Subscription, run \
             `kubectl delete csv {name} -n {namespace} --cascade=orphan`, and create the Subscription again"
        )
    } else {
        format!("fix that, and OLM tries again; for details, run `kubectl describe csv {name} -n {namespace}`")
    };
    let could_not_delete = trouble.needs_reinstall && !view.flags.allows(Remedy::Delete);
    let reason = if could_not_delete { Reason::DeleteNotAllowed } else { Reason::CsvUnhealthy };
    let was_relinked = view.state.memory(csv.object).is_some_and(|memory| memory.relinks.is_some());
    let due = match trouble.since {
        // Its grace period passed before the relink.
        _ if was_relinked => Due::Now,
        Some(since) => Due::At(duration::later(since, view.flags.grace)),
        None => Due::After(view.flags.grace),
    };
    let message = format!("CSV {name} is {}; {advice}", view.phase_of(csv));
    Some(Finding::warning(subscription.object, reason.as_str(), message).about(csv.object.uid()).due(due))
}

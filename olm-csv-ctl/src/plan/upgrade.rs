//! During any upgrade OLM calls the old CSV unreferenced, while it is the only operator that runs.
//! So no CSV of an upgrade is ever touched, and one that is wedged is only reported.

use outrigger_common::{Due, Readable};

use super::{Finding, Reason, view::View};
use crate::objects::Csv;

pub fn involves(view: &View, csv: &Readable<Csv>) -> bool {
    view.csvs.iter().any(|other| succeeds(view, csv, other) || succeeds(view, other, csv))
}

/// One finding for the newest CSV of each upgrade.
pub fn plan(view: &View) -> Vec<Finding> {
    let upgrade = |new: &Readable<Csv>| {
        let old = view.csvs.iter().find(|old| succeeds(view, new, old))?;
        let is_newest = !view.csvs.iter().any(|newer| succeeds(view, newer, new));
        is_newest.then(|| judge(view, old, new))?
    };
    view.csvs.iter().filter_map(upgrade).collect()
}

fn succeeds(view: &View, new: &Readable<Csv>, old: &Readable<Csv>) -> bool {
    let same_package = || view.package_of(new).is_some() && view.package_of(new) == view.package_of(old);
    let takes_over = || old.phase.is_outgoing() && !new.phase.is_outgoing() && same_package();
    new.object != old.object && (new.replaces.as_deref() == Some(old.name()) || takes_over())
}

fn judge(view: &View, old: &Readable<Csv>, new: &Readable<Csv>) -> Option<Finding> {
    let subscriber = || view.subscribers_of(view.package_of(new)?).first().copied();
    let subscription = view.holder_of(new.name()).or_else(|| view.holder_of(old.name())).or_else(subscriber);
    let at_fault = subscription.map(|one| one.object).or_else(|| view.last_conflict(old.object).map(|_| new.object))?;
    let (from, to, phase) = (old.name(), new.name(), new.phase);
    Some(if let Some(end) = view.patient_until(new) {
        Finding::fine(at_fault, Reason::Upgrading.as_str(), format!("{to} is replacing {from}")).due(Due::Expiry(end))
    } else {
        let message = format!(
            "the upgrade from {from} does not finish, and {to} is {phase:?}; resolve what its status.message says, \
             and do not delete {from}, which may be the only operator that runs"
        );
        view.blocked(at_fault, Reason::UpgradeWedged, message).about(new.object.uid())
    })
}

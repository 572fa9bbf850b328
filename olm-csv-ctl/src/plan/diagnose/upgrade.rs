//! During any upgrade OLM calls the old CSV unreferenced, while it is the only operator that runs.
//! So no CSV of an upgrade is ever changed, and an upgrade that is stuck is only reported.

use outrigger_common::{Diagnosis, Fix, Readable, Step};

use super::{csv, install_plan};
use crate::{
    objects::{Csv, Phase},
    plan::{Finding, changes::Change, commands, fault::Fault, reason, view::View},
};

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
    let (from, to) = (old.name(), new.name());
    // OLM checks the new CSV only once the old one is Replacing, which a broken one never becomes.
    let waits_for_old = old.phase.is_broken() && new.reason() == "RequirementsUnknown";
    // After a failed InstallPlan, the new CSV's own message misleads.
    let mut fault = match subscription.and_then(|one| install_plan::diagnose(view, one, Some(old))) {
        Some(fault) => {
            let new = Diagnosis::waiting(new.object, format!("is {:?}", new.phase));
            Fault { cause: Some(new.because(fault.cause)), ..fault }
        }
        None if new.phase == Phase::Succeeded => {
            let fix = reason::UPGRADE_WEDGED.fix().steps(commands::find_olm());
            Fault::of(reason::UPGRADE_WEDGED, View::cause_in(old), fix)
        }
        // Any other cause would stop the new CSV too.
        None if waits_for_old && !old.needs_reinstall() => csv::diagnose(view, old, None),
        None if waits_for_old => blocked_by_predecessor(view, old, new),
        None => csv::diagnose(view, new, None),
    };
    let due = if fault.reason == reason::INSTALL_PLAN_FAILED { view.context.now } else { view.deadline_of(new) };
    // Another cause is another finding, with an Event of its own.
    let subject = format!("{} {:?}", new.object.uid(), fault.reason);
    let fix = &mut fault.fix;
    let deletes = |csv: &Readable<Csv>| fix.commands().any(|it| *it == commands::delete_keeping_dependents(csv.object));
    let (deletes_old, deletes_new) = (deletes(old), deletes(new));
    if !deletes_old && !deletes_new && fault.reason != reason::INSTALL_PLAN_MISSING {
        fix.advice.push_str(" Do not delete either CSV.");
    }
    if new.phase.is_broken() && !deletes_old {
        fix.steps.push(Step::Caution(format!("Do not delete CSV {from}, which may be the only operator that runs.")));
    }
    let since = new.trouble.as_ref().map_or(new.created, |trouble| trouble.since);
    fault.reason = reason::UPGRADE_WEDGED;
    fault.problem = format!("the upgrade from {from} to {to} has been unfinished since {since}: {}", fault.problem);
    Some(fault.report(view, at_fault, &subject, due).since(since))
}

fn blocked_by_predecessor(view: &View, old: &Readable<Csv>, new: &Readable<Csv>) -> Fault {
    let advice =
        format!("Delete the old CSV {} with --cascade=orphan, which keeps its Deployment for the new one.", old.name());
    let fix = match view.try_offer(Fix::new(advice), &Change::DeletePredecessor(old)) {
        Ok(fix) => fix
            .caution("Without --cascade=orphan, the running operator would go with it.")
            .caution("OLM removes the cluster-wide RBAC and the webhooks that only the old CSV owns."),
        Err(blocker) => csv::do_not_delete(old, "the old CSV", &blocker),
    };
    let cause =
        Diagnosis::waiting(new.object, "waits for the old CSV to become Replacing").because([View::cause_in(old)]);
    let problem = format!("the new CSV waits for CSV {}, which is {}", old.name(), old.state());
    Fault::new(reason::UPGRADE_WEDGED, problem, fix).because(cause)
}

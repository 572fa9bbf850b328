//! A bundle image that can't be unpacked keeps OLM from making any InstallPlan in the namespace.

use outrigger_common::{Command, Fix, Step};

use crate::{
    objects::{ConditionType, NO_INSTALL_PLAN},
    plan::{Finding, changes::Change, commands, fault::Fault, reason, view::View},
    state::distinct,
};

pub fn plan(view: &View) -> Option<Finding> {
    let showing: Vec<_> =
        view.active_subscriptions().filter(|one| one.conditions.has(ConditionType::BundleUnpackFailed)).collect();
    let at_fault = view.most_affected(showing.iter().copied())?;
    let words = at_fault.conditions.get(ConditionType::BundleUnpackFailed)?;
    if &*words.reason == NO_INSTALL_PLAN {
        let problem = format!("OLM could not write an InstallPlan{}", words.in_parentheses());
        let fix = Fix::new("Resolve what OLM reports. The bundle's image is not at fault.");
        let fault =
            Fault::new(reason::BUNDLE_UNPACK_FAILED, problem, fix.inspect(Command::on("describe", at_fault.object)));
        return Some(fault.report(
            view,
            at_fault.object,
            "",
            view.after_grace(words.since.unwrap_or(at_fault.updated())),
        ));
    }
    let doubt = if showing.len() > 1 { ", and does not say which Subscription it is for" } else { "" };
    let problem = format!("OLM could not unpack a bundle{}{doubt}", words.in_parentheses());
    let homes = distinct(showing.iter().flat_map(|one| one.value.catalog_homes()));
    let jobs = homes.iter().map(|home| Step::Inspect(commands::unfinished_unpack_jobs("get", home)));
    let fix = view
        .offer(reason::BUNDLE_UNPACK_FAILED.fix().steps(jobs), &Change::RetryUnpack(at_fault, &showing))
        .caution("Neither step is enough alone, although a recent OLM retries by itself after five minutes.");
    Some(Fault::new(reason::BUNDLE_UNPACK_FAILED, problem, fix).report(view, at_fault.object, "", view.context.now))
}

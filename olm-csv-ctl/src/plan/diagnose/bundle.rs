//! A bundle image that can't be unpacked keeps OLM from making any InstallPlan in the namespace.

use outrigger_common::Step;

use crate::{
    objects::ConditionType,
    plan::{Finding, commands, fault::Fault, reason, view::View},
    state::distinct,
};

pub fn plan(view: &View) -> Option<Finding> {
    let showing: Vec<_> =
        view.active_subscriptions().filter(|one| one.conditions.has(ConditionType::BundleUnpackFailed)).collect();
    let at_fault = view.most_affected(showing.iter().copied())?;
    let words = at_fault.conditions.get(ConditionType::BundleUnpackFailed)?;
    let doubt = if showing.len() > 1 { ", and does not say which Subscription it is for" } else { "" };
    let problem = format!("OLM could not unpack a bundle{}{doubt}", words.in_parentheses());
    let homes = distinct(showing.iter().flat_map(|one| one.value.catalog_homes()));
    let jobs = |verb| homes.iter().map(move |home| commands::unfinished_unpack_jobs(verb, home));
    let fix = reason::BUNDLE_UNPACK_FAILED
        .fix()
        .steps(jobs("get").map(Step::Inspect))
        .run_all(jobs("delete"))
        .run(commands::touch(at_fault.object))
        .caution("Neither step is enough alone, although a recent OLM retries by itself after five minutes.");
    Some(Fault::new(reason::BUNDLE_UNPACK_FAILED, problem, fix).report(view, at_fault.object, "", view.context.now))
}

//! A bundle image that can't be unpacked keeps OLM from making any InstallPlan in the namespace.

use crate::{
    objects::ConditionType,
    plan::{
        Finding, Reason,
        diagnosis::Diagnosis,
        explanation::Fix,
        kubectl::{self, SUBSCRIPTION},
        view::View,
    },
    state::distinct,
};

pub fn plan(view: &View) -> Option<Finding> {
    let showing: Vec<_> =
        view.active_subscriptions().filter(|one| one.conditions.has(ConditionType::BundleUnpackFailed)).collect();
    let at_fault = view.most_affected(showing.iter().copied())?;
    let words = at_fault.conditions.get(ConditionType::BundleUnpackFailed)?;
    let doubt = if showing.len() > 1 { ", and does not say which Subscription it is for" } else { "" };
    let problem = format!("OLM could not unpack a bundle{}{doubt}", words.in_parentheses());
    let mut fix =
        Fix::new("Once the bundle image can be pulled, delete the failed unpack Job and make OLM resolve again.")
            .caution("Neither step is enough alone, although a recent OLM retries by itself after five minutes.");
    for home in distinct(showing.iter().flat_map(|one| one.value.catalog_homes())) {
        fix = fix
            .inspect(kubectl::unfinished_unpack_jobs("get", &home))
            .run([kubectl::unfinished_unpack_jobs("delete", &home)]);
    }
    let fix = fix.run([kubectl::touch(SUBSCRIPTION, at_fault.object.key())]);
    Some(Diagnosis::new(Reason::BundleUnpackFailed, problem, fix).report(view, at_fault.object, "", view.context.now))
}

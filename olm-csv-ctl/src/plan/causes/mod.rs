//! The faults that we can name. None of them is repaired: each is reported with the fix that works.

mod approval;
mod bundle;
mod catalog;
pub mod csv;
pub mod install_plan;
mod operator_group;
mod resolution;

use super::{Finding, view::View};

pub fn plan(view: &View) -> Vec<Finding> {
    let mut findings: Vec<_> = operator_group::plan(view).into_iter().collect();
    findings.extend(catalog::plan(view));
    findings.extend(bundle::plan(view));
    for subscription in view.active_subscriptions() {
        findings.extend(resolution::plan(view, subscription));
        findings.extend(install_plan::missing_generator(view, subscription));
        findings.extend(approval::plan(view, subscription));
    }
    findings
}

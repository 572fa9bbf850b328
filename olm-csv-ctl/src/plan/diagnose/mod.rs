//! The faults that only a person can resolve. Each is reported with the fix that works, and none has an action.
//!
//! Most modules name the faults that we know. [`stall`] catches the rest, and [`blame`] lists the Subscriptions that each
//! fault blocks.

mod approval;
pub mod blame;
mod bundle;
mod catalog;
pub mod csv;
mod duplicates;
mod health;
pub mod install_plan;
mod operator_group;
pub mod quotes;
mod resolution;
pub mod stall;
pub mod upgrade;

use super::{Finding, view::View};

/// Adds to the `findings` so far, which may already explain a Subscription.
pub fn known_faults(view: &View, findings: &mut Vec<Finding>) {
    findings.extend(duplicates::plan(view));
    findings.extend(upgrade::plan(view));
    findings.extend(operator_group::plan(view));
    findings.extend(catalog::plan(view));
    findings.extend(bundle::plan(view));
    for subscription in view.active_subscriptions() {
        findings.extend(resolution::plan(view, subscription));
        findings.extend(install_plan::missing_generator(view, subscription));
        findings.extend(approval::plan(view, subscription));
    }
    let unhealthy: Vec<_> = view.active_subscriptions().filter_map(|one| health::plan(view, one, findings)).collect();
    findings.extend(unhealthy);
}

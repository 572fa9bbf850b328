//! This controller's own metrics.

use std::{collections::BTreeMap, sync::LazyLock};

use outrigger_common::{
    Outcome,
    metrics::{Gauge, Gauges, IntCounterVec, counter},
};

use crate::{action::Step, objects::SUBSCRIPTIONS, plan::Reason};

static REPAIRS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counter("outrigger_olm_repairs_total", "Attempts to repair a Subscription.", &["remedy", "outcome"])
});

const STUCK: Gauge<2> = Gauge {
    name: "outrigger_olm_stuck_subscriptions",
    help: "Subscriptions that are at fault. Those that they block, and those that await approval, are not counted.",
    labels: ["target_namespace", "reason"],
};

pub fn start_at_zero() {
    for remedy in ["relink", "delete", "nudge"] {
        for outcome in ["success", "error"] {
            REPAIRS.with_label_values(&[remedy, outcome]);
        }
    }
}

pub fn count(step: &Step, outcome: &Outcome) {
    let outcome = match outcome {
        Outcome::Changed => "success",
        Outcome::Failed(_) => "error",
        Outcome::Unchanged => return,
    };
    let remedy = match step {
        Step::Relink { .. } => "relink",
        Step::Delete { .. } => "delete",
        Step::Nudge { .. } => "nudge",
        // No backup, no delete.
        Step::BackUp { .. } if outcome == "error" => "delete",
        Step::BackUp { .. } | Step::Record { .. } | Step::Discard { .. } => return,
    };
    REPAIRS.with_label_values(&[remedy, outcome]).inc();
}

pub fn measure(gauges: &mut Gauges) {
    let mut findings = gauges.findings();
    findings.retain(|(object, _)| *object.resource() == SUBSCRIPTIONS);
    // Each counts once, under its last finding: a refusal comes after its repair. An alert selects ReinstallFailed,
    // so nothing may hide that.
    findings.sort_by_key(|(_, reason)| *reason == Reason::ReinstallFailed.as_str());
    let stuck: BTreeMap<_, _> =
        findings.into_iter().map(|(subscription, reason)| (subscription.key(), reason)).collect();
    for (subscription, reason) in stuck {
        gauges.add(&STUCK, [subscription.namespace.as_deref().unwrap_or_default(), reason], 1);
    }
}

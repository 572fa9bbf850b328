//! This controller's own metrics.

use std::{collections::BTreeMap, sync::LazyLock};

use outrigger_common::{
    Outcome,
    metrics::{Gauge, Gauges, IntCounterVec, counter},
};

use crate::{action::Step, objects::SUBSCRIPTIONS, plan::reason};

static REPAIRS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counter("outrigger_olm_repairs_total", "Attempts to repair a Subscription.", &["remedy", "outcome"])
});

const STUCK: Gauge<2> = Gauge {
    name: "outrigger_olm_stuck_subscriptions",
    help: "Subscriptions that are stuck because of a problem of their own. It excludes those that another Subscription blocks, and those that await approval.",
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
        Outcome::Admitted | Outcome::Unchanged => return,
    };
    let remedy = match step {
        Step::Relink { .. } => "relink",
        Step::Delete { .. } => "delete",
        Step::Nudge { .. } => "nudge",
        // A failed backup counts as a failed delete.
        Step::BackUp { .. } if outcome == "error" => "delete",
        Step::BackUp { .. } | Step::Record { .. } | Step::Discard { .. } => return,
    };
    REPAIRS.with_label_values(&[remedy, outcome]).inc();
}

pub fn measure(gauges: &mut Gauges) {
    let mut findings = gauges.findings();
    findings.retain(|(object, _)| *object.resource() == SUBSCRIPTIONS);
    // Each Subscription counts once, under its last finding, because a refused repair is reported after the repair
    // itself. An alert selects ReinstallFailed, so no other reason may replace it.
    findings.sort_by_key(|(_, reason)| *reason == reason::REINSTALL_FAILED);
    let stuck: BTreeMap<_, _> =
        findings.into_iter().map(|(subscription, reason)| (subscription.key(), reason)).collect();
    for (subscription, reason) in stuck {
        gauges.add(&STUCK, [subscription.namespace.as_deref().unwrap_or_default(), reason.as_str()], 1);
    }
}

//! Scans and suites that are being deleted.

use outrigger_common::ObjectRef;

use super::settings;
use crate::{
    objects::Lifetime,
    plan::{
        View,
        diagnosis::{Diagnosis, Link, since},
        fix::{self, Fix},
        reason::Reason,
        run::Run,
    },
};

pub(super) fn of_scan(run: Run) -> Diagnosis {
    let lifetime = &run.scan.lifetime;
    let mut diagnosis = match settings::size(run) {
        Some((cause, fix)) => Diagnosis::new(Reason::InvalidSetting, cause, fix)
            .holding_up(terminating(run.object, lifetime))
            .since(lifetime.deleted),
        None => diagnose(run.view, run.object, lifetime),
    };
    if waits_for_operator(lifetime) {
        diagnosis.fix.advice.push_str("; do not remove the finalizer, which leaks the scan's claim and Deployment");
    }
    diagnosis
}

pub(super) fn diagnose(view: View, object: &ObjectRef, lifetime: &Lifetime) -> Diagnosis {
    let waiting = terminating(object, lifetime);
    if waits_for_operator(lifetime) {
        return view.waiting_for_operator(Reason::DeletionStuck, waiting, lifetime.deleted);
    }
    let fix = Fix::new("the operator has removed its finalizer, so check the controller that owns the remaining one")
        .step(fix::kubectl("describe", object));
    Diagnosis::new(Reason::DeletionStuck, waiting, fix).since(lifetime.deleted)
}

fn terminating(object: &ObjectRef, lifetime: &Lifetime) -> Link {
    Link::new(object, format!("has been terminating{} on {}", since(lifetime.deleted), lifetime.finalizers.join(", ")))
}

fn waits_for_operator(lifetime: &Lifetime) -> bool {
    lifetime.finalizers.iter().any(|finalizer| finalizer.ends_with(".finalizers.compliance.openshift.io"))
}

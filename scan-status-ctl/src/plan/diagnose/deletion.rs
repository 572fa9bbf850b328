//! Scans and suites that are being deleted.

use outrigger_common::{Command, Diagnosis, Fix, ObjectRef, kinds::Lifetime};

use super::settings;
use crate::plan::{
    View, reason,
    run::Run,
    stall::{Stall, since},
};

pub fn of_scan(run: Run) -> Stall {
    let lifetime = &run.scan.lifetime;
    let mut stall = match settings::size(run) {
        Some((cause, fix)) => Stall::new(reason::INVALID_SETTING, cause, fix)
            .holding_up(terminating(run.object, lifetime))
            .since(lifetime.deleted),
        None => diagnose(run.view, run.object, lifetime),
    };
    if waits_for_operator(lifetime) {
        stall.fix.advice.push_str("; do not remove the finalizer, which leaks the scan's claim and Deployment");
    }
    stall
}

pub fn diagnose(view: View, object: &ObjectRef, lifetime: &Lifetime) -> Stall {
    let waiting = terminating(object, lifetime);
    if waits_for_operator(lifetime) {
        return view.waiting_for_operator(reason::DELETION_STUCK, waiting, lifetime.deleted);
    }
    let fix = Fix::new("the operator has removed its finalizer, so check the controller that owns the remaining one")
        .inspect(Command::on("describe", object));
    Stall::new(reason::DELETION_STUCK, waiting, fix).since(lifetime.deleted)
}

fn terminating(object: &ObjectRef, lifetime: &Lifetime) -> Diagnosis {
    Diagnosis::waiting(
        object,
        format!("has been terminating{} on {}", since(lifetime.deleted), lifetime.finalizers.join(", ")),
    )
}

fn waits_for_operator(lifetime: &Lifetime) -> bool {
    lifetime.finalizers.iter().any(|finalizer| finalizer.ends_with(".finalizers.compliance.openshift.io"))
}

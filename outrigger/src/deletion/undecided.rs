//! The diagnoses of a deletion for which no blocker is found.

use finalizer_guard::owner::Lease;
use outrigger_common::{Command, Diagnosis, Name, ObjectRef, Source, kinds::LEASES};

use super::reason;
use crate::lookup::Lookup;

pub fn unknown(id: &ObjectRef, state: &str) -> Diagnosis {
    Diagnosis::new(id, reason::UNKNOWN, state).fix(reason::UNKNOWN.fix().inspect(Command::on("describe", id)))
}

/// Nothing blocks the deletion, but one of kube-controller-manager's controllers has not acted yet.
pub async fn pending(lookup: &Lookup<'_>, id: &ObjectRef, controller: &str) -> Diagnosis {
    let name = Name::namespaced("kube-system", "kube-controller-manager");
    let lease = lookup.reader.reads.list(Source::one(LEASES, name), Lease::parse).await;
    let renewed = lease.objects.first().and_then(|lease| lease.renewed());
    let evidence =
        renewed.map(|time| format!("kube-controller-manager renewed its Lease {} ago.", lookup.reader.since(time)));
    let reason = reason::CONTROLLER_MANAGER_PENDING;
    Diagnosis::new(id, reason, format!("waits for {controller}")).evidence(evidence).fix(reason.fix())
}

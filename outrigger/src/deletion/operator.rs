//! A finalizer that an operator should remove.

use outrigger_common::{Command, Diagnosis, Finalizer, Fix, ObjectRef, Remedy, Write};

use super::reason;
use crate::{
    lookup::Lookup,
    owner::{self, Owner, State, catalogue},
    reader::Object,
};

pub async fn explain(lookup: &Lookup<'_>, object: &Object, finalizer: &str) -> Diagnosis {
    let (id, owner) = (&object.id, owner::find(lookup.reader, object, finalizer).await);
    let (reason, state) = match owner.state {
        State::Missing => (reason::CONTROLLER_MISSING, "is missing"),
        State::Down => (reason::CONTROLLER_DOWN, "is down"),
        State::Running => (reason::CONTROLLER_RUNNING, "is running"),
        State::Unknown => (reason::CONTROLLER_UNKNOWN, "is unknown"),
    };
    let (consequence, is_risky) = catalogue::consequence(id.resource(), finalizer);
    let cleanup = catalogue::entry(id.resource(), finalizer).map(|_| consequence.clone());
    let fix = if owner.state == State::Missing && !finalizer_guard::is_protected(finalizer) {
        Fix::new("Reinstall the operator, so that it finishes the deletion. Or remove only its finalizer:")
            .run(Command::client("outrigger", &["unstick"]).object(lookup.root))
            .remedy(Remedy { write: Write::RemoveFinalizer(finalizer.to_owned()), consequence, is_risky })
    } else {
        restore(id, &owner)
    };
    let waiting = Diagnosis::new(id, reason, format!("waits for the finalizer {finalizer}, whose controller {state}"));
    let finalizer = Some(Finalizer { name: finalizer.to_owned(), workloads: owner.workloads });
    Diagnosis { finalizer, ..waiting.evidence(owner.evidence).evidence(cleanup).fix(fix) }
}

/// Only the `/finalize` subresource can change a namespace's `spec.finalizers`, so `unstick` has no step for it.
pub async fn in_spec(lookup: &Lookup<'_>, namespace: &Object, finalizer: &str) -> Diagnosis {
    let advice =
        "Restore the controller of this finalizer. The finalizer is in spec.finalizers, which a patch can't edit.";
    Diagnosis { finalizer: None, ..explain(lookup, namespace, finalizer).await }.fix(Fix::new(advice))
}

fn restore(id: &ObjectRef, owner: &Owner) -> Fix {
    match (owner.state, owner.workloads.first()) {
        (State::Missing, _) => reason::CONTROLLER_MISSING.fix(),
        (State::Down, Some(workload)) => reason::CONTROLLER_DOWN.fix().inspect(Command::on("describe", workload)),
        (State::Running, _) if owner.lacks_permission => Fix::new(
            "Restore the controller's permissions. You can't create a RoleBinding in a terminating namespace, so use a ClusterRoleBinding.",
        ),
        (State::Running, Some(workload)) => reason::CONTROLLER_RUNNING
            .fix()
            .inspect(Command::on("logs", workload).args(&["--all-containers", "--tail=100"])),
        _ => reason::CONTROLLER_UNKNOWN.fix().inspect(Command::on("describe", id)),
    }
}

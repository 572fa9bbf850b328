//! A finalizer that an operator should remove.

use finalizer_guard::owner::{Owner, State};
use outrigger_common::{
    Command, Diagnosis, Finalizer, Fix, Name, ObjectRef, Remedy, Resource, Write,
    kinds::{CRDS, DEPLOYMENTS, NAMESPACES, STATEFUL_SETS, is_built_in},
};
use serde::de::IgnoredAny;

use super::{reason, removal};
use crate::{
    fix,
    lookup::Lookup,
    owner::{
        self,
        catalogue::{self, Known},
    },
    reader::Object,
};

pub async fn explain(lookup: &Lookup<'_>, object: &Object, finalizer: &str) -> Diagnosis {
    let (id, owner) = (&object.id, owner::find(lookup.reader, object, finalizer).await);
    let known = catalogue::find(id.resource(), finalizer);
    let (reason, state) = match owner.state {
        State::Missing => (reason::CONTROLLER_MISSING, "is missing"),
        State::Down => (reason::CONTROLLER_DOWN, "is down"),
        State::Running => (reason::CONTROLLER_RUNNING, "is running"),
        State::Unknown => (reason::CONTROLLER_UNKNOWN, "is unknown"),
    };
    let adder = owner.adder.iter().map(|adder| format!("The field manager {adder} added it."));
    let waiting = Diagnosis::new(id, reason, format!("waits for the finalizer {finalizer}, whose controller {state}"));
    let waiting = waiting.evidence(adder).evidence(&owner.evidence);
    let (diagnosis, workloads) =
        if let (State::Running | State::Down, Some(workload)) = (owner.state, owner.workloads.first()) {
            (restore(lookup, waiting, &owner, workload, known).await, owner.workloads)
        } else {
            let (collected, sentence) = removal::collected(lookup, object).await;
            let write = Write::RemoveFinalizer(finalizer.to_owned());
            let remedy = Remedy { collected, ..Remedy::new(write, &catalogue::effect_of_removal(known)) };
            let workloads = default_install(known);
            let reinstall = reinstall(lookup, id, known, &workloads).await;
            (waiting.evidence(sentence).fix(remove(lookup, object, &owner, remedy, &reinstall)), workloads)
        };
    Diagnosis {
        finalizer: Some(Finalizer { name: finalizer.to_owned(), since: object.metadata.deleted_at(), workloads }),
        ..diagnosis
    }
}

/// Only the `/finalize` subresource can change a namespace's `spec.finalizers`, so `unstick` has no step for it.
pub async fn in_spec(lookup: &Lookup<'_>, namespace: &Object, finalizer: &str) -> Diagnosis {
    let advice =
        "Restore the controller of this finalizer. The finalizer is in spec.finalizers, which a patch can't edit.";
    Diagnosis { finalizer: None, ..explain(lookup, namespace, finalizer).await }.fix(Fix::new(advice))
}

/// For a finalizer that still waits for something else.
pub async fn if_not_running(lookup: &Lookup<'_>, object: &Object, finalizer: &str) -> Option<&'static str> {
    (owner::find(lookup.reader, object, finalizer).await.state != State::Running)
        .then_some("No controller for the finalizer is known to run, so ask again once it is no longer in use.")
}

async fn restore(
    lookup: &Lookup<'_>,
    waiting: Diagnosis,
    owner: &Owner,
    workload: &ObjectRef,
    known: Option<Known>,
) -> Diagnosis {
    let cause = match lookup.workloads.filter(|_| owner.state == State::Down) {
        Some(workloads) => (workloads.cause)(lookup, workload).await,
        None => None,
    };
    let mut diagnosis = match (owner.state, cause.filter(|cause| cause.reason != reason::UNKNOWN)) {
        (_, Some(cause)) => waiting.because([cause]),
        (State::Down, None) => waiting.fix(reason::CONTROLLER_DOWN.fix().inspect(Command::on("describe", workload))),
        _ if owner.lacks_permission => waiting.fix(Fix::new(
            "Restore the controller's permissions. You can't create a RoleBinding in a terminating namespace, so use a \
             ClusterRoleBinding, and delete that afterwards.",
        )),
        _ => {
            let logs = Command::on("logs", workload).args(&["--all-containers", "--tail=100"]);
            waiting.fix(reason::CONTROLLER_RUNNING.fix().inspect(logs))
        }
    };
    // This has to be read before any fix that brings the controller back.
    if let Some(what) = known.and_then(Known::deletes) {
        let warn =
            |fix: &mut Fix| fix.advice = format!("Once the controller can finish, it deletes {what}. {}", fix.advice);
        diagnosis.for_each(&|one| one.fix.iter_mut().for_each(warn));
    }
    diagnosis
}

/// `unstick` removes no finalizer in Kubernetes' own domains, and one whose controller is unknown only if it is told to.
fn remove(lookup: &Lookup<'_>, object: &Object, owner: &Owner, remedy: Remedy, reinstall: &str) -> Fix {
    let Write::RemoveFinalizer(finalizer) = &remedy.write else { return Fix::default() };
    let (effect, is_protected) = (&remedy.consequence, finalizer_guard::is_protected(finalizer));
    let (unstick, patch) = (fix::outrigger("unstick").object(lookup.root), removal::patch(object, finalizer));
    let fix = if owner.state == State::Missing {
        Fix::new(format!("{effect} {reinstall}")).note("To remove only this finalizer:").run(if is_protected {
            patch
        } else {
            unstick
        })
    } else if owner.failure.is_some() {
        Fix::new(
            "Its controller may be running. Ask again with the permission, or the snapshot, to read what could not be read.",
        )
    } else {
        let suspect = owner.workloads.first().filter(|suspect| suspect.is_stored());
        let look = reason::CONTROLLER_UNKNOWN.fix().inspect(Command::on("describe", suspect.unwrap_or(&object.id)));
        let fix = look.note(format!("{effect} {reinstall} If you are sure that the controller is gone for good:"));
        if is_protected {
            fix.run(patch)
        } else {
            let unstick = unstick.args(&[format!("--controller-gone={finalizer}")]);
            fix.run(unstick).note("Or, without a backup:").run(patch)
        }
    };
    if is_protected { fix } else { fix.remedy(remedy) }
}

/// What a reinstall would do, or why it would not work.
async fn reinstall(lookup: &Lookup<'_>, id: &ObjectRef, known: Option<Known>, defaults: &[ObjectRef]) -> String {
    let is_terminating = async |resource: &Resource, name: &str| {
        let found = lookup.reader.get::<IgnoredAny>(resource, Name::cluster(name)).await;
        found.is_ok_and(|found| found.is_some_and(|it| it.id.is_terminating()))
    };
    if !is_built_in(&id.resource().group) && is_terminating(&CRDS, &id.resource().to_string()).await {
        return "Don't reinstall the operator while its CRD is terminating, because the CRD would go from under it."
            .to_owned();
    }
    let home = defaults.first().and_then(ObjectRef::namespace).or(id.namespace());
    let home = home.or(id.resource().is(&NAMESPACES).then(|| id.name()));
    let effect = known.and_then(Known::deletes).map_or("run that cleanup".to_owned(), |what| format!("delete {what}"));
    match home {
        Some(home) if is_terminating(&NAMESPACES, home).await => format!(
            "The operator can't be installed in namespace {home}, which is terminating. From another namespace, it would {effect}."
        ),
        _ => format!("Reinstalling the operator would {effect}."),
    }
}

fn default_install(known: Option<Known>) -> Vec<ObjectRef> {
    let defaults = known.into_iter().flat_map(|known| known.hints().controllers);
    let exact = defaults.filter(|default| !default.name.contains('*')).filter_map(|default| {
        let resource = [DEPLOYMENTS, STATEFUL_SETS].into_iter().find(|resource| resource.kind == default.kind)?;
        Some(ObjectRef::named(resource, Name::namespaced(default.namespace?, default.name)))
    });
    exact.collect()
}

//! What one finalizer waits for, and what keeps its controller from removing it.

use outrigger_common::{Command, Diagnosis, Finalizer, Name, ObjectRef, Remedy, Write, kinds::NAMESPACES};
use serde::de::IgnoredAny;

use super::{
    built_in, contents,
    holders::{self, Use},
    operator, reason, storage,
};
use crate::{admission, lookup::Lookup, owner::catalogue, reader::Object};

pub async fn explain(lookup: &Lookup<'_>, object: &Object, finalizer: &str) -> Vec<Diagnosis> {
    let id = &object.id;
    if finalizer == "customresourcecleanup.apiextensions.k8s.io" {
        return contents::instances(lookup, id).await;
    }
    if let Some(earlier) = storage::before_its_turn(lookup, object, finalizer).await {
        return earlier;
    }
    let mut diagnosis = match built_in::explain(lookup, object, finalizer).await {
        Some(diagnosis) => diagnosis,
        None if finalizer.starts_with("guard.outrigger.dev/") => {
            let fix = reason::GUARD_HOLD.fix().inspect(Command::client("finalizer-guard", &["check"]));
            Diagnosis::new(id, reason::GUARD_HOLD, format!("has finalizer-guard's finalizer {finalizer}")).fix(fix)
        }
        None if finalizer_guard::is_protected(finalizer) && catalogue::find(id.resource(), finalizer).is_none() => {
            let fix = reason::KUBERNETES_FINALIZER.fix().inspect(Command::on("describe", id));
            Diagnosis::new(id, reason::KUBERNETES_FINALIZER, format!("waits for the finalizer {finalizer}")).fix(fix)
        }
        None => match holders::explain(lookup, object, finalizer).await {
            Use::By(holders) => holders.evidence(operator::if_not_running(lookup, object, finalizer).await),
            Use::Unused(sentence) => operator::explain(lookup, object, finalizer).await.evidence([sentence]),
            Use::Unknown => operator::explain(lookup, object, finalizer).await,
        },
    };
    let since = object.metadata.deleted_at();
    diagnosis.finalizer.get_or_insert_with(|| Finalizer { name: finalizer.to_owned(), since, workloads: Vec::new() });
    vec![match missing_namespace(lookup, id).await {
        Some(namespace) if !admission::accepts_removal(lookup, object, finalizer).await => {
            diagnosis.because([namespace])
        }
        _ => admission::on_removal(lookup, object, finalizer, diagnosis).await,
    }]
}

/// Before Kubernetes 1.37, every update of an object whose namespace is gone fails with the namespace's 404.
pub async fn missing_namespace(lookup: &Lookup<'_>, id: &ObjectRef) -> Option<Diagnosis> {
    let namespace = ObjectRef::named(NAMESPACES, Name::cluster(id.namespace()?));
    if lookup.get::<IgnoredAny>(&NAMESPACES, namespace.key().clone()).await?.is_some() {
        return None;
    }
    let consequence = "Whatever else is left in it takes effect again, such as RoleBindings and workloads.";
    let fix = reason::NAMESPACE_MISSING
        .fix()
        .run(Command::kubectl(&["create", "namespace", namespace.name()]))
        .remedy(Remedy::new(Write::CreateNamespace, consequence));
    let state = "no longer exists, and Kubernetes before 1.37 refuses to update the objects left in it";
    Some(Diagnosis::new(&namespace, reason::NAMESPACE_MISSING, state).fix(fix))
}

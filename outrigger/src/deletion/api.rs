//! Resources that can't be discovered or listed. No namespace can finish terminating while one exists.

use outrigger_common::{
    Cause, Command, Diagnosis, Error, Fix, Name, ObjectRef, Remedy, Resource, Source, Write,
    kinds::{API_SERVICES, CRDS, or_default, webhook::ClientConfig},
};
use serde::Deserialize;

use super::{reason, undecided::unknown};
use crate::{
    callers::Caller,
    lookup::Lookup,
    reader::{Conditions, Object},
    service::{self, Backend},
};

#[derive(Deserialize)]
pub struct ApiService {
    #[serde(default)]
    spec: ClientConfig,
    #[serde(default, deserialize_with = "or_default")]
    pub status: Conditions,
}

pub async fn discovery_failures(lookup: &Lookup<'_>, namespace: &ObjectRef) -> Vec<Diagnosis> {
    let mut blockers = Vec::new();
    for api in lookup.list::<ApiService>(Source::all(API_SERVICES)).await {
        blockers.extend(unavailable(lookup, &api).await);
    }
    for failure in &lookup.reader.discovery.failures {
        let name = format!("{}.{}", failure.version, failure.group);
        if blockers.iter().any(|blocker| blocker.object.name() == name) {
            continue;
        }
        // The namespace controller has a connection and permissions of its own.
        if matches!(failure.error.cause, Cause::Unreachable | Cause::Forbidden) {
            lookup.note(&failure.to_string());
        } else {
            let api = ObjectRef::named(API_SERVICES, Name::cluster(name));
            let fix = reason::DISCOVERY_FAILED.fix().inspect(Command::on("describe", &api));
            let blocker = Diagnosis::new(namespace, reason::DISCOVERY_FAILED, "can't be emptied while discovery fails");
            blockers.push(blocker.evidence([failure.to_string()]).fix(fix));
        }
    }
    blockers
}

pub async fn unavailable(lookup: &Lookup<'_>, api: &Object<ApiService>) -> Option<Diagnosis> {
    let service = api.fields.spec.service.as_ref()?;
    let condition = api.fields.status.find("Available");
    if condition.is_some_and(|condition| condition.is("Available", "True")) {
        return None;
    }
    let backend = service::backend(lookup, Some(service)).await;
    let blocker = Diagnosis::new(
        &api.id,
        reason::API_SERVICE_UNAVAILABLE,
        "is not available, so no namespace can finish terminating",
    )
    .evidence(condition.map(|condition| format!("{}: {}", condition.reason(), condition.message())))
    .evidence(backend.evidence(Some(service)));
    let causes = service::causes(lookup, Some(service)).await;
    if !causes.is_empty() {
        return Some(blocker.because(causes));
    }
    if backend != Backend::Missing {
        let pods = Command::kubectl(&["get", "pods", "-n", &service.namespace]);
        return Some(blocker.fix(reason::API_SERVICE_UNAVAILABLE.fix().inspect(pods)));
    }
    let consequence =
        "The cluster will no longer serve this API. Deleting a namespace will not delete what its server stored.";
    let fix = Fix::new("Reinstall the server of this API or, if it was uninstalled on purpose:")
        .run(Command::on("delete", &api.id))
        .remedy(Remedy::new(Write::Delete, consequence));
    Some(blocker.fix(fix))
}

/// The storage version of a CRD whose other versions need a webhook.
pub async fn version_without_conversion(lookup: &Lookup<'_>, crd: &ObjectRef) -> Option<String> {
    let crd = lookup.whole::<Caller>(crd).await?;
    crd.fields.converter().and(crd.fields.storage_version()).map(str::to_owned)
}

/// `waiting` is the namespace or the CRD that needs the list.
pub async fn failed_list(lookup: &Lookup<'_>, waiting: &ObjectRef, resource: &Resource, error: &Error) -> Diagnosis {
    if is_on_our_side(error) {
        lookup.note(&error.to_string());
        return unknown(waiting, &format!("may wait for {resource}, which could not be listed"));
    }
    if let Some(blocker) = failing_conversion_webhook(lookup, resource, error).await {
        return blocker;
    }
    let advice = if error.to_string().contains("invalid group/version") {
        "Put the version that these objects are stored in back into the CRD's spec.versions."
    } else {
        reason::LIST_FAILED.help()
    };
    let blocker =
        Diagnosis::new(waiting, reason::LIST_FAILED, format!("can't be emptied, because {resource} can't be listed"));
    blocker.evidence([error.to_string()]).fix(Fix::new(advice))
}

/// The CRD of `resource`, if its conversion webhook is why a read failed with `error`.
pub async fn failing_conversion_webhook(lookup: &Lookup<'_>, resource: &Resource, error: &Error) -> Option<Diagnosis> {
    if is_on_our_side(error) {
        return None;
    }
    let crd = lookup.reader.get::<Caller>(&CRDS, Name::cluster(resource.to_string())).await.ok()??;
    let service = crd.fields.converter()?.service.as_ref();
    let backend = service::backend(lookup, service).await;
    if backend == Backend::MayAnswer && !error.to_string().contains("conversion webhook") {
        return None;
    }
    let blocker = Diagnosis::new(
        &crd.id,
        reason::CONVERSION_WEBHOOK_UNAVAILABLE,
        "has a conversion webhook that fails, so its objects can't be listed",
    )
    .evidence(backend.evidence(service))
    .evidence([error.to_string()])
    .because(service::causes(lookup, service).await);
    Some(
        blocker.fix(
            reason::CONVERSION_WEBHOOK_UNAVAILABLE
                .fix()
                .inspect(Command::on("get", &crd.id).args(&["-o", "jsonpath={.spec.conversion}"])),
        ),
    )
}

/// Such a failure does not show that the same read fails for the cluster's own controllers.
fn is_on_our_side(error: &Error) -> bool {
    matches!(error.cause, Cause::Forbidden | Cause::NotCaptured | Cause::Unreachable)
}

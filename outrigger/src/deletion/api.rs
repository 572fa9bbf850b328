//! Resources that can't be discovered or listed. No namespace can finish terminating while one exists.

use outrigger_common::{Cause as ErrorCause, Error, Name, ObjectRef, Resource, Source};
use serde::Deserialize;

use super::{
    Cause, Investigation,
    service::{Backend, ClientConfig},
};
use crate::{
    fix::Fix,
    owner::CRDS,
    reader::{Conditions, Object, or_default},
    tree::{Action, Blocker, Remedy},
};

const API_SERVICES: Resource = Resource::new("apiregistration.k8s.io", "v1", "APIService", "apiservices");

#[derive(Deserialize)]
struct ApiService {
    #[serde(default)]
    spec: ClientConfig,
    #[serde(default, deserialize_with = "or_default")]
    status: Conditions,
}

#[derive(Deserialize)]
struct Definition {
    spec: DefinitionSpec,
}

#[derive(Deserialize)]
struct DefinitionSpec {
    conversion: Option<Conversion>,
}

#[derive(Deserialize)]
struct Conversion {
    webhook: Option<ConversionWebhook>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConversionWebhook {
    #[serde(default)]
    client_config: ClientConfig,
}

impl Investigation<'_> {
    pub(super) async fn discovery_failures(&self, namespace: &ObjectRef) -> Vec<Blocker> {
        let mut blockers = Vec::new();
        for api in self.list::<ApiService>(Source::all(API_SERVICES)).await {
            blockers.extend(self.unavailable(&api).await);
        }
        for failure in &self.reader.discovery.failures {
            let name = format!("{}.{}", failure.version, failure.group);
            if blockers.iter().all(|blocker| blocker.object.name() != name) {
                let api = ObjectRef::unborn(API_SERVICES, Name::cluster(name));
                let fix = self.reader.commands(&api).kubectl("Fix the server of this API:", "describe", &[]);
                let blocker = Cause::DiscoveryFailed.of(namespace, "can't be emptied while discovery fails");
                blockers.push(blocker.evidence([failure.to_string()]).fix(fix));
            }
        }
        blockers
    }

    async fn unavailable(&self, api: &Object<ApiService>) -> Option<Blocker> {
        let service = api.fields.spec.service.as_ref()?;
        let condition = api.fields.status.find("Available");
        if condition.is_some_and(|condition| condition.is("Available", "True")) {
            return None;
        }
        let backend = self.backend(Some(service)).await;
        let blocker = Cause::ApiServiceUnavailable
            .of(&api.id, "is not available, so no namespace can finish terminating")
            .evidence(condition.map(|condition| format!("{}: {}", condition.reason(), condition.message())))
            .evidence(backend.evidence(Some(service)));
        let commands = self.reader.commands(&api.id);
        if backend != Backend::Missing {
            let words = ["kubectl", "get", "pods", "-n", &service.namespace];
            return Some(blocker.fix(commands.run("Restore the server of this API:", &words)));
        }
        let consequence =
            "The cluster will no longer serve this API. Deleting a namespace will not delete what its server stored.";
        let remedy = Remedy { action: Action::Delete, consequence: consequence.to_owned(), is_risky: true };
        let fix =
            commands.kubectl("Reinstall the server of this API or, if it was uninstalled on purpose:", "delete", &[]);
        Some(Blocker { remedy: Some(remedy), ..blocker.fix(fix) })
    }

    /// `waiting` is the namespace or the CRD that needs the list.
    pub(super) async fn failed_list(&self, waiting: &ObjectRef, resource: &Resource, error: &Error) -> Blocker {
        if is_on_our_side(error) {
            self.note(&error.to_string());
            return self.unknown(waiting, &format!("may wait for {resource}, which could not be listed"));
        }
        if let Some(blocker) = self.failing_conversion_webhook(resource, error).await {
            return blocker;
        }
        let advice = if error.to_string().contains("invalid group/version") {
            "Put the version that these objects are stored in back into the CRD's spec.versions."
        } else {
            "Fix the error that listing them returns. If objects can't be decrypted, restore the key before you delete anything."
        };
        let blocker = Cause::ListFailed.of(waiting, format!("can't be emptied, because {resource} can't be listed"));
        blocker.evidence([error.to_string()]).fix(Fix::advice(advice))
    }

    /// The CRD of `resource`, if its conversion webhook is why a read failed with `error`.
    pub(super) async fn failing_conversion_webhook(&self, resource: &Resource, error: &Error) -> Option<Blocker> {
        if is_on_our_side(error) {
            return None;
        }
        let crd = self.reader.get::<Definition>(&CRDS, Name::cluster(resource.to_string())).await.ok()??;
        let service = crd.fields.spec.conversion.as_ref()?.webhook.as_ref()?.client_config.service.as_ref();
        let backend = self.backend(service).await;
        if backend == Backend::MayAnswer && !error.to_string().contains("conversion webhook") {
            return None;
        }
        let advice = "Restore the conversion webhook. Set spec.conversion.strategy to None only if you are deleting every instance:";
        let blocker = Cause::ConversionWebhookUnavailable
            .of(&crd.id, "has a conversion webhook that fails, so its objects can't be listed")
            .evidence(backend.evidence(service))
            .evidence([error.to_string()]);
        Some(blocker.fix(self.reader.commands(&crd.id).kubectl(advice, "get", &["-o", "jsonpath={.spec.conversion}"])))
    }
}

/// Such a failure does not show that the same read fails for the cluster's own controllers.
fn is_on_our_side(error: &Error) -> bool {
    matches!(error.cause, ErrorCause::MissingRight | ErrorCause::NotCaptured | ErrorCause::Unreachable)
}

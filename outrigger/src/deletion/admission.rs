//! Finds admission webhooks that have `failurePolicy: Fail` and do not respond.

use outrigger_common::{
    Command, Diagnosis, Fix, Name, ObjectRef, Remedy, Source, Write,
    kinds::{
        NAMESPACES,
        webhook::{CONFIGURATIONS, Configuration, Operation, Request, Required, Webhook},
    },
};
use serde::de::IgnoredAny;

use super::{
    reason,
    service::{self, Backend},
};
use crate::{lookup::Lookup, reader::Object};

/// One diagnosis for each configuration.
pub async fn webhooks(lookup: &Lookup<'_>, object: &Object, operation: Operation) -> Vec<Diagnosis> {
    let mut diagnoses = Vec::new();
    for resource in CONFIGURATIONS {
        for configuration in lookup.list::<Configuration>(Source::all(resource)).await {
            let mut evidence = Vec::new();
            for webhook in &configuration.fields.webhooks {
                evidence.extend(failure(lookup, webhook, object, operation).await);
            }
            if !evidence.is_empty() {
                let state = "has a webhook with failurePolicy: Fail that does not respond";
                let failing = Diagnosis::new(&configuration.id, reason::WEBHOOK_UNAVAILABLE, state);
                diagnoses.push(failing.evidence(evidence).fix(fix(lookup, &configuration).await));
            }
        }
    }
    diagnoses
}

/// The Namespace is read only for a webhook that selects on it.
async fn is_required(lookup: &Lookup<'_>, webhook: &Webhook, object: &Object, operation: Operation) -> Required {
    let (resource, labels) = (object.id.resource(), Some(&object.metadata.labels));
    let is_namespaced = object.id.namespace().is_some();
    let request =
        Request { operation, resource, is_namespaced, labels, namespace_labels: labels.filter(|_| !is_namespaced) };
    match (webhook.is_required_for(request), object.id.namespace()) {
        (Required::IfSelected, Some(name)) => {
            let namespace = lookup.whole::<IgnoredAny>(&ObjectRef::named(NAMESPACES, Name::cluster(name))).await;
            webhook.is_required_for(Request {
                namespace_labels: namespace.as_ref().map(|it| &it.metadata.labels),
                ..request
            })
        }
        (required, _) => required,
    }
}

/// The evidence that a webhook fails. Only a write can show a bad certificate, or what `matchConditions` decide.
async fn failure(lookup: &Lookup<'_>, webhook: &Webhook, object: &Object, operation: Operation) -> Option<String> {
    let doubt = match is_required(lookup, webhook, object, operation).await {
        Required::No | Required::IfSelected => return None,
        Required::IfConditionsMatch => Some("its matchConditions may apply"),
        Required::IfOtherVersionIsServed => Some("may apply through another version"),
        Required::Yes => None,
    };
    let refusal = lookup.refusals.borrow().iter().find(|refusal| webhook.is_named_in(refusal)).cloned();
    let (name, service) = (&webhook.name, webhook.client_config.service.as_ref());
    let Some(backend) = service::backend(lookup, service).await.evidence(service) else { return refusal };
    if let Some(doubt) = doubt.filter(|_| refusal.is_none()) {
        lookup.note(&format!("the webhook {name} does not respond, and {doubt}"));
        return None;
    }
    Some(format!("The webhook {name} must admit each {}. {backend}", operation.as_str()))
}

async fn fix(lookup: &Lookup<'_>, configuration: &Object<Configuration>) -> Fix {
    for webhook in &configuration.fields.webhooks {
        if service::backend(lookup, webhook.client_config.service.as_ref()).await != Backend::Missing {
            return reason::WEBHOOK_UNAVAILABLE.fix().run(Command::on("edit", &configuration.id));
        }
    }
    let consequence = "Its webhooks will no longer validate or mutate objects anywhere in the cluster.";
    Fix::new("Reinstall the webhook's server or, if it was uninstalled on purpose:")
        .run(Command::on("delete", &configuration.id))
        .remedy(Remedy::new(Write::Delete, consequence))
}

//! Finds admission webhooks that have `failurePolicy: Fail` and do not respond.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::admissionregistration::v1::RuleWithOperations, apimachinery::pkg::apis::meta::v1::LabelSelector,
};
use kube::core::{Selector, SelectorExt};
use outrigger_common::{Name, ObjectRef, Resource, Source};
use serde::{Deserialize, de::IgnoredAny};

use super::{
    Cause, Investigation,
    service::{Backend, ClientConfig},
};
use crate::{
    reader::{Object, or_default},
    tree::{Action, Blocker, Remedy},
};

const GROUP: &str = "admissionregistration.k8s.io";
const CONFIGURATIONS: [Resource; 2] = [
    Resource::new(GROUP, "v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations"),
    Resource::new(GROUP, "v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations"),
];

/// The patch that removes the last finalizer is an update, although it deletes the object.
#[derive(Clone, Copy)]
pub enum Operation {
    Update,
    Delete,
}

#[derive(Deserialize)]
struct Configuration {
    #[serde(default, deserialize_with = "or_default")]
    webhooks: Vec<Webhook>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Webhook {
    name: String,
    client_config: ClientConfig,
    rules: Option<Vec<RuleWithOperations>>,
    failure_policy: Option<String>,
    match_policy: Option<String>,
    namespace_selector: Option<LabelSelector>,
    object_selector: Option<LabelSelector>,
    match_conditions: Option<Vec<IgnoredAny>>,
}

impl Investigation<'_> {
    /// One blocker for each configuration.
    pub(super) async fn webhooks(&self, object: &Object, operation: Operation) -> Vec<Blocker> {
        let mut blockers = Vec::new();
        for resource in CONFIGURATIONS {
            for configuration in self.list::<Configuration>(Source::all(resource)).await {
                let mut evidence = Vec::new();
                for webhook in &configuration.fields.webhooks {
                    if webhook.covers(&object.id, operation, webhook.versions())
                        && self.is_selected(webhook, object).await
                    {
                        evidence.extend(self.failure(webhook, &object.id, operation).await);
                    }
                }
                if !evidence.is_empty() {
                    blockers.push(self.configuration(&configuration).await.evidence(evidence));
                }
            }
        }
        blockers
    }

    async fn is_selected(&self, webhook: &Webhook, object: &Object) -> bool {
        let labels = &object.metadata.labels;
        let by_namespace =
            webhook.namespace_selector.as_ref().filter(|selector| **selector != LabelSelector::default());
        let is_in_scope = match (by_namespace, object.id.namespace()) {
            (Some(_), Some(name)) => {
                let namespace = ObjectRef::unborn(Resource::NAMESPACES, Name::cluster(name));
                let found = self.whole::<IgnoredAny>(&namespace).await;
                found.is_some_and(|namespace| selects(by_namespace, &namespace.metadata.labels))
            }
            (Some(_), None) if object.id.resource().to_string() == "namespaces" => selects(by_namespace, labels),
            _ => true,
        };
        is_in_scope && selects(webhook.object_selector.as_ref(), labels)
    }

    /// The evidence that a webhook fails. Only a write can show a bad certificate, or what `matchConditions` decide.
    async fn failure(&self, webhook: &Webhook, object: &ObjectRef, operation: Operation) -> Vec<String> {
        let symptom = format!("failed calling webhook {:?}", webhook.name);
        let refusal = self.refusals.borrow().iter().find(|refusal| refusal.contains(&symptom)).cloned();
        let service = webhook.client_config.service.as_ref();
        let backend = self.backend(service).await.evidence(service);
        let is_conditional = webhook.match_conditions.as_ref().is_some_and(|conditions| !conditions.is_empty());
        match (backend, refusal) {
            (Some(_), None) if is_conditional => {
                self.note(&format!("the webhook {} does not respond, and its matchConditions may apply", webhook.name));
                Vec::new()
            }
            // It is called for another version only if that one is still served.
            (Some(_), None) if !webhook.covers(object, operation, Versions::Same) => {
                self.note(&format!(
                    "the webhook {} does not respond, and may apply through another version",
                    webhook.name
                ));
                Vec::new()
            }
            (Some(backend), _) => {
                vec![format!("The webhook {} must admit each {}. {backend}", webhook.name, operation.as_str())]
            }
            (None, refusal) => Vec::from_iter(refusal),
        }
    }

    async fn configuration(&self, configuration: &Object<Configuration>) -> Blocker {
        let blocker = Cause::WebhookUnavailable
            .of(&configuration.id, "has a webhook with failurePolicy: Fail that does not respond");
        let commands = self.reader.commands(&configuration.id);
        for webhook in &configuration.fields.webhooks {
            if self.backend(webhook.client_config.service.as_ref()).await != Backend::Missing {
                return blocker.fix(commands.kubectl(
                    "Restore the webhook's server, or exempt these objects:",
                    "edit",
                    &[],
                ));
            }
        }
        let consequence = "Its webhooks will no longer validate or mutate objects anywhere in the cluster.";
        let remedy = Remedy { action: Action::Delete, consequence: consequence.to_owned(), is_risky: true };
        let fix =
            commands.kubectl("Reinstall the webhook's server or, if it was uninstalled on purpose:", "delete", &[]);
        Blocker { remedy: Some(remedy), ..blocker.fix(fix) }
    }
}

impl Operation {
    fn as_str(self) -> &'static str {
        match self {
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Versions {
    Same,
    Any,
}

impl Webhook {
    fn versions(&self) -> Versions {
        if self.match_policy.as_deref() == Some("Exact") { Versions::Same } else { Versions::Any }
    }

    fn covers(&self, object: &ObjectRef, operation: Operation, versions: Versions) -> bool {
        let Resource { group, version, plural, .. } = object.resource();
        let has = |list: &Option<Vec<String>>, wanted: &[&str]| {
            list.iter().flatten().any(|listed| listed == "*" || wanted.contains(&listed.as_str()))
        };
        let scope = if object.namespace().is_some() { "Namespaced" } else { "Cluster" };
        let matches = |rule: &RuleWithOperations| {
            has(&rule.operations, &[operation.as_str()])
                && has(&rule.api_groups, &[group])
                && has(&rule.resources, &[plural, "*/*", &format!("{plural}/*")])
                && (versions == Versions::Any || has(&rule.api_versions, &[version]))
                && rule.scope.as_deref().is_none_or(|wanted| wanted == "*" || wanted == scope)
        };
        // No webhook is called for the objects that configure admission.
        group != GROUP && self.failure_policy.as_deref() != Some("Ignore") && self.rules.iter().flatten().any(matches)
    }
}

fn selects(selector: Option<&LabelSelector>, labels: &BTreeMap<String, String>) -> bool {
    selector.is_none_or(|selector| Selector::try_from(selector.clone()).is_ok_and(|selector| selector.matches(labels)))
}

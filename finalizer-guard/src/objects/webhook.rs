//! Admission webhooks: which requests fail while one is down, and where its server is.

use std::{collections::BTreeMap, fmt};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use outrigger_common::{Name, Resource, Source};
use serde::{Deserialize, de::IgnoredAny};

use crate::api::GroupResource;

const GROUP: &str = "admissionregistration.k8s.io";
const SERVICES: Resource = Resource::new("", "v1", "Service", "services").metadata_only();

pub const WEBHOOK_CONFIGURATIONS: [Resource; 2] = [
    Resource::new(GROUP, "v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations"),
    Resource::new(GROUP, "v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations"),
];

#[derive(Debug, Deserialize)]
pub struct WebhookConfiguration {
    #[serde(default)]
    pub webhooks: Vec<Webhook>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Webhook {
    pub name: String,
    pub client_config: Address,
    failure_policy: Option<String>,
    #[serde(default)]
    rules: Vec<Rule>,
    #[serde(default)]
    namespace_selector: LabelSelector,
    #[serde(default)]
    object_selector: LabelSelector,
    #[serde(default)]
    match_conditions: Vec<IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rule {
    operations: Vec<String>,
    api_groups: Vec<String>,
    api_versions: Vec<String>,
    resources: Vec<String>,
    scope: Option<String>,
}

/// A request for an object of a guarded resource.
pub struct Request<'a> {
    pub operation: Operation,
    pub resource: &'a GroupResource,
    pub version: &'a str,
    pub namespaced: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Update,
    Delete,
}

impl Webhook {
    /// Whether the request certainly fails while the webhook is down, in the namespaces that it selects.
    /// We keep too little of an object to evaluate `objectSelector` or `matchConditions`.
    pub fn is_required_for(&self, request: &Request) -> bool {
        self.failure_policy.as_deref() != Some("Ignore")
            && self.object_selector == LabelSelector::default()
            && self.match_conditions.is_empty()
            && self.rules.iter().any(|rule| rule.matches(request))
    }

    /// Without the namespace's labels, only an empty selector is known to match.
    pub fn selects(&self, namespace_labels: Option<&BTreeMap<String, String>>) -> bool {
        Selector::try_from(self.namespace_selector.clone())
            .is_ok_and(|selector| namespace_labels.map_or(selector.selects_all(), |labels| selector.matches(labels)))
    }

    /// Whether `error`, from the API server, says that this webhook could not be called.
    pub fn is_named_in(&self, error: &str) -> bool {
        error.contains(&format!("failed calling webhook \"{}\"", self.name))
    }
}

impl Rule {
    fn matches(&self, request: &Request) -> bool {
        let has = |listed: &[String], wanted: &str| listed.iter().any(|it| it == "*" || it == wanted);
        let operation = if request.operation == Operation::Update { "UPDATE" } else { "DELETE" };
        let other_scope = if request.namespaced { "Cluster" } else { "Namespaced" };
        // `widgets/*` also matches a request without a subresource.
        let mut resources = self.resources.iter().map(|it| it.strip_suffix("/*").unwrap_or(it));
        has(&self.operations, operation)
            && has(&self.api_groups, &request.resource.group)
            && has(&self.api_versions, request.version)
            && resources.any(|it| it == "*" || it == &*request.resource.resource)
            && self.scope.as_deref() != Some(other_scope)
    }
}

/// Where an admission or conversion webhook is served.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Address {
    Service { service: Service },
    Url { url: String },
}

#[derive(Debug, Deserialize)]
pub struct Service {
    namespace: String,
    name: String,
}

impl Address {
    pub fn service(&self) -> Option<&Service> {
        match self {
            Self::Service { service } => Some(service),
            Self::Url { .. } => None,
        }
    }
}

impl Service {
    pub fn key(&self) -> Name {
        Name::namespaced(&*self.namespace, &*self.name)
    }

    pub fn source(&self) -> Source {
        Source::one(SERVICES, self.key())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Service { service } => write!(f, "Service {}", service.key()),
            Self::Url { url } => write!(f, "{url}"),
        }
    }
}

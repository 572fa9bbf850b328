//! Admission webhooks: which requests fail while one is down, and where its server is.

use std::{collections::BTreeMap, fmt};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use serde::{Deserialize, de::IgnoredAny};

use super::metadata::or_default;
use crate::{Name, Resource};

const GROUP: &str = "admissionregistration.k8s.io";

pub const CONFIGURATIONS: [Resource; 2] = [
    Resource::new(GROUP, "v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations"),
    Resource::new(GROUP, "v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations"),
];

type Labels = BTreeMap<String, String>;

#[derive(Debug, Deserialize)]
pub struct Configuration {
    #[serde(default, deserialize_with = "or_default")]
    pub webhooks: Vec<Webhook>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Webhook {
    pub name: String,
    pub client_config: ClientConfig,
    failure_policy: Option<String>,
    match_policy: Option<String>,
    #[serde(deserialize_with = "or_default")]
    rules: Vec<Rule>,
    #[serde(deserialize_with = "or_default")]
    namespace_selector: LabelSelector,
    #[serde(deserialize_with = "or_default")]
    object_selector: LabelSelector,
    #[serde(deserialize_with = "or_default")]
    match_conditions: Vec<IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Rule {
    /// Only a ValidatingAdmissionPolicy has these. The caller matches them.
    pub resource_names: Vec<String>,
    operations: Vec<String>,
    api_groups: Vec<String>,
    api_versions: Vec<String>,
    resources: Vec<String>,
    scope: Option<String>,
}

/// The requests that a webhook or an admission policy is about.
pub struct Scope<'a> {
    pub rules: Vec<&'a Rule>,
    pub match_policy: Option<&'a str>,
    pub namespace_selector: &'a LabelSelector,
    pub object_selector: &'a LabelSelector,
    pub has_match_conditions: bool,
}

/// How the API server reaches a webhook or an aggregated API.
#[derive(Debug, Default, Deserialize)]
pub struct ClientConfig {
    pub service: Option<ServiceReference>,
    url: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct ServiceReference {
    pub namespace: String,
    pub name: String,
    pub port: Option<i32>,
}

/// A write, as admission sees it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub operation: Operation,
    pub resource: &'a Resource,
    pub is_namespaced: bool,
    /// The object's labels, if they are known.
    pub labels: Option<&'a Labels>,
    /// The labels of the object's namespace, or of the object if it is a Namespace, if they are known.
    pub namespace_labels: Option<&'a Labels>,
}

/// The patch that removes the last finalizer is an update, although it deletes the object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Update,
    Delete,
}

/// Whether a request has to pass a webhook or a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Required {
    Yes,
    No,
    /// It depends on labels that are not known.
    IfSelected,
    /// It depends on `matchConditions`, which only the API server can evaluate.
    IfConditionsMatch,
    /// The rules name another version, and apply only if that one is still served.
    IfOtherVersionIsServed,
}

impl Webhook {
    pub fn is_required_for(&self, request: Request) -> Required {
        if self.fails_closed() { self.scope().includes(request) } else { Required::No }
    }

    /// The API groups that its rules name.
    pub fn groups(&self) -> impl Iterator<Item = &str> {
        self.rules.iter().flat_map(|rule| &rule.api_groups).map(String::as_str)
    }

    pub fn fails_closed(&self) -> bool {
        self.failure_policy.as_deref() != Some("Ignore")
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope {
            rules: self.rules.iter().collect(),
            match_policy: self.match_policy.as_deref(),
            namespace_selector: &self.namespace_selector,
            object_selector: &self.object_selector,
            has_match_conditions: !self.match_conditions.is_empty(),
        }
    }

    /// Whether `error`, from the API server, says that this webhook could not be called.
    pub fn is_named_in(&self, error: &str) -> bool {
        error.contains(&format!("failed calling webhook \"{}\"", self.name))
    }
}

impl Scope<'_> {
    pub fn includes(&self, request: Request) -> Required {
        let Resource { group, version, .. } = request.resource;
        let rules = || self.rules.iter().filter(|rule| rule.matches(request));
        let has_version = rules().any(|rule| has(&rule.api_versions, version));
        let is_covered = has_version || (rules().next().is_some() && self.match_policy != Some("Exact"));
        // No webhook is called for the objects that configure admission.
        if !is_covered || group == GROUP {
            return Required::No;
        }
        // A namespaceSelector never skips a cluster-scoped object, except for a Namespace itself.
        let has_namespace = request.is_namespaced || request.resource.is(&super::NAMESPACES);
        let by_namespace =
            if has_namespace { selects(self.namespace_selector, request.namespace_labels) } else { Some(true) };
        match [by_namespace, selects(self.object_selector, request.labels)] {
            [Some(false), _] | [_, Some(false)] => Required::No,
            [None, _] | [_, None] => Required::IfSelected,
            _ if self.has_match_conditions => Required::IfConditionsMatch,
            _ if !has_version => Required::IfOtherVersionIsServed,
            _ => Required::Yes,
        }
    }
}

impl Rule {
    /// In any version.
    pub fn matches(&self, Request { operation, resource, is_namespaced, .. }: Request) -> bool {
        // `widgets/*` also matches a request without a subresource.
        let mut plurals = self.resources.iter().map(|it| it.strip_suffix("/*").unwrap_or(it));
        has(&self.operations, operation.as_str())
            && has(&self.api_groups, &resource.group)
            && plurals.any(|it| it == "*" || it == resource.plural)
            && self.scope.as_deref() != Some(if is_namespaced { "Cluster" } else { "Namespaced" })
    }
}

fn has(listed: &[String], wanted: &str) -> bool {
    listed.iter().any(|it| it == "*" || it == wanted)
}

/// Without the labels, only an empty selector is known to match.
pub fn selects(selector: &LabelSelector, labels: Option<&Labels>) -> Option<bool> {
    let Ok(selector) = Selector::try_from(selector.clone()) else { return Some(false) };
    labels.map(|labels| selector.matches(labels)).or(selector.selects_all().then_some(true))
}

impl Operation {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
        }
    }
}

impl ServiceReference {
    pub fn key(&self) -> Name {
        Name::namespaced(&*self.namespace, &*self.name)
    }
}

impl fmt::Display for ClientConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.service {
            Some(service) => write!(f, "Service {}", service.key()),
            None => f.write_str(self.url.as_deref().unwrap_or_default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_webhook_is_required_only_where_the_api_server_would_call_it() {
        let rule = |field: &str, value: Value| {
            let mut rule =
                json!({"operations": ["UPDATE"], "apiGroups": ["*"], "apiVersions": ["v1"], "resources": ["pods"]});
            rule[field] = value;
            json!([rule])
        };
        let cases = [
            (json!({}), Required::Yes),
            (json!({"failurePolicy": "Ignore"}), Required::No),
            (json!({"rules": rule("operations", json!(["DELETE"]))}), Required::No),
            (json!({"rules": rule("resources", json!(["pods/*"]))}), Required::Yes),
            (json!({"rules": rule("resources", json!(["pods/status"]))}), Required::No),
            (json!({"rules": rule("scope", json!("Cluster"))}), Required::No),
            (json!({"rules": rule("apiVersions", json!(["v2"]))}), Required::IfOtherVersionIsServed),
            (json!({"rules": rule("apiVersions", json!(["v2"])), "matchPolicy": "Exact"}), Required::No),
            (json!({"objectSelector": {"matchLabels": {"app": "web"}}}), Required::Yes),
            (json!({"objectSelector": {"matchLabels": {"app": "db"}}}), Required::No),
            (json!({"namespaceSelector": {"matchLabels": {"team": "a"}}}), Required::IfSelected),
            (json!({"matchConditions": [{}]}), Required::IfConditionsMatch),
        ];
        let labels = Labels::from([("app".to_owned(), "web".to_owned())]);
        let request = Request {
            operation: Operation::Update,
            resource: &super::super::PODS,
            is_namespaced: true,
            labels: Some(&labels),
            namespace_labels: None,
        };
        for (mut webhook, expected) in cases {
            webhook.as_object_mut().unwrap().entry("rules").or_insert(rule("scope", json!("*")));
            assert_eq!(Webhook::deserialize(&webhook).unwrap().is_required_for(request), expected, "{webhook}");
        }
    }
}

//! The cluster's roles and bindings, read as the RBAC authorizer reads them.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use outrigger_common::{
    CachedReads, Error, Name, ObjectRef, Resource, Source,
    kinds::{self, or_default},
};
use serde::Deserialize;

pub const GROUP: &str = "rbac.authorization.k8s.io";
pub const KINDS: [Resource; 4] =
    [kinds::CLUSTER_ROLES, kinds::ROLES, kinds::CLUSTER_ROLE_BINDINGS, kinds::ROLE_BINDINGS];

/// A role or a binding.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Wire {
    metadata: Labelled,
    #[serde(deserialize_with = "or_default")]
    rules: Vec<Rule>,
    aggregation_rule: Option<Aggregation>,
    role_ref: Option<Subject>,
    #[serde(deserialize_with = "or_default")]
    subjects: Vec<Subject>,
}

#[derive(Default, Deserialize)]
struct Labelled {
    #[serde(default, deserialize_with = "or_default")]
    labels: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Aggregation {
    #[serde(default, deserialize_with = "or_default")]
    cluster_role_selectors: Vec<LabelSelector>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Rule {
    #[serde(deserialize_with = "or_default")]
    pub api_groups: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub resources: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    resource_names: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    verbs: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(default)]
pub struct Subject {
    pub kind: String,
    #[serde(deserialize_with = "or_default")]
    pub namespace: String,
    pub name: String,
}

/// Only the rules that allow `update` or `patch` are kept.
pub struct Role {
    pub id: ObjectRef,
    pub rules: Vec<Rule>,
    /// Kubernetes' own roles, such as `admin`, say nothing of a controller.
    pub is_default: bool,
}

pub struct Binding {
    pub role: Rc<Role>,
    pub subjects: Vec<Subject>,
}

pub struct Rbac {
    /// By namespace, and `None` for the ClusterRoleBindings.
    pub bindings: BTreeMap<Option<String>, Vec<Binding>>,
    resource_names: BTreeSet<String>,
    pub failures: Vec<Error>,
}

type Parsed = (ObjectRef, Wire);

fn parse(id: ObjectRef, json: &str) -> serde_json::Result<Parsed> {
    let mut wire: Wire = serde_json::from_str(json)?;
    wire.rules.retain(|rule| ["update", "patch", "*"].iter().any(|verb| has(&rule.verbs, verb)));
    Ok((id, wire))
}

pub fn has(list: &[String], wanted: &str) -> bool {
    list.iter().any(|listed| listed == wanted)
}

impl Rbac {
    pub async fn read(reads: &CachedReads) -> Self {
        let lists = futures::future::join_all(KINDS.map(|resource| reads.list(Source::all(resource), parse))).await;
        let all = || lists.iter().flat_map(|listing| &listing.objects).map(|object| &**object);
        let cluster_roles: Vec<_> = all().filter(|(id, _)| id.resource().is(&kinds::CLUSTER_ROLES)).collect();
        let mut roles = BTreeMap::new();
        for role @ (id, wire) in all().filter(|(_, wire)| wire.role_ref.is_none()) {
            let is_default = wire.metadata.labels.contains_key("kubernetes.io/bootstrapping");
            roles.insert(
                id.key(),
                Rc::new(Role { id: id.clone(), rules: aggregated(role, &cluster_roles), is_default }),
            );
        }
        let mut bindings = BTreeMap::<_, Vec<_>>::new();
        for (id, Wire { role_ref, subjects, .. }) in all() {
            let Some(Subject { kind, name, .. }) = role_ref else { continue };
            let home = id.key().namespace.clone().filter(|_| kind == "Role");
            let Some(role) = roles.get(&Name { namespace: home, name: name.as_str().into() }) else { continue };
            let subjects = subjects.iter().map(|subject| subject.normalised(id.namespace())).collect();
            bindings.entry(id.namespace().map(Into::into)).or_default().push(Binding { role: role.clone(), subjects });
        }
        Self {
            bindings,
            resource_names: all().flat_map(|(_, it)| &it.rules).flat_map(|rule| rule.resource_names.clone()).collect(),
            failures: lists.iter().filter_map(|listing| listing.error.clone()).collect(),
        }
    }

    /// Whether a RoleBinding in this namespace could matter for the resource. One that makes a person `admin` can't.
    pub fn grants_in(&self, namespace: &str, resource: &Resource) -> bool {
        self.bindings.get(&Some(namespace.to_owned())).into_iter().flatten().any(|Binding { role, subjects }| {
            let is_for_pods = subjects.iter().any(|it| it.is_service_account() || it.name.starts_with("system:"));
            (is_for_pods || !role.is_default) && role.rules.iter().any(|rule| rule.covers_group(&resource.group))
        })
    }

    pub fn lists_name(&self, name: &str) -> bool {
        self.resource_names.contains(name)
    }
}

/// kube-controller-manager copies these rules into the role, but a dump of manifests shows the role before that.
fn aggregated(role: &Parsed, cluster_roles: &[&Parsed]) -> Vec<Rule> {
    let (mut rules, mut seen, mut waiting) = (Vec::new(), BTreeSet::new(), vec![role]);
    while let Some((id, wire)) = waiting.pop() {
        if !seen.insert(id.name()) {
            continue;
        }
        rules.extend_from_slice(&wire.rules);
        let selectors = wire.aggregation_rule.iter().flat_map(|rule| &rule.cluster_role_selectors);
        for selector in selectors.filter_map(|selector| Selector::try_from(selector.clone()).ok()) {
            waiting.extend(cluster_roles.iter().filter(|(_, other)| selector.matches(&other.metadata.labels)));
        }
    }
    rules
}

impl Rule {
    pub fn covers_group(&self, group: &str) -> bool {
        has(&self.api_groups, group) || has(&self.api_groups, "*")
    }

    pub fn covers_name(&self, name: &str) -> bool {
        self.resource_names.is_empty() || has(&self.resource_names, name)
    }
}

impl Subject {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Self {
        Self { kind: kind.to_owned(), namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub fn is_service_account(&self) -> bool {
        self.kind == "ServiceAccount"
    }

    /// The authorizer knows a ServiceAccount by its user name too.
    fn normalised(&self, home: Option<&str>) -> Self {
        let as_user = self.name.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':'));
        match (self.kind.as_str(), as_user) {
            ("User", Some((namespace, name))) => Self::new("ServiceAccount", namespace, name),
            ("ServiceAccount", _) if self.namespace.is_empty() => Self::new(&self.kind, home.unwrap_or(""), &self.name),
            ("ServiceAccount", _) => self.clone(),
            (kind, _) => Self::new(kind, "", &self.name),
        }
    }
}

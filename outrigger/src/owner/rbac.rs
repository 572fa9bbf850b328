//! Who may update a resource.

use std::collections::BTreeMap;

use k8s_openapi::api::rbac::v1::{PolicyRule, RoleRef, Subject};
use outrigger_common::{Error, Name, ObjectRef, Resource, Source, kinds, kinds::or_default};
use serde::Deserialize;

use super::workload::Workload;
use crate::reader::Reader;

const GROUP: &str = "rbac.authorization.k8s.io";
const ROLES: [Resource; 2] = [kinds::CLUSTER_ROLES, Resource::new(GROUP, "v1", "Role", "roles")];
const BINDINGS: [Resource; 2] = [
    Resource::new(GROUP, "v1", "ClusterRoleBinding", "clusterrolebindings"),
    Resource::new(GROUP, "v1", "RoleBinding", "rolebindings"),
];

#[derive(Deserialize)]
struct Role {
    #[serde(default, deserialize_with = "or_default")]
    rules: Vec<PolicyRule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Binding {
    role_ref: RoleRef,
    #[serde(default, deserialize_with = "or_default")]
    subjects: Vec<Subject>,
}

/// How much a rule says about who the resource's controller is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// A wildcard for the group, or a role such as `admin`. GitOps and backup tools have these.
    Broad,
    NamesGroup,
    /// It names `status` or `finalizers`, which people are seldom granted.
    NamesSubresource,
}

/// One subject of one binding.
pub struct Grant {
    pub role: ObjectRef,
    pub subject: Subject,
    /// `None` for the whole cluster.
    pub namespace: Option<String>,
    pub precision: Precision,
}

/// The grants of the roles in which `rate` finds a rule.
pub async fn grants(
    reader: &Reader,
    rate: impl Fn(&PolicyRule) -> Option<Precision>,
    failures: &mut Vec<Error>,
) -> Vec<Grant> {
    let mut roles = BTreeMap::new();
    for resource in ROLES {
        let listing = reader.list::<Role>(Source::all(resource)).await;
        failures.extend(listing.error.clone());
        for role in &listing.objects {
            let is_default = role.metadata.labels.contains_key("kubernetes.io/bootstrapping");
            let best = role.fields.rules.iter().filter_map(&rate).max();
            roles.extend(best.map(|best| {
                (role.id.key().clone(), (role.id.clone(), if is_default { Precision::Broad } else { best }))
            }));
        }
    }
    let mut grants = Vec::new();
    for resource in BINDINGS {
        let listing = reader.list::<Binding>(Source::all(resource)).await;
        failures.extend(listing.error.clone());
        for binding in &listing.objects {
            let (Binding { role_ref, subjects }, namespace) = (&binding.fields, binding.id.namespace());
            let home = namespace.filter(|_| role_ref.kind == "Role").map(Into::into);
            let Some((role, precision)) = roles.get(&Name { namespace: home, name: role_ref.name.as_str().into() })
            else {
                continue;
            };
            grants.extend(subjects.iter().map(|subject| Grant {
                role: role.clone(),
                subject: Subject {
                    namespace: subject.namespace.clone().or(namespace.map(str::to_owned)),
                    ..subject.clone()
                },
                namespace: namespace.map(str::to_owned),
                precision: *precision,
            }));
        }
    }
    grants
}

pub fn may_write(rule: &PolicyRule) -> bool {
    rule.verbs.iter().any(|verb| ["update", "patch", "*"].contains(&verb.as_str()))
}

/// `None` if the rule does not allow an update of `resource` or of its subresources.
pub fn precision(rule: &PolicyRule, resource: &Resource) -> Option<Precision> {
    let has = |list: &Option<Vec<String>>, wanted: &str| list.iter().flatten().any(|listed| listed == wanted);
    let names_subresource =
        ["status", "finalizers"].iter().any(|part| has(&rule.resources, &format!("{}/{part}", resource.plural)));
    if !may_write(rule) || !(names_subresource || has(&rule.resources, &resource.plural) || has(&rule.resources, "*")) {
        return None;
    }
    match (has(&rule.api_groups, &resource.group), names_subresource) {
        (true, true) => Some(Precision::NamesSubresource),
        (true, false) => Some(Precision::NamesGroup),
        (false, _) => has(&rule.api_groups, "*").then_some(Precision::Broad),
    }
}

impl Grant {
    pub fn is_for(&self, workload: &Workload) -> bool {
        let (namespace, account) = (workload.id().namespace().unwrap_or_default(), workload.service_account());
        let Subject { kind, name, .. } = &self.subject;
        match kind.as_str() {
            "ServiceAccount" => name == account && self.subject.namespace.as_deref() == Some(namespace),
            "User" => {
                name.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':'))
                    == Some((namespace, account))
            }
            _ => {
                ["system:serviceaccounts", "system:authenticated"].contains(&name.as_str())
                    || name.strip_prefix("system:serviceaccounts:") == Some(namespace)
            }
        }
    }

    pub fn reaches(&self, object: &ObjectRef) -> bool {
        self.namespace.is_none() || self.namespace.as_deref() == object.namespace()
    }
}

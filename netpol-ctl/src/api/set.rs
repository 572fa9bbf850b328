//! The spec of a NetworkPolicySet.

use std::collections::BTreeSet;

use outrigger_common::{Resource, kinds::or_default, text::quoted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    field::{Checked, each, require, within},
    reference::References,
    selector::{Labels, NullableLabels, Selector, check_labels, labels},
    spec::PolicySpec,
    syntax,
};

pub const SETS: Resource = Resource::new("outrigger.dev", "v1alpha1", "NetworkPolicySet", "networkpolicysets");

const MOST_POLICIES: usize = 200;
/// Half of the API server's limit for an object's annotations, which leaves room for ours and other people's.
const MOST_ANNOTATION_BYTES: usize = 128 << 10;

/// Keeps a list of NetworkPolicies in place in every namespace that it selects.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NetworkPolicySet {
    /// The policies, and the namespaces that get them. If the spec has an unknown field, the set becomes Ready=False
    /// and none of its policies is changed.
    pub spec: SetSpec,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a map with policies")]
pub struct SetSpec {
    /// Selects namespaces by label, and must not be empty. The namespaces kube-* and openshift-*, and the controller's
    /// own, are selected only if the selector names them with the label kubernetes.io/metadata.name.
    pub namespace_selector: Option<Selector>,
    /// Selects every namespace except kube-*, openshift-* and the controller's own. Use it instead of
    /// namespaceSelector.
    #[serde(default, deserialize_with = "or_default")]
    pub all_namespaces: bool,
    /// The NetworkPolicies to create in each selected namespace. If you remove an entry from this list, its
    /// NetworkPolicies are deleted, except where onDeselect keeps them.
    #[schemars(length(max = MOST_POLICIES))]
    pub policies: Vec<Entry>,
    /// Take over an existing policy of the same name that no set manages. Defaults to false, which reports a Conflict
    /// instead.
    #[serde(default, deserialize_with = "or_default")]
    pub adopt: bool,
    /// Stop creating, restoring and deleting this set's policies. Defaults to false.
    #[serde(default, deserialize_with = "or_default")]
    pub suspend: bool,
    /// Whether to keep or delete a policy once the set's namespaceSelector, or the policy's own, no longer selects its
    /// namespace. Keep also keeps a policy that was removed from the set, where its replacement leaves the namespace
    /// out. Defaults to Keep.
    #[serde(default, deserialize_with = "or_default")]
    pub on_deselect: OnDeselect,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a map with name and spec")]
pub struct Entry {
    /// The NetworkPolicy's name, unique in the set.
    pub name: String,
    /// Limits this policy to some of the set's namespaces, and must not be empty. If the policy already exists in a
    /// namespace that this selector excludes, onDeselect decides whether it is kept.
    pub namespace_selector: Option<Selector>,
    /// Labels to set on the NetworkPolicy. Labels that others add are kept.
    #[serde(default, deserialize_with = "labels")]
    #[schemars(with = "NullableLabels")]
    pub labels: Labels,
    /// Annotations to set on the NetworkPolicy. Annotations that others add are kept.
    #[serde(default, deserialize_with = "labels")]
    #[schemars(with = "NullableLabels")]
    pub annotations: Labels,
    /// The spec of a networking.k8s.io/v1 NetworkPolicy.
    pub spec: PolicySpec,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum OnDeselect {
    #[default]
    Keep,
    Delete,
}

pub const ONE_SCOPE: &str = "set either namespaceSelector or allNamespaces: true";
pub const NO_EMPTY_SELECTOR: &str = "an empty selector is refused; set allNamespaces: true if you mean that";

impl NetworkPolicySet {
    pub fn check(&self) -> Checked {
        within("spec", self.spec.check())
    }
}

impl SetSpec {
    fn check(&self) -> Checked {
        require(self.namespace_selector.is_some() != self.all_namespaces, "", ONE_SCOPE)?;
        check_scope(self.namespace_selector.as_ref(), NO_EMPTY_SELECTOR)?;
        let count = self.policies.len();
        require(count <= MOST_POLICIES, "policies", format!("has {count} entries, and the limit is {MOST_POLICIES}"))?;
        let mut names = BTreeSet::new();
        each("policies", &self.policies, |entry| {
            require(names.insert(&entry.name), "name", format!("{} appears twice", quoted(&entry.name)))?;
            entry.check()
        })
    }
}

impl Entry {
    fn check(&self) -> Checked {
        within("name", syntax::object_name(&self.name, 253))?;
        check_scope(
            self.namespace_selector.as_ref(),
            "an empty selector is refused; leave it out to use all of the set's namespaces",
        )?;
        within("labels", check_labels(&self.labels, References::Refused).and(check_not_ours(&self.labels)))?;
        // The API server ignores case in the keys of annotations.
        within("annotations", self.annotations.keys().try_for_each(|key| syntax::key(&key.to_ascii_lowercase())))?;
        within("annotations", check_not_ours(&self.annotations))?;
        let bytes: usize = self.annotations.iter().map(|(key, value)| key.len() + value.len()).sum();
        let limit = format!("are larger than the limit of {} KiB", MOST_ANNOTATION_BYTES >> 10);
        require(bytes <= MOST_ANNOTATION_BYTES, "annotations", limit)?;
        within("spec", self.spec.check(References::Allowed))
    }
}

fn check_scope(selector: Option<&Selector>, if_empty: &str) -> Checked {
    let check =
        |selector: &Selector| require(!selector.is_empty(), "", if_empty).and(selector.check(References::Refused));
    within("namespaceSelector", selector.map_or(Ok(()), check))
}

fn check_not_ours(declared: &Labels) -> Checked {
    declared
        .keys()
        .try_for_each(|key| require(!key.starts_with("outrigger.dev/"), key, "the controller sets these keys"))
}

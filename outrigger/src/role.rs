//! The read-only ClusterRoles that `outrigger rbac` prints.
//!
//! A custom resource can hold credentials, as Dex's signing keys do, and nothing marks it as such. So by default one is
//! included only if a command needs it, or if its authors have added it to the `view` role.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::rbac::v1::{ClusterRole, PolicyRule};
use kube::api::ObjectMeta;
use outrigger_common::{
    Error, Name, Resource,
    discovery::Served,
    kinds::{CLUSTER_ROLES, is_built_in},
};
use outrigger_snapshot::GroupResource;

use crate::reader::Reader;

/// The custom resources that the controllers' plans read.
const CHECKED: [(&str, &str); 4] = [
    ("outrigger.dev", "finalizerguards networkpolicysets"),
    ("olm.operatorframework.io", "clustercatalogs clusterextensions"),
    ("operators.coreos.com", "catalogsources clusterserviceversions installplans operatorgroups subscriptions"),
    (
        "compliance.openshift.io",
        "compliancecheckresults compliancescans compliancesuites profilebundles profiles scansettingbindings \
         scansettings tailoredprofiles",
    ),
];

/// These resources are known to contain credentials, so they are in no role.
const CREDENTIALS: [(&str, &str); 5] = [
    ("", "secrets"),
    ("oauth.openshift.io", "oauthaccesstokens"),
    ("oauth.openshift.io", "oauthauthorizetokens"),
    ("oauth.openshift.io", "oauthclients"),
    ("oauth.openshift.io", "useroauthaccesstokens"),
];

/// It has a name of its own, so that applying it does not replace the role for the other commands.
pub fn for_impact() -> ClusterRole {
    role("outrigger-impact", &["list"], outrigger_impact::resources().map(|resource| GroupResource::from(&resource)))
}

/// The built-in resources, those that `view` may list, and those that the commands need even if they are installed later.
pub fn standard(reader: &Reader, view: &[PolicyRule]) -> ClusterRole {
    let harmless =
        listable(reader).filter(|served| is_built_in(&served.resource.group) || may_list(view, &served.resource));
    let checked =
        CHECKED.iter().flat_map(|(group, plurals)| plurals.split(' ').map(|plural| GroupResource::new(group, plural)));
    let resources = harmless.map(|served| served.resource.clone()).chain(outrigger_impact::resources());
    role("outrigger", &["get", "list"], resources.map(|resource| GroupResource::from(&resource)).chain(checked))
}

pub fn with_all_resources(reader: &Reader) -> ClusterRole {
    role("outrigger", &["get", "list"], listable(reader).map(|served| GroupResource::from(&served.resource)))
}

pub async fn rules_of_view(reader: &Reader) -> Result<Vec<PolicyRule>, Error> {
    let view = reader.get::<ClusterRole>(&CLUSTER_ROLES, Name::cluster("view")).await?;
    Ok(view.and_then(|view| view.fields.rules.clone()).unwrap_or_default())
}

/// Discovery leaves out subresources, such as `pods/exec` and `nodes/proxy`.
fn listable(reader: &Reader) -> impl Iterator<Item = &Served> {
    reader.discovery.resources.iter().filter(|served| served.supports("list"))
}

fn may_list(rules: &[PolicyRule], resource: &Resource) -> bool {
    let has = |names: &[String], wanted: &str| names.iter().any(|name| name == wanted || name == "*");
    rules.iter().any(|rule| {
        has(&rule.verbs, "list")
            && has(rule.api_groups.as_deref().unwrap_or_default(), &resource.group)
            && has(rule.resources.as_deref().unwrap_or_default(), &resource.plural)
            && rule.resource_names.as_ref().is_none_or(Vec::is_empty)
    })
}

fn role(name: &str, verbs: &[&str], resources: impl Iterator<Item = GroupResource>) -> ClusterRole {
    let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
    for GroupResource { group, plural } in resources {
        if !CREDENTIALS.contains(&(&group, &plural)) && plural != "*" && group != "*" {
            groups.entry(group).or_default().insert(plural);
        }
    }
    let rules = groups.into_iter().map(|(group, plurals)| PolicyRule {
        api_groups: Some(vec![group]),
        resources: Some(Vec::from_iter(plurals)),
        verbs: verbs.iter().map(ToString::to_string).collect(),
        ..PolicyRule::default()
    });
    let metadata = ObjectMeta { name: Some(name.to_owned()), ..ObjectMeta::default() };
    ClusterRole { metadata, rules: Some(rules.collect()), aggregation_rule: None }
}

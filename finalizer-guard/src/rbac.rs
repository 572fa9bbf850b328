//! `finalizer-guard rbac`: the permissions that a guard adds to the controller's.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::rbac::v1::{ClusterRole, PolicyRule};
use kube::api::ObjectMeta;
use outrigger_common::{
    Fatal,
    manifest::{self, Manifest},
};

use crate::api::{GuardManifest, Spec};

const AGGREGATE: &str = "outrigger.dev/aggregate-to-finalizer-guard";

pub fn print(guards: &[Manifest<GuardManifest>]) -> Result<(), Fatal> {
    manifest::print_all(guards.iter().map(|guard| role(guard.object.name(), &guard.value.spec)))
}

fn role(guard: &str, spec: &Spec) -> ClusterRole {
    let mut groups: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for guarded in &spec.resources {
        groups.entry(guarded.group.to_string()).or_default().insert(guarded.resource.to_string());
    }
    let rules = groups.into_iter().map(|(group, resources)| PolicyRule {
        api_groups: Some(vec![group]),
        resources: Some(resources.into_iter().collect()),
        verbs: ["get", "list", "watch", "patch"].map(str::to_owned).into(),
        ..PolicyRule::default()
    });
    let metadata = ObjectMeta {
        name: Some(format!("outrigger-guard-{guard}")),
        labels: Some([(AGGREGATE.to_owned(), "true".to_owned())].into()),
        ..ObjectMeta::default()
    };
    ClusterRole { metadata, rules: Some(rules.collect()), aggregation_rule: None }
}

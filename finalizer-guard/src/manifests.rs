//! The manifests that `finalizer-guard crd` and `finalizer-guard rbac` print.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::rbac::v1::{ClusterRole, PolicyRule};
use kube::api::ObjectMeta;
use outrigger_common::{Fatal, manifest};

use crate::{
    api::{self, Spec},
    flags::Files,
};

const AGGREGATE: &str = "outrigger.dev/aggregate-to-finalizer-guard";

/// Prints the CustomResourceDefinition of FinalizerGuard. A test generates the file, which keeps the code that builds
/// schemas out of the image.
pub fn print_crd() -> Result<(), Fatal> {
    manifest::print_text(include_str!("../../kustomize/base/finalizer-guard/crd.yaml"))
}

/// Prints the ClusterRole that each guard in the files needs.
pub fn print_roles(files: &Files) -> Result<(), Fatal> {
    let guards = api::read(&files.filename)?;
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

#[cfg(test)]
mod tests {
    use kube::CustomResourceExt;
    use testkit::tools;

    use crate::api::FinalizerGuard;

    #[test]
    fn the_committed_crd_is_generated_from_the_types() {
        let mut crd = FinalizerGuard::crd();
        // A field that strays to the top level has to reach the controller, which refuses it.
        for schema in crd.spec.versions.iter_mut().filter_map(|it| it.schema.as_mut()?.open_api_v3_schema.as_mut()) {
            schema.x_kubernetes_preserve_unknown_fields = Some(true);
        }
        let generated = outrigger_common::manifest::yaml(&crd).unwrap();
        tools::assert_golden(&tools::repo("kustomize/base/finalizer-guard/crd.yaml"), &generated);
    }
}

//! The manifests that `finalizer-guard crd` and `finalizer-guard rbac` print.

use std::collections::{BTreeMap, BTreeSet};

use outrigger_common::{Fatal, manifest};
use serde_json::json;

use crate::{
    api::{self, Spec},
    flags::Files,
};

const AGGREGATE: &str = "outrigger.dev/aggregate-to-finalizer-guard";

/// Prints the CustomResourceDefinition of FinalizerGuard. A test generates the file, which keeps the code that builds
/// schemas out of the image.
pub fn print_crd() -> Result<(), Fatal> {
    // A link into kustomize/, because `cargo package` takes only what is in the crate's folder.
    manifest::print_text(include_str!("../crd.yaml"))
}

/// Prints the ClusterRole that each guard in the files needs.
pub fn print_roles(files: &Files) -> Result<(), Fatal> {
    let guards = api::read(&files.filename)?;
    let roles: Vec<_> = guards.iter().map(|guard| role(guard.object.name(), &guard.value.spec)).collect();
    manifest::print_text(&roles.join("---\n"))
}

/// JSON values are valid YAML, and a template keeps a YAML serializer out of the image.
fn role(guard: &str, spec: &Spec) -> String {
    let mut groups: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for guarded in &spec.resources {
        groups.entry(guarded.group.to_string()).or_default().insert(guarded.resource.to_string());
    }
    let name = json!(format!("outrigger-guard-{guard}"));
    let head = format!(
        "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\n\
         metadata:\n  name: {name}\n  labels:\n    {AGGREGATE}: \"true\"\nrules:\n"
    );
    groups.into_iter().fold(head, |role, (group, resources)| {
        format!(
            "{role}- apiGroups: {}\n  resources: {}\n  verbs: [get, list, watch, patch]\n",
            json!([group]),
            json!(resources)
        )
    })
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

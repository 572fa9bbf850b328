//! Generates the FinalizerGuards that would remove such finalizers automatically.

use std::collections::{BTreeMap, BTreeSet};

use finalizer_guard::PLACEHOLDER;
use outrigger_common::{Diagnosis, Fatal, Finalizer, Resource, kinds};
use serde::Serialize;
use serde_json::json;

use super::reason;

const PREFACE: &str = "\
# Apply this while the operator is installed, and check first that spec.operators names all its workloads.
# `finalizer-guard rbac -f FILE` prints the role that it needs.
";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Operator<'a> {
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
}

/// YAML with a guard for each operator. `None` if no operator's finalizer is among `blockers`.
pub fn manifests<'a>(blockers: impl IntoIterator<Item = &'a Diagnosis>) -> Result<Option<String>, Fatal> {
    let mut guards = BTreeMap::<_, BTreeMap<&Resource, BTreeSet<_>>>::new();
    for blocker in blockers {
        let is_in_cluster = match blocker.reason {
            reason::CONTROLLER_UNKNOWN => blocker.finalizer.as_ref().is_some_and(|it| !it.workloads.is_empty()),
            other => reason::CONTROLLERS.contains(&other),
        };
        let finalizer =
            blocker.finalizer.as_ref().filter(|it| is_in_cluster && !finalizer_guard::is_protected(&it.name));
        let Some(Finalizer { name: finalizer, workloads, .. }) = finalizer else { continue };
        let guardable = workloads
            .iter()
            .filter(|one| [kinds::DEPLOYMENTS, kinds::STATEFUL_SETS].iter().any(|it| it.is(one.resource())));
        let operators = guardable.map(|one| Operator {
            kind: &one.resource().kind,
            namespace: one.namespace().unwrap_or(PLACEHOLDER),
            name: one.name(),
        });
        let operators: BTreeSet<_> = operators.collect();
        // If no workload is known, each finalizer may belong to a different operator.
        let name = operators.first().map_or(finalizer.as_str(), |operator| operator.name);
        guards.entry((name, operators)).or_default().entry(blocker.object.resource()).or_default().insert(finalizer);
    }
    let (mut documents, mut names) = (Vec::new(), BTreeSet::new());
    for ((name, mut operators), resources) in guards {
        if operators.is_empty() {
            operators.insert(Operator { kind: "Deployment", namespace: PLACEHOLDER, name: PLACEHOLDER });
        }
        let resources = resources.iter().map(|(resource, finalizers)| {
            json!({"group": resource.group, "resource": resource.plural, "finalizers": finalizers})
        });
        let mut name = guard_name(name);
        if !names.insert(name.clone()) {
            name = format!("{name}-{}", documents.len() + 1);
        }
        documents.push(serde_saphyr::to_string(&json!({
            "apiVersion": "outrigger.dev/v1alpha1", "kind": "FinalizerGuard", "metadata": {"name": name},
            "spec": {"operators": operators, "resources": resources.collect::<Vec<_>>()},
        }))?);
    }
    Ok((!documents.is_empty()).then(|| PREFACE.to_owned() + &documents.join("---\n")))
}

fn guard_name(text: &str) -> String {
    let name: String = text.to_ascii_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    name.chars().take(58).collect::<String>().trim_matches('-').to_owned()
}

//! Known operators, and what removing each of their finalizers skips. The data is in `data/finalizers.yaml`.

use std::{collections::BTreeMap, sync::LazyLock};

use finalizer_guard::owner::{Hints, KnownWorkload};
use outrigger_common::{Resource, text::glob};
use serde::Deserialize;

/// A test makes sure that the file parses.
static OPERATORS: LazyLock<Vec<Operator>> = LazyLock::new(|| parse().unwrap_or_default());

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Operator {
    name: String,
    workloads: Vec<KnownWorkload>,
    #[serde(default)]
    components: Vec<KnownWorkload>,
    #[serde(default)]
    may_run_outside: bool,
    #[serde(default, rename = "unchecked")]
    _unchecked: Vec<String>,
    finalizers: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    names: Vec<String>,
    /// By API group.
    kinds: BTreeMap<String, Vec<String>>,
    removed_by: Option<Vec<String>>,
    #[serde(flatten)]
    cleanup: Cleanup,
    caution: Option<String>,
    risk: Risk,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Cleanup {
    CleansUp(String),
    /// It deletes workloads or data, so bringing the operator back is not harmless either.
    Deletes(String),
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
enum Risk {
    Harmless,
    LeavesObjects,
    LeaksExternal,
    Outage,
    DataLoss,
}

/// What the catalogue has on one finalizer.
#[derive(Clone, Copy)]
pub struct Known {
    operator: &'static Operator,
    /// `None` if the finalizer is known only on other kinds.
    entry: Option<&'static Entry>,
}

fn parse() -> Result<Vec<Operator>, serde_saphyr::Error> {
    #[derive(Deserialize)]
    struct File {
        operators: Vec<Operator>,
    }

    serde_saphyr::from_str(include_str!("../../data/finalizers.yaml")).map(|file: File| file.operators)
}

/// Of several entries for this finalizer on this kind, it takes the one with the worst risk.
pub fn find(resource: &Resource, finalizer: &str) -> Option<Known> {
    let is_for_kind = |(group, kinds): (&String, &Vec<String>)| {
        glob(group, &resource.group) && kinds.iter().any(|kind| glob(kind, &resource.kind))
    };
    let entries = OPERATORS.iter().flat_map(|operator| operator.finalizers.iter().map(move |entry| (operator, entry)));
    let named = entries.filter(|(_, entry)| entry.names.iter().any(|name| glob(name, finalizer)));
    let known =
        named.map(|(operator, it)| Known { operator, entry: Some(it).filter(|it| it.kinds.iter().any(is_for_kind)) });
    known.max_by_key(|known| known.entry.map(|entry| entry.risk))
}

/// What removing the finalizer does, in sentences.
pub fn effect_of_removal(known: Option<Known>) -> String {
    let Some(Known { operator, entry: Some(entry) }) = known else {
        return "Removing this finalizer skips its cleanup, which is unknown and could be anything.".to_owned();
    };
    let effect = match &entry.cleanup {
        Cleanup::CleansUp(work) => {
            format!("Removing this finalizer skips the cleanup of {}, which {work}.", operator.name)
        }
        Cleanup::Deletes(what) => format!("Removing this finalizer keeps {what}."),
    };
    let risk = match entry.risk {
        Risk::Harmless | Risk::LeavesObjects => None,
        Risk::LeaksExternal => Some("What stays behind can be outside this cluster, and can cost money."),
        Risk::Outage => Some("This can cause an outage."),
        Risk::DataLoss => Some("This can lose data."),
    };
    [Some(&*effect), entry.caution.as_deref(), risk].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

impl Known {
    /// What the controller deletes once it runs, if that is a workload or data.
    pub fn deletes(self) -> Option<&'static str> {
        match &self.entry?.cleanup {
            Cleanup::Deletes(what) => Some(what),
            Cleanup::CleansUp(_) => None,
        }
    }

    pub fn hints(self) -> Hints {
        let Operator { name, workloads, components, may_run_outside, .. } = self.operator;
        let removed_by = self.entry.and_then(|entry| entry.removed_by.as_ref());
        let removes_it = |workload: &KnownWorkload| removed_by.is_none_or(|names| names.contains(&workload.name));
        let (controllers, siblings): (Vec<_>, Vec<_>) = workloads.iter().cloned().partition(removes_it);
        Hints {
            operator: name.clone(),
            controllers,
            components: [siblings, components.clone()].concat(),
            may_run_outside: *may_run_outside || workloads.is_empty(),
            ..Hints::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_parses_and_each_finalizer_is_removed_by_a_listed_workload() {
        let operators = parse().unwrap();
        assert!(operators.len() >= 50);
        for Operator { workloads, finalizers, .. } in &operators {
            let removers = finalizers.iter().flat_map(|entry| entry.removed_by.iter().flatten());
            assert_eq!(removers.into_iter().find(|name| workloads.iter().all(|it| it.name != **name)), None);
        }
    }

    #[test]
    fn the_effect_of_a_removal_includes_other_clusters_and_the_garbage_collector() {
        let cases = [
            (
                "argoproj.io",
                "Application",
                "resources-finalizer.argocd.argoproj.io",
                "keeps what the Application deployed",
            ),
            ("helm.toolkit.fluxcd.io", "HelmRelease", "finalizers.fluxcd.io", "outside this cluster"),
            ("operator.tigera.io", "Installation", "tigera.io/operator-cleanup", "deletes calico-node"),
            ("rabbitmq.com", "RabbitmqCluster", "deletion.finalizers.rabbitmqclusters.rabbitmq.com", "can lose data"),
            ("", "ConfigMap", "finalizer.keda.sh", "could be anything"),
            ("keda.sh", "ScaledJob", "example.com/cleanup", "could be anything"),
        ];
        for (group, kind, finalizer, expected) in cases {
            let effect = effect_of_removal(find(&Resource::discovered(group, "v1", kind, ""), finalizer));
            assert!(effect.contains(expected), "{effect}");
        }
    }
}

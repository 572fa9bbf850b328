//! Known operators, and what removing each of their finalizers skips. The data is in `data/finalizers.yaml`.

use std::{collections::BTreeMap, sync::LazyLock};

use outrigger_common::Resource;
use serde::Deserialize;

/// A test makes sure that the file parses.
static OPERATORS: LazyLock<Vec<Operator>> = LazyLock::new(|| parse().unwrap_or_default());

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Operator {
    pub name: String,
    pub workloads: Vec<DefaultWorkload>,
    #[serde(default)]
    may_run_outside: bool,
    pub note: Option<String>,
    #[serde(default)]
    unchecked: Vec<String>,
    pub finalizers: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DefaultWorkload {
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    names: Vec<String>,
    /// By API group.
    pub kinds: BTreeMap<String, Vec<String>>,
    cleans_up: String,
    risk: Risk,
    #[serde(default)]
    destructive: bool,
    #[serde(default)]
    unchecked: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
enum Risk {
    Harmless,
    LeavesObjects,
    LeaksExternal,
    DataLoss,
}

fn parse() -> Result<Vec<Operator>, serde_saphyr::Error> {
    #[derive(Deserialize)]
    struct File {
        operators: Vec<Operator>,
    }

    serde_saphyr::from_str(include_str!("../../data/finalizers.yaml")).map(|file: File| file.operators)
}

/// The entries with this finalizer, on whichever kind.
pub fn by_name(finalizer: &str) -> impl Iterator<Item = (&'static Operator, &'static Entry)> {
    let entries = OPERATORS.iter().flat_map(|operator| operator.finalizers.iter().map(move |entry| (operator, entry)));
    entries.filter(move |(_, entry)| entry.names.iter().any(|name| glob(name, finalizer)))
}

/// The entry for this finalizer on this kind. Of several, it is the one with the worst risk.
pub fn entry(resource: &Resource, finalizer: &str) -> Option<(&'static Operator, &'static Entry)> {
    let is_for_kind = |(group, kinds): (&String, &Vec<String>)| {
        glob(group, &resource.group) && kinds.iter().any(|kind| glob(kind, &resource.kind))
    };
    by_name(finalizer).filter(|(_, entry)| entry.kinds.iter().any(is_for_kind)).max_by_key(|(_, entry)| entry.risk)
}

/// What removing the finalizer skips, and whether that needs `--accept-risk`.
pub fn consequence(resource: &Resource, finalizer: &str) -> (String, bool) {
    let Some((operator, entry)) = entry(resource, finalizer) else {
        return (
            "The catalogue does not know this finalizer on this kind, so its cleanup could be anything.".to_owned(),
            true,
        );
    };
    let risk = match entry.risk {
        Risk::Harmless => "Skipping that leaves nothing behind.",
        Risk::LeavesObjects => "Skipping that leaves objects in the cluster.",
        Risk::LeaksExternal => "Skipping that leaves something behind outside the cluster.",
        Risk::DataLoss => "Skipping that can lose data.",
    };
    // A workload of any kind in any namespace can match, so only its name and its labels matter.
    let is_checked = |field: &str| !operator.unchecked.iter().any(|unchecked| unchecked == field);
    let can_be_found =
        is_checked("name") || (is_checked("labels") && operator.workloads.iter().all(|one| !one.labels.is_empty()));
    let is_certain = entry.unchecked.is_empty() && can_be_found;
    let destructive = if entry.destructive { " The cleanup itself deletes workloads or data." } else { "" };
    let doubt = if is_certain { "" } else { " Parts of this catalogue entry have not been verified." };
    let text = format!("The cleanup of {}: {} {risk}{destructive}{doubt}", operator.name, entry.cleans_up);
    (text, entry.risk >= Risk::LeaksExternal || !is_certain)
}

impl Operator {
    /// Whether the operator may be running even if no workload is found.
    pub fn may_be_unseen(&self) -> bool {
        self.may_run_outside || self.workloads.is_empty()
    }
}

/// `*` matches any text.
pub fn glob(pattern: &str, text: &str) -> bool {
    let Some((prefix, rest)) = pattern.split_once('*') else { return pattern == text };
    let Some(text) = text.strip_prefix(prefix) else { return false };
    (0..=text.len()).filter_map(|start| text.get(start..)).any(|tail| glob(rest, tail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_parses() {
        assert!(parse().unwrap().len() >= 46);
    }

    #[test]
    fn only_a_checked_entry_whose_cleanup_stays_in_the_cluster_needs_no_accept_risk() {
        let cases = [
            ("keda.sh", "ScaledJob", "finalizer.keda.sh", false),
            ("keda.sh", "ScaledObject", "finalizer.keda.sh", false),
            ("install.istio.io", "IstioOperator", "istio-finalizer.install.istio.io", false),
            // Not on this kind, and not in the catalogue.
            ("", "ConfigMap", "finalizer.keda.sh", true),
            ("keda.sh", "ScaledJob", "example.com/cleanup", true),
            // External, and data loss by a pattern.
            ("acme.cert-manager.io", "Challenge", "acme.cert-manager.io/finalizer", true),
            ("ceph.rook.io", "CephCluster", "cephcluster.ceph.rook.io", true),
            // The cleanup is unchecked, and the workloads are.
            ("", "Pod", "kueue.x-k8s.io/managed", true),
            ("kiali.io", "Kiali", "kiali.io/finalizer", true),
        ];
        for (group, kind, finalizer, is_risky) in cases {
            assert_eq!(consequence(&Resource::discovered(group, "v1", kind, ""), finalizer).1, is_risky, "{finalizer}");
        }
    }
}

//! Who else may manage a Job, and the labels and annotations that show it.

use std::fmt;

use clap::ValueEnum;
use outrigger_common::Present;
use serde::Deserialize;

use super::retention::KeepFor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Manager {
    Cronjob,
    Owned,
    ManagedBy,
    Helm,
    Argocd,
    Flux,
    Kueue,
}

impl Manager {
    pub fn why_to_stay(self) -> &'static str {
        match self {
            Self::Cronjob => "its CronJob has history limits of its own",
            Self::Owned => "it has an owner, which may still need it or create it again",
            Self::ManagedBy => "spec.managedBy names another controller",
            Self::Helm => "Helm manages it, and --wait-for-jobs fails without it",
            Self::Argocd => "Argo CD manages it, and would run it again",
            Self::Flux => "Flux manages it, and would run it again or fail its release",
            Self::Kueue => "Kueue manages it, and would dispatch it again",
        }
    }
}

/// As `--include` spells it.
impl fmt::Display for Manager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

/// Any label or annotation that is not named here is skipped without being stored.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub annotations: Annotations,
    labels: Labels,
    owner_references: Vec<Owner>,
}

#[derive(Default, Deserialize)]
pub struct Annotations {
    #[serde(rename = "outrigger.dev/keep-for")]
    pub keep_for: Option<KeepFor>,
    #[serde(rename = "helm.sh/hook")]
    helm_hook: Present,
    #[serde(rename = "meta.helm.sh/release-name")]
    helm_release: Present,
    #[serde(rename = "argocd.argoproj.io/hook")]
    argocd_hook: Present,
    #[serde(rename = "argocd.argoproj.io/tracking-id")]
    argocd_tracking_id: Present,
}

#[derive(Default, Deserialize)]
struct Labels {
    #[serde(rename = "app.kubernetes.io/managed-by")]
    managed_by: Option<String>,
    #[serde(rename = "app.kubernetes.io/instance")]
    instance: Present,
    #[serde(rename = "argocd.argoproj.io/instance")]
    argocd_instance: Present,
    #[serde(rename = "kustomize.toolkit.fluxcd.io/name")]
    flux_kustomization: Present,
    #[serde(rename = "helm.toolkit.fluxcd.io/name")]
    flux_release: Present,
    #[serde(rename = "kueue.x-k8s.io/queue-name")]
    kueue_queue: Present,
    #[serde(rename = "kueue.x-k8s.io/prebuilt-workload-name")]
    kueue_workload: Present,
    #[serde(rename = "kueue.x-k8s.io/multikueue-origin")]
    kueue_origin: Present,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Owner {
    api_version: String,
    kind: String,
}

/// Every class that a Job with this metadata and `spec.managedBy` is in.
pub fn managers(metadata: &Metadata, managed_by: Option<&str>) -> Box<[Manager]> {
    let Metadata { annotations, labels, owner_references: owners, .. } = metadata;
    let any = |markers: &[Present]| markers.iter().any(Option::is_some);
    let is_cronjob = |owner: &Owner| owner.kind == "CronJob" && owner.api_version.starts_with("batch/");
    let tool = labels.managed_by.as_deref().map(str::to_ascii_lowercase);
    // Before 3.0, Argo CD's only marker is this label, which other tools set too. They also name
    // themselves, though; only kustomize leaves the applying to someone else.
    let bare_instance = labels
        .instance
        .filter(|_| tool.as_ref().is_none_or(|tool| tool.starts_with("kustomize") || tool.starts_with("argo")));
    let is_in = |class: &Manager| match class {
        Manager::Cronjob => owners.iter().any(is_cronjob),
        Manager::Owned => !owners.iter().all(is_cronjob),
        Manager::ManagedBy => managed_by.is_some_and(|controller| controller != "kubernetes.io/job-controller"),
        Manager::Helm => any(&[annotations.helm_hook, annotations.helm_release]) || tool.as_deref() == Some("helm"),
        Manager::Argocd => {
            any(&[annotations.argocd_hook, annotations.argocd_tracking_id, labels.argocd_instance, bare_instance])
        }
        Manager::Flux => any(&[labels.flux_kustomization, labels.flux_release]),
        Manager::Kueue => any(&[labels.kueue_queue, labels.kueue_workload, labels.kueue_origin]),
    };
    Manager::value_variants().iter().copied().filter(is_in).collect()
}

//! Who else may manage a Job or a pod, and the one table of their markers.
//!
//! A manager keeps track of its Jobs, and misses one that is deleted. A tool that only launches
//! Jobs, such as Spinnaker or Dagster, is not a manager.

use std::{borrow::Cow, fmt};

use clap::ValueEnum;

use super::{
    finish::Kind,
    marker::Marker,
    metadata::{KeyKind, Metadata},
    unknown_manager,
};

/// A class of Jobs or pods, as `--include` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Manager {
    Cronjob,
    ManualCronjob,
    Owned,
    ManagedBy,
    Helm,
    Argocd,
    Flux,
    Kueue,
    Terraform,
    Pulumi,
    Crossplane,
    Kapp,
    ConfigSync,
    Karmada,
    JenkinsX,
    Rancher,
    Kyverno,
    ConfigPolicy,
    InstanceLabel,
    #[value(name = "unknown-manager")]
    Unknown,
    Airflow,
    Spark,
    Prow,
    /// Deleting one of its pods at the wrong moment corrupts a scan's results.
    #[value(skip)]
    ComplianceOperator,
    /// The user's own markers, which apply for as long as their flag is set.
    #[value(skip)]
    Custom,
}

const BUILT_IN: &[(Manager, Marker)] = &[
    (Manager::Cronjob, Marker::CronJobOwner),
    (Manager::ManualCronjob, Marker::ManualCronJobOwner),
    (Manager::Owned, Marker::OtherOwner),
    (Manager::ManagedBy, Marker::SpecManagedBy),
    (Manager::Helm, annotation("helm.sh/hook")),
    (Manager::Helm, annotation("meta.helm.sh/release-name")),
    (Manager::Helm, label("app.kubernetes.io/managed-by=Helm")),
    (Manager::Argocd, annotation("argocd.argoproj.io/hook")),
    (Manager::Argocd, annotation("argocd.argoproj.io/tracking-id")),
    (Manager::Argocd, label("argocd.argoproj.io/instance")),
    (Manager::Argocd, label("app.kubernetes.io/managed-by=argocd")),
    // Argo CD can track by any label, but it always applies under one of these names.
    (Manager::Argocd, field_manager("argocd-controller")),
    (Manager::Argocd, field_manager("argocd-application-controller")),
    (Manager::Flux, label("kustomize.toolkit.fluxcd.io/name")),
    (Manager::Flux, label("helm.toolkit.fluxcd.io/name")),
    (Manager::Kueue, label("kueue.x-k8s.io/queue-name")),
    (Manager::Kueue, label("kueue.x-k8s.io/prebuilt-workload-name")),
    (Manager::Kueue, label("kueue.x-k8s.io/multikueue-origin")),
    // kubernetes_job names no field manager, so the API server takes the start of its User-Agent.
    (Manager::Terraform, field_manager("HashiCorp")),
    // kubernetes_manifest uses server-side apply.
    (Manager::Terraform, field_manager("Terraform")),
    (Manager::Pulumi, label("app.kubernetes.io/managed-by=pulumi")),
    // With server-side apply, the name has a random suffix.
    (Manager::Pulumi, field_manager("pulumi-kubernetes*")),
    (Manager::Crossplane, field_manager("crossplane-kubernetes-provider")),
    // With server-side apply, the name ends in that of the Object.
    (Manager::Crossplane, field_manager("provider-kubernetes/*")),
    (Manager::Kapp, annotation("kapp.k14s.io/identity")),
    (Manager::Kapp, label("kapp.k14s.io/app")),
    (Manager::ConfigSync, annotation("configmanagement.gke.io/managed=enabled")),
    (Manager::ConfigSync, label("app.kubernetes.io/managed-by=configmanagement.gke.io")),
    (Manager::Karmada, label("karmada.io/managed=true")),
    // The git operator starts a boot Job whenever it finds none with the latest commit in this label.
    (Manager::JenkinsX, label("git-operator.jenkins.io/commit-sha")),
    // K3s, RKE2 and Fleet record an owner in annotations.
    (Manager::Rancher, annotation("objectset.rio.cattle.io/owner-name")),
    (Manager::Rancher, annotation("objectset.rio.cattle.io/id")),
    (Manager::Rancher, label("helmcharts.helm.cattle.io/chart")),
    (Manager::Kyverno, label("generate.kyverno.io/policy-name")),
    (Manager::Kyverno, label("app.kubernetes.io/managed-by=kyverno")),
    (Manager::ConfigPolicy, field_manager("config-policy-controller")),
];

/// Tools that create pods with no owner reference, and then read their state.
const OF_PODS: &[(Manager, Marker)] = &[
    (Manager::ComplianceOperator, label("compliance.openshift.io/scan-name")),
    (Manager::ComplianceOperator, label("workload=profileparser")),
    // KubernetesExecutor and KubernetesPodOperator.
    (Manager::Airflow, label("airflow-worker")),
    (Manager::Airflow, label("kubernetes_pod_operator")),
    (Manager::Spark, label("spark-role")),
    (Manager::Prow, label("created-by-prow")),
];

const fn label(pattern: &'static str) -> Marker {
    Marker::Key(KeyKind::Label, Cow::Borrowed(pattern))
}

const fn annotation(pattern: &'static str) -> Marker {
    Marker::Key(KeyKind::Annotation, Cow::Borrowed(pattern))
}

const fn field_manager(name: &'static str) -> Marker {
    Marker::FieldManager(Cow::Borrowed(name))
}

impl Manager {
    pub fn can_be_included(self) -> bool {
        self.to_possible_value().is_some()
    }

    /// Whether its marker may also mean something else.
    pub fn is_uncertain(self) -> bool {
        matches!(self, Self::InstanceLabel | Self::Unknown)
    }

    pub fn why_to_stay(self) -> &'static str {
        match self {
            Self::Cronjob => "its CronJob has history limits of its own",
            Self::ManualCronjob => {
                "its reference to a CronJob lacks controller: true, so no history limit counts it, and Kubernetes deletes it only with the CronJob"
            }
            Self::Airflow => "Airflow reads the result of a task from it",
            Self::Spark => "Spark's launchers read the result of an application from it",
            Self::Prow => "Prow reads the result of a job from it, and deletes it itself",
            Self::ComplianceOperator => "compliance-operator acts on its state",
            Self::Owned => "it has an owner, which may still need it or create it again",
            Self::ManagedBy => "another controller runs it",
            Self::Helm => "Helm manages it, and --wait-for-jobs fails without it",
            Self::Argocd => "Argo CD manages it, and would run it again",
            Self::Flux => "Flux manages it, and would run it again or fail its release",
            Self::Kueue => "Kueue manages it, and would dispatch it again",
            Self::Terraform => "Terraform manages it, and would run it again",
            Self::Pulumi => "Pulumi manages it, and would run it again",
            Self::Crossplane => "Crossplane manages it, and would run it again",
            Self::Kapp => "kapp manages it, and would run it again",
            Self::ConfigSync => "Config Sync manages it, and would run it again",
            Self::Karmada => "Karmada manages it, and would run it again",
            Self::JenkinsX => "Jenkins X manages it, and would run it again",
            Self::Rancher => "K3s, RKE2 or Rancher manages it, and would run it again",
            Self::Kyverno => "Kyverno generated it, and would run it again if the rule synchronizes",
            Self::ConfigPolicy => "config-policy-controller created it, and would run it again",
            Self::Unknown => "it names an owner or a manager, which may run it again",
            Self::InstanceLabel => "its marker is ambiguous: Argo CD 2 tracks Jobs by it, but other tools set it too",
            Self::Custom => "one of the --managed-* flags matches it",
        }
    }
}

/// As `--include` spells it.
impl fmt::Display for Manager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

/// The markers of every class and the user's own, and which classes the user has included.
pub struct Markers {
    rows: Vec<(Manager, Marker)>,
    included: Vec<Manager>,
    /// The selectors of `-l`. Whoever selects Jobs by their manager knows that manager.
    selectors: Vec<String>,
}

/// A marker that keeps an object.
#[derive(Clone, Debug)]
pub enum Found {
    /// A row of [`Markers`].
    Known(usize),
    Unknown(Box<Marker>),
}

impl Markers {
    pub fn new(kind: Kind, included: &[Manager], custom: impl Iterator<Item = Marker>, selectors: &[String]) -> Self {
        let of_kind = if kind == Kind::Pod { OF_PODS } else { &[] };
        let rows = custom
            .map(|marker| (Manager::Custom, marker))
            .chain(of_kind.iter().chain(BUILT_IN).cloned())
            .chain([(Manager::InstanceLabel, Marker::InstanceLabel)]);
        let implied = included.iter().filter_map(|manager| match manager {
            Manager::Cronjob => Some(Manager::ManualCronjob),
            // Including Argo CD's Jobs also includes those that may be Argo CD's.
            Manager::Argocd => Some(Manager::InstanceLabel),
            _ => None,
        });
        Self {
            rows: rows.collect(),
            included: included.iter().copied().chain(implied).collect(),
            selectors: selectors.to_vec(),
        }
    }

    /// The first marker of each class that the object is in, unless the class is included.
    pub fn find(&self, metadata: &Metadata, spec_managed_by: Option<&str>) -> Box<[Found]> {
        let rows = self.rows.iter().enumerate().filter(|(_, (_, marker))| marker.is_on(metadata, spec_managed_by));
        let mut found: Vec<_> = rows.map(|(row, (manager, _))| (Found::Known(row), *manager)).collect();
        found.dedup_by_key(|(_, manager)| *manager);
        // Nothing is ambiguous about a Job that is known to be Argo CD's.
        if found.iter().any(|(_, manager)| *manager == Manager::Argocd) {
            found.retain(|(_, manager)| *manager != Manager::InstanceLabel);
        }
        // If we know who manages it, a key that names a manager names that one.
        if found.iter().all(|(_, manager)| manager.is_uncertain()) {
            let unknown = unknown_manager::marker(metadata, &self.selectors);
            found.extend(unknown.map(|marker| (Found::Unknown(marker.into()), Manager::Unknown)));
        }
        found.into_iter().filter(|(_, manager)| !self.included.contains(manager)).map(|(found, _)| found).collect()
    }

    /// The object's first marker that `--include` can't override: the user's own, or compliance-operator's.
    pub fn find_unconditional(&self, metadata: &Metadata) -> Box<[Found]> {
        let row =
            self.rows.iter().position(|(manager, marker)| !manager.can_be_included() && marker.is_on(metadata, None));
        row.map(Found::Known).into_iter().collect()
    }

    pub fn get<'a>(&'a self, found: &'a Found) -> Option<(Manager, &'a Marker)> {
        match found {
            Found::Known(row) => self.rows.get(*row).map(|(manager, marker)| (*manager, marker)),
            Found::Unknown(marker) => Some((Manager::Unknown, marker)),
        }
    }
}

//! The kinds that a snapshot can hold without a CustomResourceDefinition to describe them.

use std::{fmt, sync::LazyLock};

use kube::core::{ApiResource, GroupVersionKind};
use outrigger_common::Resource;

/// A resource at any version. A snapshot holds each object at the one version that was collected.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupResource {
    pub group: String,
    pub plural: String,
}

impl GroupResource {
    /// Parses `jobs.batch` or `pods`.
    pub fn parse(name: &str) -> Self {
        let (plural, group) = name.split_once('.').unwrap_or((name, ""));
        Self::new(group, plural)
    }

    pub fn new(group: &str, plural: &str) -> Self {
        Self { group: group.to_owned(), plural: plural.to_owned() }
    }

    pub(crate) fn namespaces() -> Self {
        Self::parse("namespaces")
    }

    pub(crate) fn crds() -> Self {
        Self::parse("customresourcedefinitions.apiextensions.k8s.io")
    }

    /// Whether a list of CRDs can prove that this resource is not served.
    pub(crate) fn is_custom(&self) -> bool {
        self.group.contains('.') && !self.group.ends_with(".k8s.io")
    }
}

impl From<&Resource> for GroupResource {
    fn from(resource: &Resource) -> Self {
        Self::new(&resource.group, &resource.plural)
    }
}

impl fmt::Display for GroupResource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.plural, if self.group.is_empty() { "" } else { "." }, self.group)
    }
}

/// What discovery says of a resource.
#[derive(Clone, Debug)]
pub(crate) struct Served {
    pub versions: Vec<String>,
    pub kind: String,
    pub namespaced: bool,
    pub short_names: Vec<String>,
}

/// The `apiVersion` and `kind` of an object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ObjectType {
    pub group: String,
    pub version: String,
    pub kind: String,
}

impl ObjectType {
    pub fn new(api_version: &str, kind: &str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self { group: group.to_owned(), version: version.to_owned(), kind: kind.to_owned() }
    }

    /// The usual plural. Only a CRD can say that a kind has another.
    pub fn resource(&self) -> GroupResource {
        GroupResource::new(&self.group, &plural(&self.kind))
    }
}

pub(crate) fn plural(kind: &str) -> String {
    ApiResource::from_gvk(&GroupVersionKind::gvk("", "", kind)).plural
}

/// An API version, its namespaced kinds and its cluster-scoped kinds.
const BUILT_IN: [(&str, &str, &str); 16] = [
    (
        "v1",
        "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController \
         ResourceQuota Secret Service ServiceAccount",
        "Namespace Node PersistentVolume",
    ),
    (
        "admissionregistration.k8s.io/v1",
        "",
        "MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding \
         ValidatingWebhookConfiguration",
    ),
    ("apiextensions.k8s.io/v1", "", "CustomResourceDefinition"),
    ("apiregistration.k8s.io/v1", "", "APIService"),
    ("apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""),
    ("autoscaling/v2", "HorizontalPodAutoscaler", ""),
    ("batch/v1", "CronJob Job", ""),
    ("certificates.k8s.io/v1", "", "CertificateSigningRequest"),
    ("coordination.k8s.io/v1", "Lease", ""),
    ("discovery.k8s.io/v1", "EndpointSlice", ""),
    ("networking.k8s.io/v1", "Ingress NetworkPolicy", "IngressClass"),
    ("node.k8s.io/v1", "", "RuntimeClass"),
    ("policy/v1", "PodDisruptionBudget", ""),
    ("rbac.authorization.k8s.io/v1", "Role RoleBinding", "ClusterRole ClusterRoleBinding"),
    ("scheduling.k8s.io/v1", "", "PriorityClass"),
    ("storage.k8s.io/v1", "CSIStorageCapacity", "CSIDriver CSINode StorageClass VolumeAttachment"),
];

const SHORT_NAMES: &str = "ConfigMap=cm CronJob=cj CustomResourceDefinition=crd CustomResourceDefinition=crds \
    DaemonSet=ds Deployment=deploy Endpoints=ep HorizontalPodAutoscaler=hpa Ingress=ing Namespace=ns NetworkPolicy=netpol \
    Node=no PersistentVolume=pv PersistentVolumeClaim=pvc Pod=po PodDisruptionBudget=pdb ReplicaSet=rs \
    ReplicationController=rc ResourceQuota=quota Service=svc ServiceAccount=sa StatefulSet=sts StorageClass=sc";

/// The resources that every cluster serves.
pub(crate) fn built_in() -> impl Iterator<Item = &'static (GroupResource, Served)> {
    static RESOURCES: LazyLock<Vec<(GroupResource, Served)>> = LazyLock::new(|| parse_built_in().collect());
    RESOURCES.iter()
}

fn parse_built_in() -> impl Iterator<Item = (GroupResource, Served)> {
    BUILT_IN.into_iter().flat_map(|(api_version, namespaced, cluster_scoped)| {
        let kinds = |names: &'static str, namespaced| names.split_whitespace().map(move |kind| (kind, namespaced));
        kinds(namespaced, true).chain(kinds(cluster_scoped, false)).map(move |(kind, namespaced)| {
            let of = ObjectType::new(api_version, kind);
            let short_names = SHORT_NAMES.split(' ').filter_map(|pair| pair.strip_prefix(kind)?.strip_prefix('='));
            let short_names = short_names.map(str::to_owned).collect();
            (of.resource(), Served { versions: vec![of.version], kind: of.kind, namespaced, short_names })
        })
    })
}

pub(crate) fn built_in_by_plural(plural: &str) -> Option<GroupResource> {
    built_in().map(|(resource, _)| resource).find(|resource| resource.plural == plural).cloned()
}

/// Whether a folder's name could be an API group.
pub(crate) fn is_group(name: &str) -> bool {
    name.contains('.') || BUILT_IN.iter().any(|(api_version, ..)| api_version.split('/').next() == Some(name))
}

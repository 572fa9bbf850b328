//! What we know of Kubernetes' own kinds, for the controllers and the CLI alike.

mod metadata;
pub mod pod;
pub mod webhook;
pub mod workload;

pub use self::metadata::{Lifetime, ManagedFields, ObservedCondition, Present, or_default};
use crate::Resource;

pub const API_SERVICES: Resource = Resource::new("apiregistration.k8s.io", "v1", "APIService", "apiservices");
pub const CLAIMS: Resource = Resource::new("", "v1", "PersistentVolumeClaim", "persistentvolumeclaims");
pub const CLUSTER_ROLES: Resource = Resource::new("rbac.authorization.k8s.io", "v1", "ClusterRole", "clusterroles");
pub const CLUSTER_ROLE_BINDINGS: Resource =
    Resource::new("rbac.authorization.k8s.io", "v1", "ClusterRoleBinding", "clusterrolebindings");
pub const CONFIG_MAPS: Resource = Resource::new("", "v1", "ConfigMap", "configmaps");
pub const CRDS: Resource =
    Resource::new("apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions");
pub const CRON_JOBS: Resource = Resource::new("batch", "v1", "CronJob", "cronjobs");
pub const DAEMON_SETS: Resource = Resource::new("apps", "v1", "DaemonSet", "daemonsets");
pub const DEPLOYMENTS: Resource = Resource::new("apps", "v1", "Deployment", "deployments");
pub const ENDPOINT_SLICES: Resource = Resource::new("discovery.k8s.io", "v1", "EndpointSlice", "endpointslices");
pub const EVENTS: Resource = Resource::new("", "v1", "Event", "events");
pub const JOBS: Resource = Resource::new("batch", "v1", "Job", "jobs");
pub const LEASES: Resource = Resource::new("coordination.k8s.io", "v1", "Lease", "leases");
pub const NAMESPACES: Resource = Resource::new("", "v1", "Namespace", "namespaces");
pub const NODES: Resource = Resource::new("", "v1", "Node", "nodes");
pub const PODS: Resource = Resource::new("", "v1", "Pod", "pods");
pub const REPLICA_SETS: Resource = Resource::new("apps", "v1", "ReplicaSet", "replicasets");
pub const ROLE_BINDINGS: Resource = Resource::new("rbac.authorization.k8s.io", "v1", "RoleBinding", "rolebindings");
pub const ROLES: Resource = Resource::new("rbac.authorization.k8s.io", "v1", "Role", "roles");
pub const SECRETS: Resource = Resource::new("", "v1", "Secret", "secrets");
pub const SERVICE_ACCOUNTS: Resource = Resource::new("", "v1", "ServiceAccount", "serviceaccounts");
pub const SERVICES: Resource = Resource::new("", "v1", "Service", "services");
pub const STATEFUL_SETS: Resource = Resource::new("apps", "v1", "StatefulSet", "statefulsets");
pub const VOLUMES: Resource = Resource::new("", "v1", "PersistentVolume", "persistentvolumes");

/// The finalizer that keeps a pod until the Job controller has counted it.
pub const JOB_TRACKING: &str = "batch.kubernetes.io/job-tracking";

/// Whether every cluster serves this API group.
pub fn is_built_in(group: &str) -> bool {
    const NAMES: &str = "admissionregistration apiextensions apiregistration authentication authorization certificates \
        coordination discovery events flowcontrol.apiserver networking node rbac.authorization resource scheduling storage";
    !group.contains('.')
        || group.strip_suffix(".k8s.io").is_some_and(|name| NAMES.split(' ').any(|known| known == name))
}

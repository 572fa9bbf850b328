//! Finds the kinds of policy that also govern traffic, and that we don't model.

use outrigger_common::{Connection, Fatal, Resource, text::counted};
use serde::de::IgnoredAny;

use super::{
    Scope::{self, Cluster, Namespace},
    applied::Applied,
};

const ADMIN: &str = "policy.networking.k8s.io";
const EKS: &str = "networking.k8s.aws";

pub const KINDS: [(Resource, Scope); 15] = [
    (Resource::new(ADMIN, "v1alpha1", "AdminNetworkPolicy", "adminnetworkpolicies"), Cluster),
    (Resource::new(ADMIN, "v1alpha1", "BaselineAdminNetworkPolicy", "baselineadminnetworkpolicies"), Cluster),
    (Resource::new(ADMIN, "v1alpha2", "ClusterNetworkPolicy", "clusternetworkpolicies"), Cluster),
    (Resource::new(EKS, "v1alpha1", "ClusterNetworkPolicy", "clusternetworkpolicies"), Cluster),
    (Resource::new(EKS, "v1alpha1", "ApplicationNetworkPolicy", "applicationnetworkpolicies"), Namespace),
    (Resource::new("crd.projectcalico.org", "v1", "GlobalNetworkPolicy", "globalnetworkpolicies"), Cluster),
    (Resource::new("crd.projectcalico.org", "v1", "NetworkPolicy", "networkpolicies"), Namespace),
    (Resource::new("projectcalico.org", "v3", "GlobalNetworkPolicy", "globalnetworkpolicies"), Cluster),
    (Resource::new("projectcalico.org", "v3", "NetworkPolicy", "networkpolicies"), Namespace),
    (Resource::new("cilium.io", "v2", "CiliumClusterwideNetworkPolicy", "ciliumclusterwidenetworkpolicies"), Cluster),
    (Resource::new("cilium.io", "v2", "CiliumNetworkPolicy", "ciliumnetworkpolicies"), Namespace),
    (Resource::new("crd.antrea.io", "v1beta1", "ClusterNetworkPolicy", "clusternetworkpolicies"), Cluster),
    (Resource::new("crd.antrea.io", "v1beta1", "NetworkPolicy", "networkpolicies"), Namespace),
    (Resource::new("networking.gke.io", "v1alpha1", "FQDNNetworkPolicy", "fqdnnetworkpolicies"), Namespace),
    (Resource::new("k8s.ovn.org", "v1", "EgressFirewall", "egressfirewalls"), Namespace),
];

#[derive(Default)]
pub struct OtherPolicies {
    /// Such as `2 adminnetworkpolicies.policy.networking.k8s.io`.
    pub found: Vec<String>,
    /// What could not be read.
    pub gaps: Vec<String>,
}

pub async fn find(connection: &Connection, applied: &Applied) -> Result<OtherPolicies, Fatal> {
    let mut others = OtherPolicies::default();
    for (kind, _) in KINDS {
        let (mut count, mut gaps) = (0, Vec::new());
        applied.afterwards(connection, kind.clone().metadata_only(), &mut gaps, |_, IgnoredAny| count += 1).await?;
        // RBAC is checked first, so a list of a kind that is not installed can be forbidden.
        if !gaps.is_empty() && connection.serves(&kind.group, &kind.plural).await != Ok(false) {
            others.gaps.extend(gaps);
        }
        let objects = counted(count, "object", "objects");
        others.found.extend((count > 0).then(|| format!("{objects} of kind {} ({})", kind.kind, kind.group)));
    }
    if !others.found.is_empty() {
        others.gaps.push("the effect of the other kinds of network policy".to_owned());
    }
    Ok(others)
}

//! Finds the kinds of policy that also govern traffic, and that we don't model.

use outrigger_common::{Connection, Resource, text::counted};
use serde::de::IgnoredAny;

use super::reader;

const ADMIN: &str = "policy.networking.k8s.io";

pub const KINDS: [Resource; 10] = [
    Resource::new(ADMIN, "v1alpha1", "AdminNetworkPolicy", "adminnetworkpolicies"),
    Resource::new(ADMIN, "v1alpha1", "BaselineAdminNetworkPolicy", "baselineadminnetworkpolicies"),
    Resource::new(ADMIN, "v1alpha2", "ClusterNetworkPolicy", "clusternetworkpolicies"),
    Resource::new("crd.projectcalico.org", "v1", "GlobalNetworkPolicy", "globalnetworkpolicies"),
    Resource::new("crd.projectcalico.org", "v1", "NetworkPolicy", "networkpolicies"),
    Resource::new("cilium.io", "v2", "CiliumClusterwideNetworkPolicy", "ciliumclusterwidenetworkpolicies"),
    Resource::new("cilium.io", "v2", "CiliumNetworkPolicy", "ciliumnetworkpolicies"),
    Resource::new("crd.antrea.io", "v1beta1", "ClusterNetworkPolicy", "clusternetworkpolicies"),
    Resource::new("crd.antrea.io", "v1beta1", "NetworkPolicy", "networkpolicies"),
    Resource::new("k8s.ovn.org", "v1", "EgressFirewall", "egressfirewalls"),
];

#[derive(Default)]
pub struct OtherPolicies {
    /// Such as `2 adminnetworkpolicies.policy.networking.k8s.io`.
    pub found: Vec<String>,
    /// What could not be read.
    pub gaps: Vec<String>,
}

pub async fn find(connection: &Connection) -> OtherPolicies {
    let mut others = OtherPolicies::default();
    for kind in KINDS {
        let mut count = 0;
        let listed = reader::all(connection, kind.clone().metadata_only(), |_, IgnoredAny| count += 1).await;
        // RBAC is checked first, so a list of a kind that is not installed can be forbidden.
        if let Err(why) = listed
            && connection.serves(&kind.group, &kind.plural).await != Ok(false)
        {
            others.gaps.push(why);
        }
        let objects = counted(count, "object", "objects");
        others.found.extend((count > 0).then(|| format!("{objects} of kind {} ({})", kind.kind, kind.group)));
    }
    others
}

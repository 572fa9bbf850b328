//! Where the answer depends on the network plugin.

use std::collections::BTreeSet;

use ipnet::IpNet;
use netpol_ctl::spec::PortId;
use serde::Serialize;

use super::{
    groups::{self, Group},
    model::{GroupSet, Model},
    policies::{DIRECTIONS, Direction, EVERYONE, MOMENTS, Moment, Policy, Rule},
    rows::Row,
    words,
};

/// Where pods usually are, for when no pod has an address.
const PRIVATE: [&str; 5] = ["10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"];

/// Why a row depends on the plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Dependence {
    HostNetwork,
    IpBlockOverPods,
}

pub struct Caveats {
    /// The groups whose egress, and whose ingress, has an `ipBlock` that may cover pods.
    egress_over_pods: GroupSet,
    ingress_over_pods: GroupSet,
    pub notes: Vec<String>,
}

fn selecting<'a>(model: &'a Model, group: &'a Group) -> impl Iterator<Item = &'a Policy> {
    MOMENTS.into_iter().flat_map(|moment| model.selecting(&group.traits, moment))
}

impl Caveats {
    pub fn of(model: &Model, rows: &[Row]) -> Self {
        let blocks = groups::blocks(&model.policies);
        let pods: Vec<IpNet> = model.cluster.workloads.pod_addresses.iter().map(|address| (*address).into()).collect();
        let private: Vec<IpNet> = PRIVATE.iter().filter_map(|network| network.parse().ok()).collect();
        let over_pods = blocks.iter().filter(|(_, block)| {
            if pods.is_empty() {
                private.iter().any(|it| block.overlaps(it))
            } else {
                block.find_in(&pods).next().is_some()
            }
        });
        let over_pods: BTreeSet<_> = over_pods.map(|(peer, _)| *peer).collect();
        let covers_pods = |rule: &Rule| rule.peers.iter().any(|peer| over_pods.contains(peer));
        let names_outside_port = |rule: &Rule| {
            rule.peers.iter().any(|peer| *peer == EVERYONE || blocks.contains_key(peer))
                && model.policies.ports_of(rule).iter().any(|port| matches!(port.port, Some(PortId::Name(_))))
        };
        let has = |policy: &Policy, direction, test: &dyn Fn(&Rule) -> bool| {
            policy.rules(direction).is_some_and(|rules| rules.iter().any(test))
        };
        let [egress_over_pods, ingress_over_pods] = DIRECTIONS.map(|direction| {
            model.groups_where(|group| selecting(model, group).any(|it| has(it, direction, &covers_pods)))
        });

        // A caveat also holds where we find no change, and a plugin would make one.
        let is_touched =
            |it: &&Group| it.traits.is_changed() || selecting(model, it).any(|policy| policy.only.is_some());
        let nearby = || model.groups.iter().filter(is_touched).flat_map(|group| selecting(model, group));
        let by_address = nearby().filter(|it| DIRECTIONS.into_iter().any(|direction| has(it, direction, &covers_pods)));
        let by_name = nearby().filter(|it| it.exists(Moment::After) && has(it, Direction::Egress, &names_outside_port));
        let [by_address, by_name] =
            [words::policies(by_address.map(|it| &it.name)), words::policies(by_name.map(|it| &it.name))];
        let on_nodes = model.groups_where(|group| group.traits.host_network);
        let assumption = if model.cluster.workloads.has_cilium() {
            "it matches no pod, because the cluster runs Cilium. Other network plugins match pods by address"
        } else {
            "it matches the pods whose address is known and in it, and no other pod. Cilium matches no pod by address"
        };
        let notes = [
            (!rows.is_empty() && !on_nodes.is_clear()).then(|| {
                format!(
                    "Workloads with hostNetwork are treated as ordinary pods: {}. Most network plugins apply no policy \
                     to them, and see their traffic as coming from the node's address.",
                    words::ends(model, &on_nodes)
                )
            }),
            (!by_address.is_empty()).then(|| {
                format!("An ipBlock in {by_address} may cover pods. This report assumes that {assumption}.")
            }),
            (!by_name.is_empty()).then(|| {
                format!("A named port in {by_name} allows no traffic to external addresses, because only pods have named ports.")
            }),
            rows.iter().any(|row| row.from.is_addresses || row.to.is_addresses).then(|| {
                "Rows with addresses also cover the nodes and the API server. A pod's own node can always reach it. \
                 The network plugin decides whether a policy sees an address before or after a Service rewrites it."
                    .to_owned()
            }),
        ];
        Self { egress_over_pods, ingress_over_pods, notes: notes.into_iter().flatten().collect() }
    }

    pub fn on(&self, row: &Row) -> Vec<Dependence> {
        let is_between_pods = !row.from.is_addresses && !row.to.is_addresses;
        let has_block =
            !self.egress_over_pods.is_disjoint(&row.sources) || !self.ingress_over_pods.is_disjoint(&row.destinations);
        let found = [
            (row.from.host_network || row.to.host_network).then_some(Dependence::HostNetwork),
            (is_between_pods && has_block).then_some(Dependence::IpBlockOverPods),
        ];
        found.into_iter().flatten().collect()
    }
}

//! Groups the workloads and address ranges that all policies treat alike, so that only pairs of groups are compared.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use indexmap::IndexMap;
use ipnet::IpNet;
use netpol_ctl::{Selector, spec::PortId};

use super::{
    addresses::{self, Block},
    cluster::Cluster,
    objects::Shape,
    policies::{Peer, Policies},
    ports::NamedPorts,
    roles::Role,
    workloads::WorkloadName,
};

/// What the members of a group have in common.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Traits {
    /// `None` for addresses outside the cluster.
    pub namespace: Option<Arc<str>>,
    /// The indexes of the policies that select it.
    pub policies: Vec<usize>,
    /// The indexes of the peers that match it, apart from the one that matches everything.
    pub peers: Vec<usize>,
    /// Only the names that a policy uses.
    pub named_ports: NamedPorts,
    pub host_network: bool,
    pub role: Option<Role>,
}

#[derive(Default)]
pub struct Group<'a> {
    pub traits: Traits,
    pub members: Vec<Member<'a>>,
    pub networks: Vec<IpNet>,
}

/// A workload or, if policies treat the pods of a workload differently, one of those pods.
pub struct Member<'a> {
    pub name: WorkloadName,
    pub workload: &'a WorkloadName,
    pub shape: &'a Shape,
    pub has_replicas: bool,
}

/// The workloads come first, by namespace.
pub fn of<'a>(cluster: &'a Cluster, policies: &Policies) -> Vec<Group<'a>> {
    let matcher = Matcher::new(policies);
    let mut groups = Vec::new();
    for (namespace, labels) in &cluster.namespaces {
        let remote = matcher.remote.iter().filter(|(namespaces, _)| namespaces.matches(labels)).map(|(_, peers)| peers);
        let peers: Vec<_> = remote.chain(matcher.local.get(&**namespace)).flatten().copied().collect();
        let mut members = IndexMap::<_, Vec<_>>::new();
        for (name, workload) in cluster.workloads.in_namespace(namespace) {
            let shapes: Vec<_> = workload.shapes.iter().map(|it| (matcher.traits(name, it.0, &peers), it)).collect();
            let is_uniform = shapes.is_sorted_by(|one, next| one.0 == next.0);
            for (traits, (shape, pods)) in shapes {
                let member = |own, has_replicas| Member { name: own, workload: name, shape, has_replicas };
                let members = members.entry(traits).or_default();
                if is_uniform {
                    members.push(member(name.clone(), workload.has_replicas));
                    break;
                }
                members.extend(pods.iter().map(|pod| member(name.pod(pod), false)));
            }
        }
        groups.extend(members.into_iter().map(|(traits, members)| Group { traits, members, networks: Vec::new() }));
    }
    groups.extend(of_addresses(policies));
    groups
}

fn of_addresses<'a>(policies: &Policies) -> impl Iterator<Item = Group<'a>> + use<'a> {
    let blocks = blocks(policies);
    let pieces = addresses::pieces(blocks.values());
    let mut peers_of_pieces = vec![Vec::new(); pieces.len()];
    for (peer, block) in &blocks {
        for piece in block.find_in(&pieces) {
            peers_of_pieces.get_mut(piece).into_iter().for_each(|peers| peers.push(*peer));
        }
    }
    let mut networks = IndexMap::<_, Vec<_>>::new();
    for (peers, piece) in peers_of_pieces.into_iter().zip(pieces) {
        networks.entry(peers).or_default().push(piece);
    }
    networks.into_iter().map(|(peers, networks)| Group {
        traits: Traits { peers, ..Traits::default() },
        networks,
        ..Group::default()
    })
}

/// Keyed by the index of their peer.
pub fn blocks(policies: &Policies) -> BTreeMap<usize, Block> {
    let blocks = policies.peers.iter().enumerate().filter_map(|(place, peer)| match peer {
        Peer::Addresses(block) => Some((place, Block::parse(block)?)),
        _ => None,
    });
    blocks.collect()
}

/// The index of a peer, and its podSelector.
type PodPeer<'a> = (usize, &'a Selector);

struct Matcher<'a> {
    policies: &'a Policies,
    /// The peers that have no namespaceSelector, by the namespace of their policy.
    local: BTreeMap<&'a str, Vec<PodPeer<'a>>>,
    /// The others, by their namespaceSelector.
    remote: IndexMap<&'a Selector, Vec<PodPeer<'a>>>,
    port_names: BTreeSet<&'a String>,
}

impl<'a> Matcher<'a> {
    fn new(policies: &'a Policies) -> Self {
        let (mut local, mut remote) = (BTreeMap::<_, Vec<_>>::new(), IndexMap::<_, Vec<_>>::new());
        for (place, peer) in policies.peers.iter().enumerate() {
            match peer {
                Peer::InNamespace(namespace, pods) => local.entry(&**namespace).or_default().push((place, pods)),
                Peer::InNamespaces { namespaces, pods } => remote.entry(namespaces).or_default().push((place, pods)),
                Peer::Everyone | Peer::Addresses(_) => {}
            }
        }
        let names = policies.port_lists.iter().flatten().filter_map(|port| match &port.port {
            Some(PortId::Name(name)) => Some(name),
            _ => None,
        });
        Self { policies, local, remote, port_names: names.collect() }
    }

    /// `peers` are those that match the workload's namespace.
    fn traits(&self, workload: &WorkloadName, shape: &Shape, peers: &[PodPeer]) -> Traits {
        let policies = self.policies.in_namespace(&workload.namespace);
        let named_ports = shape.named_ports.iter().filter(|(name, _)| self.port_names.contains(name));
        Traits {
            namespace: Some(workload.namespace.clone()),
            policies: policies
                .filter(|(_, it)| it.pod_selector.matches(&shape.labels))
                .map(|(place, _)| place)
                .collect(),
            peers: peers.iter().filter(|(_, pods)| pods.matches(&shape.labels)).map(|(place, _)| *place).collect(),
            named_ports: named_ports.map(|(name, ports)| (name.clone(), ports.clone())).collect(),
            host_network: shape.host_network,
            role: Role::of(&workload.name, &shape.labels),
        }
    }
}

impl Group<'_> {
    pub fn is_addresses(&self) -> bool {
        self.traits.namespace.is_none()
    }

    /// A pod can always reach itself.
    pub fn is_one_pod(&self) -> bool {
        matches!(self.members.as_slice(), [only] if !only.has_replicas)
    }
}

//! Groups the workloads and address ranges that all policies treat alike, so that only pairs of groups are compared.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
    sync::Arc,
};

use indexmap::IndexMap;
use ipnet::IpNet;
use netpol_ctl::{Labels, Selector, spec::PortId};

use super::{
    addresses::{self, Block},
    cluster::Cluster,
    objects::Shape,
    policies::{Moment, Peer, Policies},
    ports::NamedPorts,
    roles::Role,
    workloads::{Replica, WorkloadName},
};

/// What the members of a group have in common.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Traits {
    /// `None` for addresses outside the cluster.
    pub namespace: Option<Arc<str>>,
    before: Matches,
    /// `None` unless the files change them, through its labels, its ports or the labels of its namespace.
    after: Option<Matches>,
    pub host_network: bool,
    pub role: Option<Role>,
}

/// What policies see of an end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Matches {
    /// The indexes of the policies that select it.
    pub policies: Vec<usize>,
    /// The indexes of the peers that match it, apart from the one that matches everything.
    pub peers: Vec<usize>,
    /// Only the names that a policy uses.
    pub named_ports: NamedPorts,
}

impl Traits {
    pub fn at(&self, moment: Moment) -> &Matches {
        moment.pick([&self.before, self.after.as_ref().unwrap_or(&self.before)])
    }

    pub fn is_changed(&self) -> bool {
        self.after.is_some()
    }

    fn with_peers(mut self, peers: &[usize]) -> Self {
        [&mut self.before].into_iter().chain(&mut self.after).for_each(|matches| matches.peers.extend(peers));
        self
    }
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
    /// Before and after.
    pub shapes: [&'a Shape; 2],
    pub has_replicas: bool,
}

/// The workloads come first, by namespace.
pub fn of<'a>(cluster: &'a Cluster, policies: &Policies) -> Vec<Group<'a>> {
    let (matcher, by_address) = (Matcher::new(cluster, policies), peers_by_address(cluster, policies));
    let mut groups = Vec::new();
    for namespace in cluster.namespaces.keys() {
        let peers = matcher.peers_of(namespace);
        let mut members = IndexMap::<_, Vec<_>>::new();
        for (name, workload) in cluster.workloads.in_namespace(namespace) {
            let mut alike = Vec::new();
            for (shape, pods) in &workload.shapes {
                let shapes = [shape, workload.updates.get(shape).unwrap_or(shape)];
                let traits = matcher.traits(namespace, &name.name, shapes, &peers);
                let parts = split_by_address(pods, &by_address).into_iter();
                alike.extend(parts.map(|(blocks, pods)| (traits.clone().with_peers(&blocks), shapes, pods)));
            }
            let is_uniform = alike.is_sorted_by(|one, next| one.0 == next.0);
            for (traits, shapes, pods) in alike {
                let member = |own, has_replicas| Member { name: own, workload: name, shapes, has_replicas };
                let members = members.entry(traits).or_default();
                if is_uniform {
                    members.push(member(name.clone(), workload.has_replicas));
                    break;
                }
                members.extend(pods.iter().map(|pod| member(name.pod(&pod.name), false)));
            }
        }
        groups.extend(members.into_iter().map(|(traits, members)| Group { traits, members, networks: Vec::new() }));
    }
    groups.extend(of_addresses(policies));
    groups
}

/// The traits that a pod of this shape would have in each of `namespaces`.
pub fn traits_of<'a>(
    cluster: &'a Cluster,
    policies: &'a Policies,
    shape: &'a Shape,
    namespaces: impl Iterator<Item = &'a Arc<str>>,
) -> impl Iterator<Item = Traits> {
    let matcher = Matcher::new(cluster, policies);
    namespaces.map(move |namespace| matcher.traits(namespace, "", [shape; 2], &matcher.peers_of(namespace)))
}

/// The indexes of the `ipBlock` peers that match each address of a pod.
fn peers_by_address(cluster: &Cluster, policies: &Policies) -> BTreeMap<IpAddr, Vec<usize>> {
    let mut peers = BTreeMap::<_, Vec<_>>::new();
    let known = cluster.workloads.pod_addresses.iter().map(|address| IpNet::from(*address));
    let addresses: Vec<_> = if cluster.workloads.has_cilium() { Vec::new() } else { known.collect() };
    for (peer, block) in blocks(policies) {
        for address in block.find_in(&addresses).filter_map(|place| addresses.get(place)) {
            peers.entry(address.addr()).or_default().push(peer);
        }
    }
    peers
}

/// Keyed by the `ipBlock` peers that match them. A template has no pods, and still gets one entry.
fn split_by_address<'a>(
    pods: &'a [Replica],
    peers: &BTreeMap<IpAddr, Vec<usize>>,
) -> BTreeMap<Vec<usize>, Vec<&'a Replica>> {
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    // A pod that is still starting is taken to be like its siblings.
    let sibling = pods.iter().find(|pod| !pod.addresses.is_empty());
    for pod in pods {
        let known = if pod.addresses.is_empty() { sibling.unwrap_or(pod) } else { pod };
        let matching: BTreeSet<_> = known.addresses.iter().filter_map(|it| peers.get(it)).flatten().copied().collect();
        parts.entry(Vec::from_iter(matching)).or_default().push(pod);
    }
    if pods.is_empty() { [(Vec::new(), Vec::new())].into() } else { parts }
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
        traits: Traits::default().with_peers(&peers),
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

type NamespacePeers<'a> = (Vec<PodPeer<'a>>, Option<Vec<PodPeer<'a>>>);

struct Matcher<'a> {
    cluster: &'a Cluster,
    policies: &'a Policies,
    /// The peers that have no namespaceSelector, by the namespace of their policy.
    local: BTreeMap<&'a str, Vec<PodPeer<'a>>>,
    /// The others, by their namespaceSelector.
    remote: IndexMap<&'a Selector, Vec<PodPeer<'a>>>,
    port_names: BTreeSet<&'a String>,
}

impl<'a> Matcher<'a> {
    fn new(cluster: &'a Cluster, policies: &'a Policies) -> Self {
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
        Self { cluster, policies, local, remote, port_names: names.collect() }
    }

    /// The peers that match the namespace, before and, if it is relabelled, after.
    fn peers_of(&self, namespace: &str) -> NamespacePeers<'a> {
        let matching = |labels: &Labels| {
            let remote =
                self.remote.iter().filter(|(namespaces, _)| namespaces.matches(labels)).map(|(_, peers)| peers);
            remote.chain(self.local.get(namespace)).flatten().copied().collect()
        };
        let [before, after] =
            [&self.cluster.namespaces, &self.cluster.relabelled].map(|it| it.get(namespace).map(matching));
        (before.unwrap_or_default(), after)
    }

    fn traits(
        &self,
        namespace: &Arc<str>,
        name: &str,
        [old, new]: [&Shape; 2],
        (peers, later): &NamespacePeers,
    ) -> Traits {
        let before = self.matches(namespace, old, peers);
        let after =
            (later.is_some() || old != new).then(|| self.matches(namespace, new, later.as_ref().unwrap_or(peers)));
        Traits {
            namespace: Some(namespace.clone()),
            after: after.filter(|after| *after != before),
            before,
            host_network: old.host_network || new.host_network,
            role: Role::of(name, &old.labels),
        }
    }

    fn matches(&self, namespace: &str, shape: &Shape, peers: &[PodPeer]) -> Matches {
        let policies = self.policies.in_namespace(namespace).filter(|(_, it)| it.pod_selector.matches(&shape.labels));
        let named_ports = shape.named_ports.iter().filter(|(name, _)| self.port_names.contains(name));
        Matches {
            policies: policies.map(|(place, _)| place).collect(),
            peers: peers.iter().filter(|(_, pods)| pods.matches(&shape.labels)).map(|(place, _)| *place).collect(),
            named_ports: named_ports.map(|(name, ports)| (name.clone(), ports.clone())).collect(),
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

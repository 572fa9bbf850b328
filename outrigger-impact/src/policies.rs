//! One list of the policies before and after the change. Each distinct peer and list of ports is stored once.

use std::{collections::BTreeMap, sync::Arc};

use indexmap::IndexSet;
pub use netpol_ctl::spec::PolicyType as Direction;
use netpol_ctl::{
    Selector,
    spec::{self, IpBlock, PolicySpec, PolicyType, Port},
};
use outrigger_common::Name;

pub const DIRECTIONS: [Direction; 2] = [Direction::Egress, Direction::Ingress];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Before,
    After,
}

pub const MOMENTS: [Moment; 2] = [Moment::Before, Moment::After];

impl Moment {
    pub fn pick<T>(self, [before, after]: [T; 2]) -> T {
        if self == Self::Before { before } else { after }
    }
}

/// A policy that the change edits is in the list twice: as it is before, and as it is after.
pub struct Policy {
    pub name: Name,
    pub pod_selector: Selector,
    /// `None` for a policy that is the same before and after.
    pub only: Option<Moment>,
    ingress: Option<Vec<Rule>>,
    egress: Option<Vec<Rule>>,
}

pub struct Rule {
    /// Indexes into [`Policies::peers`].
    pub peers: Vec<usize>,
    /// An index into [`Policies::port_lists`].
    pub ports: usize,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Peer {
    /// What a rule without peers allows.
    Everyone,
    InNamespace(Arc<str>, Selector),
    InNamespaces {
        namespaces: Selector,
        pods: Selector,
    },
    Addresses(IpBlock),
}

/// The index of [`Peer::Everyone`].
pub const EVERYONE: usize = 0;

pub struct Policies {
    /// Sorted by name.
    pub all: Vec<Policy>,
    pub peers: IndexSet<Peer>,
    pub port_lists: IndexSet<Vec<Port>>,
}

impl Policies {
    pub fn new(current: &BTreeMap<Name, PolicySpec>, writes: &BTreeMap<Name, Option<PolicySpec>>) -> Self {
        let mut policies = Self { all: Vec::new(), peers: [Peer::Everyone].into(), port_lists: IndexSet::new() };
        let changes = |name: &Name| writes.get(name).is_some_and(|written| written.as_ref() != current.get(name));
        for (name, spec) in current {
            policies.add(name, spec, changes(name).then_some(Moment::Before));
        }
        for (name, spec) in writes.iter().filter_map(|(name, spec)| Some((name, spec.as_ref()?))) {
            if changes(name) {
                policies.add(name, spec, Some(Moment::After));
            }
        }
        policies.all.sort_by(|one, other| one.name.cmp(&other.name));
        policies
    }

    /// Each comes with its index in the list.
    pub fn in_namespace<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = (usize, &'a Policy)> {
        let first = self.all.partition_point(|policy| policy.name.namespace.as_deref() < Some(namespace));
        let rest = (first..).zip(self.all.iter().skip(first));
        rest.take_while(move |(_, policy)| policy.name.namespace.as_deref() == Some(namespace))
    }

    pub fn ports_of(&self, rule: &Rule) -> &[Port] {
        self.port_lists.get_index(rule.ports).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, name: &Name, spec: &PolicySpec, only: Option<Moment>) {
        let namespace = name.namespace.clone().unwrap_or_default();
        // The rules of a direction that is not in policyTypes have no effect.
        let isolates = |direction| spec.policy_types.contains(&direction);
        let ingress = isolates(PolicyType::Ingress)
            .then(|| spec.ingress.iter().map(|rule| self.rule(&namespace, &rule.from, &rule.ports)).collect());
        let egress = isolates(PolicyType::Egress)
            .then(|| spec.egress.iter().map(|rule| self.rule(&namespace, &rule.to, &rule.ports)).collect());
        self.all.push(Policy { name: name.clone(), pod_selector: spec.pod_selector.clone(), only, ingress, egress });
    }

    fn rule(&mut self, namespace: &Arc<str>, peers: &[spec::Peer], ports: &[Port]) -> Rule {
        let places = peers.iter().cloned().map(|spec::Peer { pod_selector, namespace_selector, ip_block }| {
            let pods = pod_selector.unwrap_or_default();
            let peer = match (ip_block, namespace_selector) {
                (Some(block), _) => Peer::Addresses(block),
                (None, Some(namespaces)) => Peer::InNamespaces { namespaces, pods },
                (None, None) => Peer::InNamespace(namespace.clone(), pods),
            };
            self.peers.insert_full(peer).0
        });
        let peers = if peers.is_empty() { vec![EVERYONE] } else { places.collect() };
        Rule { peers, ports: self.port_lists.insert_full(ports.to_vec()).0 }
    }
}

impl Policy {
    /// `None` if it does not isolate its pods in that direction.
    pub fn rules(&self, direction: Direction) -> Option<&[Rule]> {
        match direction {
            Direction::Ingress => self.ingress.as_deref(),
            Direction::Egress => self.egress.as_deref(),
        }
    }

    pub fn exists(&self, moment: Moment) -> bool {
        self.only.is_none_or(|only| only == moment)
    }
}

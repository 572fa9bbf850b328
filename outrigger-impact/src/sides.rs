//! What each side of a connection allows, from one source to every group.
//!
//! A cluster has few distinct sets of ports, so each set gets an id, and each union is computed once.

use std::collections::HashMap;

use indexmap::IndexSet;
use netpol_ctl::spec::PortId;

use super::{
    groups::Group,
    model::Model,
    policies::{Direction, EVERYONE, Moment, Rule},
    ports::{NamedPorts, Ports},
};

/// The id of a set of ports.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PortsId(usize);

const NONE: PortsId = PortsId(0);
const ALL: PortsId = PortsId(1);

pub struct PortTable<'a> {
    model: &'a Model<'a>,
    sets: IndexSet<Ports>,
    unions: HashMap<(PortsId, PortsId), PortsId>,
    /// Keyed by the index of a list of ports, and by the destination's named ports.
    resolved: HashMap<(usize, &'a NamedPorts), PortsId>,
}

impl<'a> PortTable<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, sets: [Ports::default(), Ports::all()].into(), unions: HashMap::new(), resolved: HashMap::new() }
    }

    pub fn get(&self, PortsId(place): PortsId) -> Ports {
        self.sets.get_index(place).cloned().unwrap_or_default()
    }

    fn resolve(&mut self, rule: &Rule, destination: &'a Group, moment: Moment) -> PortsId {
        let (ports, names) = (self.model.policies.ports_of(rule), &destination.traits.at(moment).named_ports);
        let number = || PortsId(self.sets.insert_full(Ports::of_rule(ports, names)).0);
        *self.resolved.entry((rule.ports, names)).or_insert_with(number)
    }

    fn add(&mut self, allowed: Option<&mut PortsId>, more: PortsId) {
        let Some(allowed) = allowed else { return };
        *allowed = match (*allowed, more) {
            (NONE, only) | (only, NONE) => only,
            (ALL, _) | (_, ALL) => ALL,
            pair if let Some(known) = self.unions.get(&pair) => *known,
            pair => {
                let union = PortsId(self.sets.insert_full(self.get(pair.0).union(&self.get(pair.1))).0);
                *self.unions.entry(pair).or_insert(union)
            }
        };
    }
}

/// Egress and ingress, either before or after the change.
pub struct Sides<'a> {
    model: &'a Model<'a>,
    moment: Moment,
    /// What each group lets in from anyone.
    from_everyone: Vec<PortsId>,
    /// For the index of each peer: the groups that allow ingress from it, and on which ports.
    from_peers: HashMap<usize, Vec<(usize, PortsId)>>,
}

impl<'a> Sides<'a> {
    pub fn new(model: &'a Model, moment: Moment, table: &mut PortTable<'a>) -> Self {
        let mut from_peers = HashMap::<_, Vec<_>>::new();
        for (place, group) in model.groups.iter().enumerate() {
            for rule in model.isolating(&group.traits, Direction::Ingress, moment).flat_map(|(_, rules)| rules) {
                let ports = table.resolve(rule, group, moment);
                rule.peers.iter().for_each(|peer| from_peers.entry(*peer).or_default().push((place, ports)));
            }
        }
        let by_default =
            |it: &Group| if model.is_isolated(&it.traits, Direction::Ingress, moment) { NONE } else { ALL };
        let mut from_everyone: Vec<_> = model.groups.iter().map(by_default).collect();
        for (place, ports) in from_peers.remove(&EVERYONE).into_iter().flatten() {
            table.add(from_everyone.get_mut(place), ports);
        }
        Self { model, moment, from_everyone, from_peers }
    }

    /// What each group lets in from `source`.
    pub fn ingress(&self, source: &Group, table: &mut PortTable<'a>) -> Vec<PortsId> {
        let mut allowed = self.from_everyone.clone();
        for (place, ports) in
            source.traits.at(self.moment).peers.iter().filter_map(|peer| self.from_peers.get(peer)).flatten()
        {
            table.add(allowed.get_mut(*place), *ports);
        }
        allowed
    }

    /// What `source` lets out to each group.
    pub fn egress(&self, source: &Group, table: &mut PortTable<'a>) -> Vec<PortsId> {
        let model = self.model;
        let is_isolated = model.is_isolated(&source.traits, Direction::Egress, self.moment);
        let mut allowed = vec![if is_isolated { NONE } else { ALL }; model.groups.len()];
        for rule in model.isolating(&source.traits, Direction::Egress, self.moment).flat_map(|(_, rules)| rules) {
            let has_names = model.policies.ports_of(rule).iter().any(|it| matches!(it.port, Some(PortId::Name(_))));
            let mut for_all = None;
            for place in model.matched_by(rule, self.moment).flat_map(|groups| groups.ones()) {
                let Some(destination) = model.groups.get(place) else { continue };
                let ports = for_all.unwrap_or_else(|| table.resolve(rule, destination, self.moment));
                for_all = (!has_names).then_some(ports);
                table.add(allowed.get_mut(place), ports);
            }
        }
        allowed
    }
}

//! Compares every pair of groups, and gathers the pairs that change in the same way into rows.

use std::{collections::HashMap, rc::Rc};

use indexmap::{IndexMap, IndexSet};

use super::{
    groups::Group,
    model::{GroupSet, Model},
    policies::{DIRECTIONS, Direction, Moment},
    ports::Ports,
    roles::Role,
    sides::{PortTable, PortsId, Sides},
};

/// The connections from every source to every destination change in the same way.
pub struct Row {
    pub sources: GroupSet,
    pub destinations: GroupSet,
    pub change: Rc<Change>,
    pub from: Category,
    pub to: Category,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Change {
    pub before: Ports,
    pub after: Ports,
    closes: Delta,
    opens: Delta,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Closes,
    Opens,
}

pub const EFFECTS: [Effect; 2] = [Effect::Closes, Effect::Opens];

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Delta {
    pub ports: Ports,
    /// The sides that refuse some of these ports, at the moment when they are closed.
    pub sides: Vec<Direction>,
}

/// Ends of different categories never share a row, so that the important ones are easy to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Category {
    pub is_addresses: bool,
    pub host_network: bool,
    pub role: Option<Role>,
}

impl Category {
    fn of(group: &Group, roles: &[Role]) -> Self {
        let role = group.traits.role.filter(|role| roles.contains(role));
        Self { is_addresses: group.is_addresses(), host_network: group.traits.host_network, role }
    }
}

impl Change {
    /// Each argument is what the source's egress and the destination's ingress allow.
    fn between(before: &[Ports; 2], after: &[Ports; 2]) -> Option<Self> {
        let [was, is] = [before, after].map(|[egress, ingress]| egress.intersection(ingress));
        let delta = |ports: Ports, closed: &[Ports; 2]| {
            let refusing = DIRECTIONS.into_iter().zip(closed).filter(|(_, allowed)| !ports.without(allowed).is_empty());
            Delta { sides: refusing.map(|(direction, _)| direction).collect(), ports }
        };
        let (closes, opens) = (delta(was.without(&is), after), delta(is.without(&was), before));
        (was != is).then_some(Self { before: was, after: is, closes, opens })
    }

    /// `None` if it has no such effect.
    pub fn delta(&self, effect: Effect) -> Option<&Delta> {
        Some(if effect == Effect::Closes { &self.closes } else { &self.opens }).filter(|it| !it.ports.is_empty())
    }
}

/// One source's destinations, keyed by the index of their change and by their category.
type Destinations = IndexMap<(usize, Category), GroupSet>;

struct Comparison<'a> {
    model: &'a Model<'a>,
    table: PortTable<'a>,
    moments: [Sides<'a>; 2],
    categories: Vec<Category>,
    changes: IndexSet<Rc<Change>>,
    /// The index of the change that follows from the egress and the ingress, before and after.
    known: HashMap<[PortsId; 4], Option<usize>>,
}

pub fn compare(model: &Model) -> Vec<Row> {
    let mut table = PortTable::new(model);
    let moments = [Moment::Before, Moment::After].map(|moment| Sides::new(model, moment, &mut table));
    let categories = model.groups.iter().map(|group| Category::of(group, &[Role::Dns])).collect();
    let mut comparison =
        Comparison { model, table, moments, categories, changes: IndexSet::new(), known: HashMap::new() };
    let mut rows = IndexMap::<_, GroupSet>::new();
    let groups: Vec<_> = model.groups.iter().enumerate().collect();
    for neighbours in groups.chunk_by(|(_, one), (_, next)| one.traits.namespace == next.traits.namespace) {
        let mut local = model.no_groups();
        local.extend(neighbours.iter().map(|(place, _)| *place));
        let found: Vec<_> = neighbours.iter().map(|(_, source)| comparison.destinations(source)).collect();
        let differing = differing(&found);
        for ((place, source), destinations) in neighbours.iter().zip(found) {
            let from = Category::of(source, &[Role::Monitoring, Role::IngressController, Role::Konnectivity]);
            for (key, all) in destinations {
                // Workloads in one namespace often differ only in their connections to each other. They can share a row
                // for all other connections.
                let parts =
                    if differing.contains(&key) { vec![&all & &local, without(&all, &local)] } else { vec![all] };
                for part in parts.into_iter().filter(|part| !part.is_clear()) {
                    rows.entry((key, from, part)).or_insert_with(|| model.no_groups()).insert(*place);
                }
            }
        }
    }
    let rows = rows.into_iter().filter_map(|(((change, to), from, destinations), sources)| {
        let change = comparison.changes.get_index(change)?.clone();
        Row { sources, destinations, change, from, to }.without_loopback(model)
    });
    rows.collect()
}

fn differing(neighbours: &[Destinations]) -> IndexSet<(usize, Category)> {
    let mut first = HashMap::new();
    let differing =
        neighbours.iter().flatten().filter(|(key, groups)| *first.entry(*key).or_insert(*groups) != *groups);
    differing.map(|(key, _)| *key).collect()
}

fn without(set: &GroupSet, other: &GroupSet) -> GroupSet {
    let mut rest = set.clone();
    rest.difference_with(other);
    rest
}

impl Comparison<'_> {
    fn destinations(&mut self, source: &Group) -> Destinations {
        let [before, after] = self
            .moments
            .each_ref()
            .map(|sides| sides.egress(source, &mut self.table).into_iter().zip(sides.ingress(source, &mut self.table)));
        let mut destinations = Destinations::new();
        // Groups next to each other are mostly treated alike, which saves both lookups.
        let mut last = None;
        for (place, ((before, after), category)) in before.zip(after).zip(&self.categories).enumerate() {
            if before == after {
                continue;
            }
            let key = ([before.0, before.1, after.0, after.1], *category);
            let entry = match last {
                Some((same, entry)) if same == key => entry,
                _ => {
                    let change = *self.known.entry(key.0).or_insert_with(|| {
                        let [before, after] =
                            [before, after].map(|ids| <[_; 2]>::from(ids).map(|id| self.table.get(id)));
                        Some(self.changes.insert_full(Rc::new(Change::between(&before, &after)?)).0)
                    });
                    change.map(|change| {
                        let entry = destinations.entry((change, *category));
                        let index = entry.index();
                        entry.or_insert_with(|| self.model.no_groups());
                        index
                    })
                }
            };
            last = Some((key, entry));
            if let Some((_, groups)) = entry.and_then(|entry| destinations.get_index_mut(entry)) {
                groups.insert(place);
            }
        }
        destinations
    }
}

impl Row {
    /// Takes out a pod's connection to itself, where that is possible without splitting the row.
    fn without_loopback(mut self, model: &Model) -> Option<Self> {
        let trim = |one: &GroupSet, other: &mut GroupSet| {
            if one.count_ones(..) == 1 && model.groups_in(one).all(Group::is_one_pod) {
                other.difference_with(one);
            }
        };
        trim(&self.sources, &mut self.destinations);
        trim(&self.destinations, &mut self.sources);
        (!self.destinations.is_clear() && !self.sources.is_clear()).then_some(self)
    }
}

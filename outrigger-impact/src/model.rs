//! The groups and the policies, and how to get from one to the other.

use fixedbitset::FixedBitSet;

use super::{
    cluster::Cluster,
    groups::{self, Group, Member, Traits},
    policies::{Direction, EVERYONE, MOMENTS, Moment, Policies, Policy, Rule},
    ports::Ports,
};

/// Indexes into [`Model::groups`].
pub type GroupSet = FixedBitSet;

pub struct Model<'a> {
    pub cluster: &'a Cluster,
    pub policies: Policies,
    pub groups: Vec<Group<'a>>,
    /// The groups that policies see differently once the files are applied.
    pub changed: GroupSet,
    /// The groups that each peer matches, before and after.
    matches: [Vec<GroupSet>; 2],
}

impl<'a> Model<'a> {
    pub fn new(cluster: &'a Cluster, policies: Policies) -> Self {
        let groups = groups::of(cluster, &policies);
        let matches = MOMENTS.map(|moment| {
            let mut matches = vec![GroupSet::with_capacity(groups.len()); policies.peers.len()];
            for (place, group) in groups.iter().enumerate() {
                for peer in group.traits.at(moment).peers.iter().chain([&EVERYONE]) {
                    matches.get_mut(*peer).into_iter().for_each(|groups| groups.insert(place));
                }
            }
            matches
        });
        let model = Self { cluster, policies, groups, changed: GroupSet::new(), matches };
        Self { changed: model.groups_where(|group| group.traits.is_changed()), ..model }
    }

    pub fn no_groups(&self) -> GroupSet {
        GroupSet::with_capacity(self.groups.len())
    }

    pub fn groups_in<'s>(&'s self, set: &GroupSet) -> impl Iterator<Item = &'s Group<'a>> + Clone + use<'s, 'a> {
        set.ones().collect::<Vec<_>>().into_iter().filter_map(|place| self.groups.get(place))
    }

    /// Whether it is only in the files.
    pub fn is_new(&self, member: &Member) -> bool {
        self.cluster.workloads.by_name.get(member.workload).is_some_and(|workload| workload.is_new)
    }

    pub fn groups_where(&self, is_wanted: impl Fn(&Group) -> bool) -> GroupSet {
        let mut groups = self.no_groups();
        groups.extend(self.groups.iter().enumerate().filter(|(_, group)| is_wanted(group)).map(|(place, _)| place));
        groups
    }

    /// The groups that each of the rule's peers matches.
    pub fn matched_by<'s>(&'s self, rule: &'s Rule, moment: Moment) -> impl Iterator<Item = &'s GroupSet> {
        rule.peers.iter().filter_map(move |peer| moment.pick(self.matches.each_ref()).get(*peer))
    }

    pub fn selecting<'s>(&'s self, end: &'s Traits, moment: Moment) -> impl Iterator<Item = &'s Policy> + Clone {
        let policies = end.at(moment).policies.iter().filter_map(|place| self.policies.all.get(*place));
        policies.filter(move |policy| policy.exists(moment))
    }

    /// The policies that isolate the end, each with its rules. If there are none, that side allows everything.
    pub fn isolating<'s>(
        &'s self,
        end: &'s Traits,
        direction: Direction,
        moment: Moment,
    ) -> impl Iterator<Item = (&'s Policy, &'s [Rule])> + Clone {
        self.selecting(end, moment).filter_map(move |policy| Some((policy, policy.rules(direction)?)))
    }

    pub fn is_isolated(&self, end: &Traits, direction: Direction, moment: Moment) -> bool {
        self.isolating(end, direction, moment).next().is_some()
    }

    /// The ports that are open between one pair. `sides` is faster for all pairs.
    pub fn allowed(&self, source: &Traits, destination: &Traits, moment: Moment) -> Ports {
        let side = |own, direction, other: &Traits| {
            if !self.is_isolated(own, direction, moment) {
                return Ports::all();
            }
            let matches =
                |rule: &&Rule| rule.peers.iter().any(|it| *it == EVERYONE || other.at(moment).peers.contains(it));
            let rules = self.isolating(own, direction, moment).flat_map(|(_, rules)| rules).filter(matches);
            let ports =
                rules.map(|rule| Ports::of_rule(self.policies.ports_of(rule), &destination.at(moment).named_ports));
            ports.fold(Ports::default(), |all, more| all.union(&more))
        };
        side(source, Direction::Egress, destination).intersection(&side(destination, Direction::Ingress, source))
    }
}

//! The groups and the policies, and how to get from one to the other.

use fixedbitset::FixedBitSet;

use super::{
    cluster::Cluster,
    groups::{self, Group},
    policies::{Direction, EVERYONE, Moment, Policies, Policy, Rule},
};

/// Indexes into [`Model::groups`].
pub type GroupSet = FixedBitSet;

pub struct Model<'a> {
    pub cluster: &'a Cluster,
    pub policies: Policies,
    pub groups: Vec<Group<'a>>,
    /// The groups that each peer matches.
    matches: Vec<GroupSet>,
}

impl<'a> Model<'a> {
    pub fn new(cluster: &'a Cluster, policies: Policies) -> Self {
        let groups = groups::of(cluster, &policies);
        let mut matches = vec![GroupSet::with_capacity(groups.len()); policies.peers.len()];
        for (place, group) in groups.iter().enumerate() {
            for peer in group.traits.peers.iter().chain([&EVERYONE]) {
                matches.get_mut(*peer).into_iter().for_each(|groups| groups.insert(place));
            }
        }
        Self { cluster, policies, groups, matches }
    }

    pub fn no_groups(&self) -> GroupSet {
        GroupSet::with_capacity(self.groups.len())
    }

    pub fn groups_in<'s>(&'s self, set: &GroupSet) -> impl Iterator<Item = &'s Group<'a>> + Clone + use<'s, 'a> {
        set.ones().collect::<Vec<_>>().into_iter().filter_map(|place| self.groups.get(place))
    }

    /// The groups that each of the rule's peers matches.
    pub fn matched_by<'s>(&'s self, rule: &'s Rule) -> impl Iterator<Item = &'s GroupSet> {
        rule.peers.iter().filter_map(|peer| self.matches.get(*peer))
    }

    pub fn selecting<'s>(&'s self, group: &'s Group) -> impl Iterator<Item = &'s Policy> + Clone {
        group.traits.policies.iter().filter_map(|place| self.policies.all.get(*place))
    }

    /// The policies that isolate the group, each with its rules. If there are none, that side allows everything.
    pub fn isolating<'s>(
        &'s self,
        group: &'s Group,
        direction: Direction,
        moment: Moment,
    ) -> impl Iterator<Item = (&'s Policy, &'s [Rule])> + Clone {
        let policies = self.selecting(group).filter(move |policy| policy.exists(moment));
        policies.filter_map(move |policy| Some((policy, policy.rules(direction)?)))
    }

    pub fn is_isolated(&self, group: &Group, direction: Direction, moment: Moment) -> bool {
        self.isolating(group, direction, moment).next().is_some()
    }
}

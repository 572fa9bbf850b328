//! Names the policies that decide a row.

use std::collections::BTreeSet;

use outrigger_common::Name;

use super::{
    groups::Group,
    model::{GroupSet, Model},
    policies::{Direction, Moment, Rule},
    ports::Ports,
    rows::{Effect, Row},
};

/// The policies that cause the change, for egress and for ingress. Only policies that change are named.
pub fn of<'a>(model: &'a Model, row: &'a Row, effect: Effect) -> Vec<(Direction, BTreeSet<&'a Name>)> {
    let Some(delta) = row.change.delta(effect) else { return Vec::new() };
    let (open, closed) =
        if effect == Effect::Closes { (Moment::Before, Moment::After) } else { (Moment::After, Moment::Before) };
    let sides = delta.sides.iter().map(|direction| {
        let (own, others) = if *direction == Direction::Egress {
            (&row.sources, &row.destinations)
        } else {
            (&row.destinations, &row.sources)
        };
        let mut names = BTreeSet::new();
        for group in model.groups_in(own) {
            if model.is_isolated(group, *direction, open) {
                let allows = |rule: &Rule| allows(model, rule, (group, *direction), others, &delta.ports);
                let changed = model.isolating(group, *direction, open).filter(|(policy, _)| policy.only.is_some());
                names.extend(changed.filter(|(_, rules)| rules.iter().any(allows)).map(|(policy, _)| &policy.name));
            } else {
                // Any of them isolates the pods, but people look for the default deny.
                let isolating = model.isolating(group, *direction, closed);
                let has_deny = isolating.clone().any(|(_, rules)| rules.is_empty());
                names.extend(isolating.filter(|(_, rules)| rules.is_empty() == has_deny).map(|(it, _)| &it.name));
            }
        }
        (*direction, names)
    });
    sides.collect()
}

/// Whether a rule of `own` allows any of `ports` with any of `others`.
fn allows(model: &Model, rule: &Rule, (own, direction): (&Group, Direction), others: &GroupSet, ports: &Ports) -> bool {
    let reaches = |it: &Group| Ports::of_rule(model.policies.ports_of(rule), &it.traits.named_ports).overlaps(ports);
    model.matched_by(rule).filter(|matched| !matched.is_disjoint(others)).any(|matched| match direction {
        Direction::Ingress => reaches(own),
        Direction::Egress => matched.intersection(others).filter_map(|place| model.groups.get(place)).any(reaches),
    })
}

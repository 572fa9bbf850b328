//! Names the policies that decide a row.

use std::collections::BTreeSet;

use outrigger_common::Name;

use super::{
    groups::Traits,
    model::{GroupSet, Model},
    policies::{Direction, Moment, Policy, Rule},
    ports::Ports,
    rows::{Effect, Row},
};

/// The policies that cause the change, for egress and for ingress. A policy that stays the same is named only if the
/// files change what it matches.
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
        let (mut names, changed) = (BTreeSet::new(), others & &model.changed);
        for group in model.groups_in(own) {
            let group = &group.traits;
            if model.is_isolated(group, *direction, open) {
                let causes = |policy: &Policy, rule| {
                    let others = if policy.only.is_some() || group.is_changed() { others } else { &changed };
                    allows(model, rule, (group, *direction, open), others, &delta.ports)
                };
                let isolating = model.isolating(group, *direction, open);
                let found = isolating.filter(|(policy, rules)| rules.iter().any(|rule| causes(policy, rule)));
                names.extend(found.map(|(policy, _)| &policy.name));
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
fn allows(model: &Model, rule: &Rule, side: (&Traits, Direction, Moment), others: &GroupSet, ports: &Ports) -> bool {
    let (own, direction, moment) = side;
    let reaches =
        |it: &Traits| Ports::of_rule(model.policies.ports_of(rule), &it.at(moment).named_ports).overlaps(ports);
    model.matched_by(rule, moment).filter(|matched| !matched.is_disjoint(others)).any(|matched| match direction {
        Direction::Ingress => reaches(own),
        Direction::Egress => {
            matched.intersection(others).filter_map(|it| model.groups.get(it)).any(|it| reaches(&it.traits))
        }
    })
}

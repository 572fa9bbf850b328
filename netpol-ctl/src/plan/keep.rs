//! The rules for a policy that a set no longer wants in a namespace: when it has to stay, and what it may still allow.

use crate::{
    api::{Labels, PolicySpec},
    objects::{
        policy::{Declared, Policy},
        set::Rules,
        template::Template,
    },
};

/// Whether a policy that was removed from the set may have been replaced by an entry that leaves this namespace out.
///
/// That is so if the set has no other policy for the namespace. It is also so if such an entry isolates a direction
/// that the set's other policies here don't isolate for the same pods. Only a policy without rules takes the place of
/// a policy without rules, so that a default deny does not give way to its exceptions.
pub fn lacks_replacement(rules: &Rules, labels: &Labels, removed: &PolicySpec) -> bool {
    let entries = |here| rules.policies.values().filter(move |it| it.selects(labels) == here).map(Template::spec);
    let is_replaced = |direction| {
        entries(true).any(|it| it.isolates_pods_of(removed, direction) && (removed.has_rules() || !it.has_rules()))
    };
    entries(false).any(|elsewhere| {
        let mut shared = removed.policy_types.iter().filter(|it| elsewhere.policy_types.contains(it));
        entries(true).next().is_none() || shared.any(|direction| !is_replaced(*direction))
    })
}

/// The policy without the peers that came from a label which the namespace no longer has, if it has any.
///
/// A policy that has no record of those peers is compared with the set's entry of its name.
pub fn narrowed(policy: &Policy, entry: Option<&Template>, labels: &Labels) -> Option<Declared> {
    let derived =
        policy.derived_peers().or_else(|| Some(entry?.spec().derived_from_other_labels(&policy.spec, labels)))?;
    Some(policy.with_spec(policy.spec.without_stale_peers(&derived, labels)?))
}

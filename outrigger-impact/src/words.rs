//! Short names for many ends, and for many policies.

use std::collections::{BTreeMap, BTreeSet};

use ipnet::IpNet;
use outrigger_common::{Name, text::counted};

use super::{
    addresses,
    groups::{Group, Member},
    model::{GroupSet, Model},
    workloads::WorkloadName,
};

const MOST_NAMED: usize = 3;

/// `a, b, c and 4 more`
pub fn some(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter();
    let named: Vec<_> = items.by_ref().take(MOST_NAMED).map(|item| item.to_string()).collect();
    match items.count() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

pub fn networks_in(model: &Model, groups: &GroupSet) -> Vec<IpNet> {
    addresses::merged(model.groups_in(groups).flat_map(|group| &group.networks).copied().collect())
}

pub fn workloads_in<'a>(model: &'a Model, groups: &GroupSet) -> BTreeSet<&'a WorkloadName> {
    model.groups_in(groups).flat_map(|group| &group.members).map(|member| &member.name).collect()
}

/// The members of `groups` that are wanted, or `None` if there is none.
pub fn members<'a>(
    model: &Model,
    groups: impl Iterator<Item = &'a Group<'a>>,
    is_wanted: impl Fn(&Member) -> bool,
) -> Option<String> {
    let names: BTreeSet<_> =
        groups.flat_map(|group| &group.members).filter(|it| is_wanted(it)).map(|it| &it.name).collect();
    (!names.is_empty()).then(|| workloads(model, &names))
}

/// The groups have to be all workloads, or all addresses.
pub fn ends(model: &Model, groups: &GroupSet) -> String {
    match networks_in(model, groups).as_slice() {
        [] => workloads(model, &workloads_in(model, groups)),
        listed => networks(listed),
    }
}

/// `shop/web`, `shop/*`, `7 workloads in shop` or `41 workloads in 13 namespaces`.
pub fn workloads(model: &Model, names: &BTreeSet<&WorkloadName>) -> String {
    let mut by_namespace = BTreeMap::<_, Vec<_>>::new();
    for name in names {
        by_namespace.entry(&*name.namespace).or_default().push(*name);
    }
    let count = counted(names.len(), "workload", "workloads");
    if by_namespace.len() > MOST_NAMED {
        return format!("{count} in {} namespaces", by_namespace.len());
    }
    let parts = by_namespace.iter().flat_map(|(namespace, listed)| {
        let groups = model.groups.iter().filter(|group| group.traits.namespace.as_deref() == Some(namespace));
        if listed.len() > 1 && listed.len() == groups.map(|group| group.members.len()).sum::<usize>() {
            return vec![format!("{namespace}/*")];
        }
        listed.iter().map(|name| format!("{namespace}/{}", name.name)).collect()
    });
    match parts.collect::<Vec<_>>() {
        parts if parts.len() <= MOST_NAMED => parts.join(", "),
        _ => format!("{count} in {}", some(by_namespace.keys())),
    }
}

/// `10.0.0.0/8`, or `0.0.0.0/0 (except 10.0.0.0/8)` if that is shorter.
fn networks(networks: &[IpNet]) -> String {
    let rest = addresses::complement(networks);
    let families = addresses::everything().into_iter().filter_map(|all| {
        let [listed, rest] =
            [networks, &rest].map(|list| list.iter().filter(|it| all.contains(*it)).collect::<Vec<_>>());
        let is_shorter = !rest.is_empty() && rest.len() + 1 < listed.len();
        (!listed.is_empty()).then(|| if is_shorter { format!("{all} (except {})", some(rest)) } else { some(listed) })
    });
    families.collect::<Vec<_>>().join(", ")
}

/// `shop/deny`, or `deny in 13 namespaces`.
pub fn policies<'a>(names: impl IntoIterator<Item = &'a Name>) -> String {
    let mut by_name = BTreeMap::<_, BTreeSet<_>>::new();
    for name in names {
        by_name.entry(&name.name).or_default().insert(name);
    }
    some(by_name.iter().map(|(name, places)| match places.first() {
        Some(only) if places.len() == 1 => only.to_string(),
        _ => format!("{name} in {} namespaces", places.len()),
    }))
}

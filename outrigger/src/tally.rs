//! Many objects in a few words.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use outrigger_common::{
    ObjectRef,
    text::{enumerated, printable},
};

use crate::label::label;

const MOST_KINDS: usize = 8;

/// The objects of each resource, the most numerous first.
pub fn by_resource<'a>(objects: impl IntoIterator<Item = &'a ObjectRef>) -> Vec<Vec<&'a ObjectRef>> {
    let mut groups = grouped(objects, |object| object.resource());
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

/// `3 × Pod and service/web in namespace shop, and namespace/shop`.
pub fn kinds<'a>(objects: impl IntoIterator<Item = &'a ObjectRef>) -> String {
    let (namespaced, others): (Vec<_>, Vec<_>) = objects.into_iter().partition(|object| object.namespace().is_some());
    let halves = [namespaced, others].into_iter().filter(|half| !half.is_empty());
    halves.map(|half| counts(&half) + &whereabouts(&half)).collect::<Vec<_>>().join(", and ")
}

fn counts(objects: &[&ObjectRef]) -> String {
    let groups = by_resource(objects.iter().copied());
    let named = groups.iter().take(MOST_KINDS).map(|group| match group.as_slice() {
        [first, _, ..] => printable(&format!("{} × {}", group.len(), first.resource().kind)),
        _ => group.iter().map(|only| label(only)).collect(),
    });
    let others = groups.iter().skip(MOST_KINDS).map(Vec::len).sum::<usize>();
    enumerated(named.chain((others > 0).then(|| format!("{others} more"))), MOST_KINDS + 1)
}

fn whereabouts(objects: &[&ObjectRef]) -> String {
    let namespaces: BTreeSet<_> = objects.iter().filter_map(|object| object.namespace()).collect();
    match (namespaces.first(), namespaces.len()) {
        (None, _) => String::new(),
        (Some(only), 1) => printable(&format!(" in namespace {only}")),
        (_, several) => format!(" in {several} namespaces"),
    }
}

/// The groups are in the order of their first members.
pub fn grouped<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut groups = BTreeMap::new();
    for (place, item) in items.into_iter().enumerate() {
        groups.entry(key(&item)).or_insert((place, Vec::new())).1.push(item);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|(place, _)| *place);
    groups.into_iter().map(|(_, group)| group).collect()
}

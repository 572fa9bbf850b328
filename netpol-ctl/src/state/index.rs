//! Finds the sets that may select a namespace, and the reverse, without trying every pair.
//!
//! A namespace is filed under every [`Term`] of its labels. A set is filed under the terms of just one
//! requirement of its selector: the one that the fewest others share. Both lookups may return too much, so
//! callers still match the selector, and a collision of hashes does no harm.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use crate::api::{Labels, Selector, Term};

type Names = BTreeSet<Arc<str>>;

#[derive(Default)]
pub struct SelectorIndex {
    hasher: RandomState,
    namespaces: Postings,
    sets: Postings,
    terms_of_sets: BTreeMap<Arc<str>, Vec<u64>>,
}

/// Names by the hash of a term. No entry is empty.
#[derive(Default)]
struct Postings(HashMap<u64, Names>);

impl SelectorIndex {
    pub fn relabel(&mut self, namespace: &Arc<str>, before: Option<&Labels>, after: Option<&Labels>) {
        let hashes = |labels| Term::all_of(labels).map(|term| self.hasher.hash_one(term));
        self.namespaces.remove(before.into_iter().flat_map(hashes), namespace);
        self.namespaces.insert(after.into_iter().flat_map(hashes), namespace);
    }

    /// `None` is for a set that selects nothing, because it is deleted, invalid or suspended.
    pub fn reselect(&mut self, set: &Arc<str>, selector: Option<&Selector>) {
        self.sets.remove(self.terms_of_sets.remove(set).into_iter().flatten(), set);
        let requirements = selector.into_iter().flat_map(Selector::required_terms);
        let hashed = requirements.map(|terms| terms.iter().map(|term| self.hasher.hash_one(term)).collect::<Vec<_>>());
        // Counting the sets too spreads them out while the namespaces are yet to be listed.
        let any = [self.hasher.hash_one(Term::Any)];
        let rarest = hashed.min_by_key(|terms| (*terms == any, self.namespaces.count(terms) + self.sets.count(terms)));
        if let Some(terms) = rarest {
            self.sets.insert(terms.iter().copied(), set);
            self.terms_of_sets.insert(set.clone(), terms);
        }
    }

    pub fn candidate_sets<'a>(&'a self, labels: &'a Labels) -> impl Iterator<Item = &'a Arc<str>> {
        Term::all_of(labels).flat_map(|term| self.sets.get(self.hasher.hash_one(term)))
    }

    pub fn candidate_namespaces<'a>(&'a self, set: &str) -> impl Iterator<Item = &'a Arc<str>> + use<'a> {
        self.terms_of_sets.get(set).into_iter().flatten().flat_map(|term| self.namespaces.get(*term))
    }
}

impl Postings {
    fn get(&self, term: u64) -> impl Iterator<Item = &Arc<str>> {
        self.0.get(&term).into_iter().flatten()
    }

    fn count(&self, terms: &[u64]) -> usize {
        terms.iter().filter_map(|term| self.0.get(term)).map(Names::len).sum()
    }

    fn insert(&mut self, terms: impl Iterator<Item = u64>, name: &Arc<str>) {
        for term in terms {
            self.0.entry(term).or_default().insert(name.clone());
        }
    }

    fn remove(&mut self, terms: impl Iterator<Item = u64>, name: &str) {
        for term in terms {
            if self.0.get_mut(&term).is_some_and(|names| names.remove(name) && names.is_empty()) {
                self.0.remove(&term);
            }
        }
    }
}

//! Fills a namespace's labels into the references of a policy. A missing label never widens the policy.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{
    reference::{self, NAME_LABEL},
    selector::{Labels, Selector},
    spec::{Peer, PolicySpec},
};

/// A spec for one namespace.
pub struct Resolved {
    pub spec: PolicySpec,
    /// The keys of the labels that the namespace lacks.
    pub missing: BTreeSet<String>,
    pub derived: Vec<DerivedPeer>,
}

/// A peer, and the namespace's labels that were filled into it. This is a stored format.
#[derive(Serialize, Deserialize)]
pub struct DerivedPeer {
    labels: Labels,
    peer: Peer,
}

impl PolicySpec {
    /// `policyTypes` is settled first, so that losing the last egress rule denies all egress.
    pub(crate) fn resolved(&self, labels: &Labels) -> Resolved {
        let (mut spec, mut missing, mut derived) = (self.clone().normalised(), BTreeSet::new(), Vec::new());
        spec.retain_peers(|peer| {
            let (mut used, mut is_complete) = (Labels::new(), true);
            for value in peer.values_mut() {
                let Some(key) = reference::label_key(value).map(str::to_owned) else { continue };
                if let Some(label) = value_of(labels, &key) {
                    value.clone_from(label);
                    used.insert(key, label.clone());
                } else {
                    missing.insert(key);
                    is_complete = false;
                }
            }
            derived.extend(DerivedPeer::new(used, peer).filter(|_| is_complete));
            is_complete
        });
        Resolved { spec, missing, derived }
    }

    pub(crate) fn has_references(&self) -> bool {
        !self.resolved(&Labels::new()).missing.is_empty()
    }

    /// The peers of `stored` that this spec does not yield for these labels, but would for others.
    pub(crate) fn derived_from_other_labels(&self, stored: &Self, labels: &Labels) -> Vec<DerivedPeer> {
        let current = self.resolved(labels).spec;
        let copies = |spec: &Self, peer| spec.peers().filter(|it| *it == peer).count();
        let surplus = stored.peers().filter(|peer| copies(stored, *peer) > copies(&current, *peer));
        surplus.filter_map(|peer| self.peers().find_map(|template| template.derive(peer))).collect()
    }

    /// This spec without the peers that came from a label which the namespace has lost, or whose value has changed.
    /// `None` if it has no such peer.
    pub(crate) fn without_stale_peers(&self, derived: &[DerivedPeer], labels: &Labels) -> Option<Self> {
        let has_changed = |(key, value): (&String, &String)| value_of(labels, key) != Some(value);
        let is_stale = |peer: &Peer| derived.iter().any(|it| it.peer == *peer && it.labels.iter().any(has_changed));
        self.peers().any(is_stale).then(|| {
            let mut spec = self.clone().normalised();
            spec.retain_peers(|peer| !is_stale(peer));
            spec
        })
    }

    /// A rule without peers allows everyone, so a rule that loses its last peer is removed too.
    fn retain_peers(&mut self, mut keep: impl FnMut(&mut Peer) -> bool) {
        let mut keeps_rule = |peers: &mut Vec<Peer>| {
            let allowed_everyone = peers.is_empty();
            peers.retain_mut(&mut keep);
            allowed_everyone || !peers.is_empty()
        };
        self.ingress.retain_mut(|rule| keeps_rule(&mut rule.from));
        self.egress.retain_mut(|rule| keeps_rule(&mut rule.to));
    }
}

impl Peer {
    fn values_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.pod_selector.iter_mut().chain(&mut self.namespace_selector).flat_map(Selector::values_mut)
    }

    /// Finds the labels for which the references in this peer yield `stored`.
    fn derive(&self, stored: &Self) -> Option<DerivedPeer> {
        let (mut filled, mut used) = (self.clone(), Labels::new());
        for (value, stored) in filled.values_mut().zip(stored.clone().values_mut()) {
            if let Some(key) = reference::label_key(value) {
                value.clone_from(used.entry(key.to_owned()).or_insert_with(|| stored.clone()));
            }
        }
        DerivedPeer::new(used, stored).filter(|_| filled == *stored)
    }
}

impl DerivedPeer {
    /// `None` if the peer depends on no label that can change.
    fn new(mut labels: Labels, peer: &Peer) -> Option<Self> {
        labels.remove(NAME_LABEL);
        (!labels.is_empty()).then(|| Self { labels, peer: peer.clone() })
    }
}

/// An empty value counts as missing. It is what a template renders for an unset variable, and would make one tenant of
/// all such namespaces.
fn value_of<'a>(labels: &'a Labels, key: &str) -> Option<&'a String> {
    labels.get(key).filter(|value| !value.is_empty())
}

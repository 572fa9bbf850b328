//! Fills a namespace's labels into the references of a policy. A missing label never widens the policy.

use std::collections::BTreeSet;

use super::{
    reference,
    selector::{Labels, Selector},
    spec::{Peer, PolicySpec},
};

impl PolicySpec {
    /// The spec for a namespace with these labels, and the keys of the labels that it lacks.
    ///
    /// `policyTypes` is settled first, so that losing the last egress rule denies all egress.
    pub(crate) fn resolved(&self, labels: &Labels) -> (Self, BTreeSet<String>) {
        let (mut spec, mut missing) = (self.clone().normalised(), BTreeSet::new());
        // A rule without peers allows everyone, so a rule that loses its last peer is removed too.
        let mut keeps_rule = |peers: &mut Vec<Peer>| {
            let allowed_everyone = peers.is_empty();
            peers.retain_mut(|peer| resolve(peer, labels, &mut missing));
            allowed_everyone || !peers.is_empty()
        };
        spec.ingress.retain_mut(|rule| keeps_rule(&mut rule.from));
        spec.egress.retain_mut(|rule| keeps_rule(&mut rule.to));
        (spec, missing)
    }

    pub(crate) fn has_references(&self) -> bool {
        !self.resolved(&Labels::new()).1.is_empty()
    }
}

/// Returns whether every reference in the peer has a value.
fn resolve(peer: &mut Peer, labels: &Labels, missing: &mut BTreeSet<String>) -> bool {
    let selectors = peer.pod_selector.iter_mut().chain(&mut peer.namespace_selector);
    let mut is_complete = true;
    for value in selectors.flat_map(Selector::values_mut) {
        let Some(key) = reference::label_key(value) else { continue };
        if let Some(label) = labels.get(key) {
            value.clone_from(label);
        } else {
            missing.insert(key.to_owned());
            is_complete = false;
        }
    }
    is_complete
}

//! Compares what two policies do to traffic. It goes by their text, so it may miss that two rules mean the same.

use super::spec::{PolicySpec, PolicyType};

impl PolicySpec {
    pub(crate) fn has_rules(&self) -> bool {
        !self.ingress.is_empty() || !self.egress.is_empty()
    }

    /// Whether it isolates, in this direction, every pod that `other` selects.
    pub(crate) fn isolates_pods_of(&self, other: &Self, direction: PolicyType) -> bool {
        self.policy_types.contains(&direction) && self.pod_selector.includes(&other.pod_selector)
    }

    /// Whether writing it in place of `before` may allow traffic that another policy blocks.
    pub(crate) fn may_allow(&self, before: Option<&Self>) -> bool {
        self.has_rules() && before.is_none_or(|before| !before.extends(self))
    }

    /// Whether writing it in place of `before` may block traffic. Any new policy may, because it isolates its pods.
    pub(crate) fn may_block(&self, before: Option<&Self>) -> bool {
        before.is_none_or(|before| !self.extends(before))
    }

    /// Whether it is `other` with, at most, some more rules.
    fn extends(&self, other: &Self) -> bool {
        self.pod_selector == other.pod_selector
            && self.policy_types == other.policy_types
            && other.ingress.iter().all(|rule| self.ingress.contains(rule))
            && other.egress.iter().all(|rule| self.egress.contains(rule))
    }
}

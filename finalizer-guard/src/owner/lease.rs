//! A Lease, which shows that a leader runs, and in which pod.

use jiff::{SignedDuration, Timestamp};
use outrigger_common::{Name, ObjectRef, kinds::is_built_in};
use serde::Deserialize;

use super::{
    names::{distinctive_labels, is_distinctive},
    question::Question,
};

pub struct Lease {
    pub id: ObjectRef,
    spec: Spec,
}

#[derive(Deserialize)]
struct Wire {
    #[serde(default)]
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    holder_identity: Option<String>,
    lease_duration_seconds: Option<i64>,
    renew_time: Option<Timestamp>,
}

impl Lease {
    pub fn parse(id: ObjectRef, json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(|Wire { spec }| Self { id, spec })
    }

    pub fn renewed(&self) -> Option<Timestamp> {
        self.spec.renew_time
    }

    /// controller-runtime writes `HOSTNAME_UUID`, and a pod's hostname is its name.
    pub(super) fn holder(&self) -> &str {
        self.spec.holder_identity.as_deref().and_then(|identity| identity.split('_').next()).unwrap_or_default()
    }

    /// Whether the holder is the pod of this name, or a pod that a workload of this name would create.
    pub(super) fn may_belong_to(&self, workload: &Name) -> bool {
        // Kubernetes makes a hash and a random suffix without vowels.
        let is_generated = |rest: &str| !rest.contains(['a', 'e', 'i', 'o', 'u']);
        let rest =
            self.holder().strip_prefix(&*workload.name).filter(|_| self.id.key().namespace == workload.namespace);
        rest.is_some_and(|rest| {
            rest.is_empty() || (rest.starts_with('-') && rest.matches('-').count() <= 2 && is_generated(rest))
        })
    }

    pub(super) fn is_held(&self, now: Timestamp) -> bool {
        let lasts = SignedDuration::from_secs(self.spec.lease_duration_seconds.unwrap_or(15));
        !self.holder().is_empty() && self.spec.renew_time.is_some_and(|time| now.duration_since(time) <= lasts)
    }

    /// Kubebuilder names a Lease `HASH.DOMAIN`, and the API group `NAME.DOMAIN`. Others name it after the program.
    pub(super) fn is_named_for(&self, question: &Question) -> bool {
        let (name, group) = (self.id.name(), &*question.resource.group);
        let domain = if is_built_in(group) { question.finalizer.split('/').next().unwrap_or_default() } else { group };
        let parent = domain.split_once('.').map(|(_, parent)| parent);
        let parent = parent.filter(|parent| parent.contains('.') && distinctive_labels(parent).next().is_some());
        let adder = question.traces.adder.as_deref().filter(|adder| is_distinctive(adder));
        (domain.contains('.') && name.ends_with(domain))
            || (parent.is_some() && parent == name.split_once('.').map(|(_, suffix)| suffix))
            || adder
                .and_then(|it| name.strip_prefix(it))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '.']))
    }
}

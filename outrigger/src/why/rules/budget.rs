//! Why a PodDisruptionBudget refuses an eviction.

use std::{collections::BTreeMap, rc::Rc};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use outrigger_common::{
    Diagnosis, Fix, Resource, Source,
    kinds::{PODS, or_default, webhook::selects},
    text::{counted, enumerated},
};
use serde::Deserialize;

use super::{
    described, fine,
    pod::{self, Pod},
    reason, unless_caused,
};
use crate::{label::label, lookup::Lookup, reader::Object};

const MOST_NAMED: usize = 3;

pub const BUDGETS: Resource = Resource::new("policy", "v1", "PodDisruptionBudget", "poddisruptionbudgets");

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Budget {
    spec: Spec,
    #[serde(deserialize_with = "or_default")]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    selector: Option<LabelSelector>,
    unhealthy_pod_eviction_policy: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    disruptions_allowed: usize,
    current_healthy: usize,
    desired_healthy: usize,
    expected_pods: usize,
}

impl Budget {
    /// An empty selector matches every pod, and a missing one matches none.
    fn covers(&self, pod: &Object<Pod>) -> bool {
        self.spec.selector.as_ref().is_some_and(|it| selects(it, Some(&pod.metadata.labels)) == Some(true))
    }

    /// The eviction API's own rule.
    fn refuses(&self, pod: &Pod) -> bool {
        let Status { disruptions_allowed, current_healthy, desired_healthy, .. } = self.status;
        let is_met = current_healthy >= desired_healthy && desired_healthy > 0;
        let lets_unready_go = is_met || self.spec.unhealthy_pod_eviction_policy.as_deref() == Some("AlwaysAllow");
        disruptions_allowed == 0 && (pod.is_ready() || !lets_unready_go)
    }
}

/// Each budget that refuses to evict one of these pods, and whether all budgets could be read.
pub async fn against_eviction(lookup: &Lookup<'_>, pods: &[Rc<Object<Pod>>]) -> (Vec<Diagnosis>, bool) {
    let (mut refusals, mut is_known) = (BTreeMap::new(), true);
    for pod in pods.iter().filter(|pod| pod.fields.status.phase != "Pending") {
        let listing = lookup.listing::<Budget>(Source::within(BUDGETS, pod.id.namespace())).await;
        is_known &= listing.error.is_none();
        let budgets: Vec<_> = listing.objects.iter().filter(|it| it.fields.covers(pod)).collect();
        let overlap = budgets.len() > 1;
        for budget in budgets.into_iter().filter(|it| overlap || it.fields.refuses(&pod.fields)) {
            let entry = refusals.entry((budget.id.key().clone(), overlap));
            entry.or_insert_with(|| (budget.clone(), Vec::new())).1.push(label(&pod.id));
        }
    }
    let mut diagnoses = Vec::new();
    for ((_, overlap), (budget, pods)) in refusals {
        let refusal = if overlap {
            let state = "covers a pod that another budget covers too, and the API server evicts no such pod";
            let fix = Fix::new("Change the selectors, so that only one budget covers each pod.");
            Diagnosis::new(&budget.id, reason::DISRUPTION_NOT_ALLOWED, state).fix(fix)
        } else {
            explain(lookup, &budget).await
        };
        diagnoses.push(refusal.evidence([format!("It keeps {} from being evicted.", enumerated(pods, MOST_NAMED))]));
    }
    (diagnoses, is_known)
}

pub async fn explain(lookup: &Lookup<'_>, budget: &Object<Budget>) -> Diagnosis {
    let (id, Status { disruptions_allowed, current_healthy, desired_healthy, expected_pods }) =
        (&budget.id, &budget.fields.status);
    if *disruptions_allowed > 0 {
        return fine(id, format!("allows {}", counted(*disruptions_allowed, "disruption", "disruptions")));
    }
    let listing = lookup.listing::<Pod>(Source::within(PODS, id.namespace())).await;
    let covered: Vec<_> =
        listing.objects.iter().filter(|pod| budget.fields.covers(pod) && !pod.fields.has_ended()).cloned().collect();
    if covered.is_empty() && listing.error.is_none() {
        return fine(id, "covers no pod");
    }
    let state = format!(
        "allows no disruption: {current_healthy} of {expected_pods} pods are healthy, and it needs {desired_healthy}"
    );
    // Healthy pods would not help a budget that needs them all.
    let causes = if expected_pods > desired_healthy { pod::causes(lookup, &covered).await } else { Vec::new() };
    unless_caused(described(id, reason::DISRUPTION_NOT_ALLOWED, state), causes)
}

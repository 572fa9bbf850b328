//! A Deployment in the operator's namespace: a result server, a parser or the operator itself.

use jiff::Timestamp;
use outrigger_common::ObservedCondition;
use serde::Deserialize;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Deployment {
    /// Why the API server refuses its pod, and since when.
    pub refusal: Option<(String, Option<Timestamp>)>,
    pub is_available: bool,
    /// When its Available condition became False. Scaling to zero leaves that condition True.
    pub unavailable_since: Option<Timestamp>,
    pub is_scaled_to_zero: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
struct Spec {
    replicas: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    available_replicas: u32,
    conditions: Vec<ObservedCondition>,
}

impl From<Wire> for Deployment {
    fn from(Wire { spec, status }: Wire) -> Self {
        let refusal = status.conditions.iter().find(|condition| condition.is("ReplicaFailure", "True"));
        let unavailable = status.conditions.iter().find(|condition| condition.is("Available", "False"));
        Self {
            refusal: refusal.map(|refusal| (refusal.message().to_owned(), refusal.last_transition_time())),
            is_available: status.available_replicas > 0,
            unavailable_since: unavailable.and_then(ObservedCondition::last_transition_time),
            is_scaled_to_zero: spec.replicas == Some(0),
        }
    }
}

//! Whether a Deployment, a StatefulSet or a DaemonSet has a pod that runs, and if not, why.

use std::fmt;

use jiff::Timestamp;
use serde::Deserialize;

use super::metadata::{ObservedCondition, or_default};
use crate::text::excerpt;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    #[serde(alias = "numberReady")]
    pub ready_replicas: usize,
    available_replicas: usize,
    replicas: usize,
    pub updated_replicas: usize,
    pub desired_number_scheduled: usize,
    pub observed_generation: Option<i64>,
    phase: Option<String>,
    #[serde(deserialize_with = "or_default")]
    conditions: Vec<ObservedCondition>,
}

impl Status {
    /// Whether this condition is True.
    pub fn has(&self, type_: &str) -> bool {
        self.condition(type_, "True").is_some()
    }

    fn condition(&self, type_: &str, status: &str) -> Option<&ObservedCondition> {
        self.conditions.iter().find(|condition| condition.is(type_, status))
    }

    /// The condition that says why its pods can't be created.
    pub fn refusal(&self) -> Option<&ObservedCondition> {
        self.condition("ReplicaFailure", "True")
    }

    pub fn unavailable_since(&self) -> Option<Timestamp> {
        self.condition("Available", "False")?.last_transition_time()
    }

    /// Whether it still has pods of an earlier template.
    pub fn has_old_pods(&self) -> bool {
        self.updated_replicas < self.replicas
    }

    /// Whether it is that of a Job or a pod which will not run again.
    pub fn has_ended(&self) -> bool {
        self.has("Complete") || self.has("Failed") || matches!(self.phase.as_deref(), Some("Succeeded" | "Failed"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    ScaledToZero,
    /// A quota or an admission policy refuses its pods.
    PodsRefused {
        message: String,
        since: Option<Timestamp>,
    },
    NoReadyPod {
        since: Option<Timestamp>,
    },
}

/// `replicas` is from the spec. One ready pod is enough to have no problem.
pub fn problem(replicas: Option<u32>, status: &Status) -> Option<Problem> {
    if status.ready_replicas.max(status.available_replicas) > 0 {
        None
    } else if replicas == Some(0) {
        Some(Problem::ScaledToZero)
    } else if let Some(refusal) = status.refusal() {
        Some(Problem::PodsRefused { message: refusal.message().to_owned(), since: refusal.last_transition_time() })
    } else {
        Some(Problem::NoReadyPod { since: status.unavailable_since() })
    }
}

impl Problem {
    /// Scaling to zero changes no condition, so it has no time.
    pub fn since(&self) -> Option<Timestamp> {
        match self {
            Self::ScaledToZero => None,
            Self::PodsRefused { since, .. } | Self::NoReadyPod { since } => *since,
        }
    }
}

/// Completes a sentence that starts with the workload.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ScaledToZero => write!(f, "is scaled to zero"),
            Self::PodsRefused { message, .. } => write!(f, "cannot create its pod: {}", excerpt(message)),
            Self::NoReadyPod { .. } => write!(f, "has no ready pod"),
        }
    }
}

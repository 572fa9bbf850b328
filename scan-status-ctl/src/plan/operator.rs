//! Whether the operator itself is the cause.

use std::time::Duration;

use jiff::Timestamp;
use outrigger_common::{Name, ObjectRef, Readable, Resource, Source, Stored, duration};

use super::{
    View,
    diagnosis::{Diagnosis, Link},
    fix::{self, Fix, Step},
    reason::Reason,
};
use crate::objects::{DEPLOYMENTS, Deployment};

const OPERATOR: &str = "compliance-operator";

/// The scans of one suite move within this time of each other, so such a step does not show that the operator runs.
const SAME_STEP: Duration = Duration::from_mins(1);

impl<'a> View<'a> {
    /// The objects of this kind in the operator's namespace.
    pub(super) fn source(self, resource: Resource) -> Source {
        Source::in_namespace(resource, self.flags.operator_namespace.clone())
    }

    /// An object in the operator's namespace, which need not exist.
    pub(super) fn named(self, resource: Resource, name: &str) -> ObjectRef {
        ObjectRef::unborn(resource, Name::namespaced(self.flags.operator_namespace.clone(), name))
    }

    pub(super) fn deployment(self, name: &str) -> Option<Readable<'a, Deployment>> {
        self.state.deployments.get(self.named(DEPLOYMENTS, name).key()).and_then(Stored::readable)
    }

    pub(super) fn operator_log(self) -> Step {
        fix::kubectl_with("logs", &self.named(DEPLOYMENTS, OPERATOR), "--tail=200")
    }

    /// The operator's Deployment, if it has no pod that could do the work.
    pub(super) fn unavailable_operator(self) -> Option<Diagnosis> {
        let operator = self.deployment(OPERATOR).filter(|operator| !operator.is_available)?;
        let (state, step) = if operator.is_scaled_to_zero {
            ("is scaled to zero", fix::kubectl_with("scale", operator.object, "--replicas=1"))
        } else {
            ("has no available pod", fix::kubectl("describe", operator.object))
        };
        let (cause, fix) = (Link::new(operator.object, state), Fix::new("get the operator running again").step(step));
        Some(Diagnosis::new(Reason::OperatorUnavailable, cause, fix).since(operator.unavailable_since))
    }

    /// Says whether the operator has done anything after `since`.
    pub(super) fn suspicion(self, since: Option<Timestamp>) -> &'static str {
        let latest = self.state.scans.readable().filter_map(|scan| scan.started.max(scan.ended)).max();
        if since.is_none() {
            "check that the operator runs, and read its log"
        } else if latest > since.map(|since| duration::later(since, SAME_STEP)) {
            "read the operator's log"
        } else {
            "no scan has started or ended since then, so check that the operator runs, and read its log"
        }
    }

    /// For an object that waits for the operator, and shows no cause of its own.
    pub(super) fn waiting_for_operator(self, reason: Reason, waiting: Link, since: Option<Timestamp>) -> Diagnosis {
        let diagnosis = if let Some(operator) = self.unavailable_operator() {
            operator.holding_up(waiting)
        } else {
            let fix = Fix::new(format!("no cause is visible; {}", self.suspicion(since)));
            Diagnosis::new(reason, waiting, fix.step(self.operator_log()))
        };
        diagnosis.since(since)
    }
}

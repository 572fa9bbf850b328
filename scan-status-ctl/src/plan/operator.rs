//! Whether the operator itself is the cause.

use std::time::Duration;

use jiff::Timestamp;
use outrigger_common::{
    Command, Diagnosis, Fix, Name, ObjectRef, Readable, Reason, Resource, Source, Stored, duration, kinds::workload,
};

use super::{
    View,
    changes::{Offer, Plain},
    reason,
    stall::{Onset, Stall},
};
use crate::objects::{DEPLOYMENTS, Deployment, OPERATOR, Role};

/// The scans of one suite move within this time of each other, so such a step does not show that the operator runs.
const SAME_STEP: Duration = Duration::from_mins(1);

impl<'a> View<'a> {
    /// The objects of this kind in the operator's namespace.
    pub(super) fn source(self, resource: Resource) -> Source {
        Source::in_namespace(resource, self.flags.operator_namespace.clone())
    }

    /// An object in the operator's namespace, which need not exist.
    pub(super) fn named(self, resource: Resource, name: &str) -> ObjectRef {
        ObjectRef::named(resource, Name::namespaced(self.flags.operator_namespace.clone(), name))
    }

    pub(super) fn deployment(self, name: &str) -> Option<Readable<'a, Deployment>> {
        self.state.deployments.get(self.named(DEPLOYMENTS, name).key()).and_then(Stored::readable)
    }

    /// The operator's Deployment, under any name. If there are several, one that is available.
    pub(super) fn operator(self) -> Option<Readable<'a, Deployment>> {
        let candidates =
            self.state.deployments.readable().filter(|it| it.name() == OPERATOR || it.role == Role::Operator);
        candidates.max_by_key(|it| (it.problem.is_none(), it.name() == OPERATOR))
    }

    /// A list without any Deployment comes from a dump that left them out.
    fn lacks_operator(self) -> bool {
        let deployments = &self.state.deployments;
        self.knows(&self.source(DEPLOYMENTS), deployments).is_ok()
            && deployments.names().next().is_some()
            && self.operator().is_none()
    }

    pub(super) fn operator_log(self) -> Command {
        if self.lacks_operator() {
            return find_operator();
        }
        let operator = self.operator().map_or_else(|| self.named(DEPLOYMENTS, OPERATOR), |it| it.object.clone());
        Command::on("logs", &operator).args(&["--tail=200"])
    }

    /// Only a result server or a parser shows that the operator ran in this namespace, and not in another.
    fn deleted_operator(self) -> Option<Stall> {
        let ran_here = self.state.deployments.readable().any(|deployment| deployment.role == Role::Operand);
        (ran_here && self.lacks_operator()).then(|| {
            let fix = Fix::new("install the operator again or, if it has moved, set --operator-namespace");
            let cause = Diagnosis::waiting(&self.named(DEPLOYMENTS, OPERATOR), "does not exist");
            Stall::new(reason::OPERATOR_UNAVAILABLE, cause, fix.inspect(find_operator()))
        })
    }

    /// The operator's Deployment, if it is gone or has no pod that could do the work.
    pub(super) fn unavailable_operator(self) -> Option<Stall> {
        let Some(operator) = self.operator() else { return self.deleted_operator() };
        let problem = operator.value.problem.as_ref()?;
        let fix = Fix::new("get the operator running again");
        let fix = match problem {
            workload::Problem::ScaledToZero => fix.offer(&Plain::ScaleUp(operator.object)),
            _ => fix.inspect(Command::on("describe", operator.object)),
        };
        let cause = Diagnosis::waiting(operator.object, problem.to_string());
        Some(Stall::new(reason::OPERATOR_UNAVAILABLE, cause, fix).since(problem.since()))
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
    pub(super) fn waiting_for_operator(self, reason: Reason, waiting: Diagnosis, since: Option<Timestamp>) -> Stall {
        // A wait of unknown age is not blamed on what may be a rollout.
        let is_recent = |operator: &Stall| matches!(operator.onset, Onset::At(time) if self.context.now < duration::later(time, self.flags.stall_after));
        if let Some(operator) = self.unavailable_operator().filter(|operator| since.is_some() || !is_recent(operator)) {
            let onset = since.map_or(operator.onset, Onset::At);
            return Stall { onset, ..operator.holding_up(waiting) };
        }
        let fix = Fix::new(format!("no cause is visible; {}", self.suspicion(since)));
        Stall::new(reason, waiting, fix.inspect(self.operator_log())).since(since)
    }
}

fn find_operator() -> Command {
    Command::kubectl(&["get", "deployments", "--all-namespaces"])
}

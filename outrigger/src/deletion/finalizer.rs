//! What one finalizer waits for, and what keeps its controller from removing it.

use outrigger_common::ObjectRef;

use super::{Cause, Investigation, admission::Operation};
use crate::{
    fix::Fix,
    owner::{self, Owner, State, catalogue},
    reader::Object,
    tree::{Action, Blocker, Remedy},
};

impl Investigation<'_> {
    pub(super) async fn finalizer(&self, object: &Object, finalizer: &str) -> Vec<Blocker> {
        let id = &object.id;
        if finalizer == "customresourcecleanup.apiextensions.k8s.io" {
            return self.instances(id).await;
        }
        let commands = self.reader.commands(id);
        let is_ours = finalizer.starts_with("guard.outrigger.dev/");
        let blocker = match self.built_in(object, finalizer).await {
            Some(blocker) => blocker,
            None if is_ours => {
                Cause::GuardHold.of(id, format!("has finalizer-guard's finalizer {finalizer}")).fix(commands.run(
                    "See what the guard waits for, or run `finalizer-guard unhold`:",
                    &["finalizer-guard", "check"],
                ))
            }
            None if finalizer_guard::is_protected(finalizer) && catalogue::by_name(finalizer).next().is_none() => {
                let fix = commands.kubectl("Read its status and its Events:", "describe", &[]);
                Cause::KubernetesFinalizer.of(id, format!("waits for the finalizer {finalizer}")).fix(fix)
            }
            None => self.of_operator(object, finalizer, owner::find(self.reader, object, finalizer).await),
        };
        let obstacles = match self.missing_namespace(id).await {
            Some(namespace) => vec![namespace],
            None => self.webhooks(object, Operation::Update).await,
        };
        vec![Blocker { finalizer: Some(finalizer.to_owned()), ..blocker.blocked_by(obstacles) }]
    }

    /// Only the `/finalize` subresource can change a namespace's `spec.finalizers`, so `unstick` has no step for it.
    pub(super) async fn spec_finalizer(&self, namespace: &Object, finalizer: &str) -> Blocker {
        let owner = owner::find(self.reader, namespace, finalizer).await;
        let advice =
            "Restore the controller of this finalizer. The finalizer is in spec.finalizers, which a patch can't edit.";
        let blocker = self.of_operator(namespace, finalizer, owner).fix(Fix::advice(advice));
        Blocker { remedy: None, workloads: Vec::new(), ..blocker }
    }

    fn of_operator(&self, object: &Object, finalizer: &str, owner: Owner) -> Blocker {
        let id = &object.id;
        let (cause, state) = match owner.state {
            State::Missing => (Cause::ControllerMissing, "is missing"),
            State::Down => (Cause::ControllerDown, "is down"),
            State::Running => (Cause::ControllerRunning, "is running"),
            State::Unknown => (Cause::ControllerUnknown, "is unknown"),
        };
        let (consequence, is_risky) = catalogue::consequence(id.resource(), finalizer);
        let may_remove = owner.state == State::Missing && !finalizer_guard::is_protected(finalizer);
        let fix = self.fix_for_operator(id, &owner, may_remove);
        let remedy = may_remove.then(|| Remedy {
            action: Action::RemoveFinalizer(finalizer.to_owned()),
            consequence: consequence.clone(),
            is_risky,
        });
        let blocker = cause.of(id, format!("waits for the finalizer {finalizer}, whose controller {state}"));
        let cleanup = catalogue::entry(id.resource(), finalizer).map(|_| consequence);
        Blocker { remedy, workloads: owner.workloads, ..blocker.evidence(owner.evidence).evidence(cleanup).fix(fix) }
    }

    fn fix_for_operator(&self, id: &ObjectRef, owner: &Owner, may_remove: bool) -> Fix {
        let describe = |object, advice| self.reader.commands(object).kubectl(advice, "describe", &[]);
        match (owner.state, owner.workloads.first()) {
            (State::Missing, _) if may_remove => self.reader.commands(self.root).outrigger(
                "Reinstall the operator, so that it finishes the deletion. Or remove only its finalizer:",
                "unstick",
            ),
            (State::Missing, _) => Fix::advice("Reinstall the controller, so that it finishes the deletion."),
            (State::Down, Some(workload)) => {
                describe(workload, "Get the controller running again, so that it finishes the deletion:")
            }
            (State::Running, _) if owner.lacks_permission => Fix::advice(
                "Restore the controller's permissions. You can't create a RoleBinding in a terminating namespace, so use a ClusterRoleBinding.",
            ),
            (State::Running, Some(workload)) => {
                let advice = "Read the object's status and Events, and the controller's log, to see what the controller waits for:";
                self.reader.commands(workload).kubectl(advice, "logs", &["--all-containers", "--tail=100"])
            }
            _ => describe(id, "Find out what owns the finalizer and whether it runs, perhaps outside the cluster:"),
        }
    }
}

//! Deleting a namespace or a CRD deletes its contents, and waits until they are gone.

use std::rc::Rc;

use jiff::Timestamp;
use outrigger_common::{Name, ObjectRef, ObservedCondition, Source, text::counted};
use serde::Deserialize;

use super::{Cause, Investigation, admission::Operation};
use crate::{
    fix::Fix,
    owner::{LEASES, Lease},
    reader::{Conditions, Listing, Object, WithConditions, or_default},
    tree::{Blocker, label},
};

#[derive(Deserialize)]
struct Namespace {
    spec: Option<NamespaceSpec>,
    #[serde(default, deserialize_with = "or_default")]
    status: Conditions,
}

#[derive(Deserialize)]
struct NamespaceSpec {
    #[serde(default, deserialize_with = "or_default")]
    finalizers: Vec<String>,
}

impl Investigation<'_> {
    /// What the finalizers in a namespace's spec wait for.
    pub(super) async fn namespace(&self, object: &Object) -> Vec<Blocker> {
        let whole = self.whole::<Namespace>(&object.id).await;
        let spec = whole.as_ref().and_then(|whole| whole.fields.spec.as_ref());
        let finalizers = spec.map_or_else(|| vec!["kubernetes".to_owned()], |spec| spec.finalizers.clone());
        let conditions = whole.as_ref().map_or(&[][..], |whole| &whole.fields.status.conditions);
        let mut blockers = Vec::new();
        for finalizer in &finalizers {
            if finalizer == "kubernetes" {
                blockers.extend(self.namespace_contents(&object.id, conditions).await);
            } else {
                blockers.push(self.spec_finalizer(object, finalizer).await);
            }
        }
        blockers
    }

    async fn namespace_contents(&self, id: &ObjectRef, conditions: &[ObservedCondition]) -> Vec<Blocker> {
        let failures = conditions.iter().filter(|one| one.type_().ends_with("Failure") && one.is(one.type_(), "True"));
        let failures: Vec<_> = failures.map(|condition| condition.message().to_owned()).collect();
        self.refusals.borrow_mut().extend_from_slice(&failures);

        let inventory = self.inventory(Some(id.name())).await;
        let mut blockers = self.discovery_failures(id).await;
        for (resource, error) in &inventory.failed {
            blockers.push(self.failed_list(id, resource, error).await);
        }
        let (terminating, undeleted): (Vec<_>, Vec<_>) =
            inventory.objects.iter().partition(|one| one.id.is_terminating());
        for object in &terminating {
            blockers.extend(self.awaited(object).await);
        }
        for object in &undeleted {
            let webhooks = self.webhooks(object, Operation::Delete).await;
            if !webhooks.is_empty() {
                blockers.push(Cause::NotDeleted.of(&object.id, "can't be deleted").blocked_by(webhooks));
            }
        }
        let is_denial = |message: &&String| message.contains("denied");
        if let Some(denial) = failures.iter().find(is_denial).filter(|_| !undeleted.is_empty()) {
            let advice = "Do what the message says, or exempt these objects from that webhook or policy.";
            let blocker = Cause::AdmissionDenied.of(id, "has content whose deletion is denied");
            blockers.push(blocker.evidence([denial]).fix(Fix::advice(advice)));
        }
        let remaining = conditions.iter().filter(|condition| condition.is(condition.type_(), "True"));
        let remaining: Vec<_> = remaining.map(ObservedCondition::message).collect();
        // A condition says `widgets.example.com has 2 resource instances`, or `secrets. has 1 resource instances`.
        let words = remaining.iter().flat_map(|message| message.split(' '));
        let named: Vec<_> = words.filter_map(|word| inventory.skipped.get(word.trim_end_matches('.'))).collect();
        let is_unexplained = blockers.is_empty() && !conditions.is_empty() && !inventory.skipped.is_empty();
        for resource in &named {
            self.note(&format!("{} waits for {resource}, and there is no permission to list them", label(id)));
        }
        if is_unexplained && named.is_empty() {
            self.note(&format!("{} may wait for a resource that was skipped", label(id)));
        }
        if !blockers.is_empty() {
            return blockers;
        }
        let blocker = if !failures.is_empty() {
            self.unknown(id, "has a condition that reports a failure").evidence(&failures)
        } else if !inventory.gaps.is_empty() || is_unexplained {
            self.unknown(id, "may wait for content that could not be listed").evidence(remaining)
        } else {
            let untouched =
                conditions.is_empty().then_some("It has no conditions, so that controller has not looked at it.");
            self.pending(id, "the namespace controller").await.evidence(untouched).evidence(not_deleted(&undeleted))
        };
        vec![blocker]
    }

    /// The API server deletes the instances of a CRD without admission, so no webhook can refuse that.
    pub(super) async fn instances(&self, id: &ObjectRef) -> Vec<Blocker> {
        let served = self.reader.discovery.resources.iter().find(|served| served.resource.to_string() == id.name());
        let mut blockers = Vec::new();
        if let Some(served) = served {
            let listing: Rc<Listing> = self.reader.list(Source::all(served.resource.clone().metadata_only())).await;
            for instance in listing.objects.iter().filter(|instance| instance.id.is_terminating()) {
                blockers.extend(self.awaited(instance).await);
            }
            if let Some(error) = &listing.error {
                blockers.push(self.failed_list(id, &served.resource, error).await);
            }
        }
        if blockers.is_empty() {
            let whole = self.whole::<WithConditions>(id).await;
            let condition = whole.as_ref().and_then(|whole| whole.fields.status.find("Terminating"));
            let blocker = self.unknown(id, "waits for the API server to delete its instances");
            blockers.push(blocker.evidence(condition.map(ObservedCondition::message)));
        }
        blockers
    }

    /// Nothing blocks the deletion, but one of kube-controller-manager's controllers has not acted yet.
    pub(super) async fn pending(&self, id: &ObjectRef, controller: &str) -> Blocker {
        let name = Name::namespaced("kube-system", "kube-controller-manager");
        let lease = self.reader.get::<Lease>(&LEASES, name).await.ok().flatten();
        let renewed: Option<Timestamp> = lease.and_then(|lease| lease.fields.spec.renew_time);
        let evidence =
            renewed.map(|time| format!("kube-controller-manager renewed its Lease {} ago.", self.reader.since(time)));
        let advice = "Wait a minute. If nothing changes, see whether kube-controller-manager runs, and read its log.";
        Cause::ControllerManagerPending
            .of(id, format!("waits for {controller}"))
            .evidence(evidence)
            .fix(Fix::advice(advice))
    }
}

fn not_deleted(objects: &[&Rc<Object>]) -> Option<String> {
    let count = counted(objects.len(), "object is", "objects are");
    objects.first().map(|first| format!("{count} not deleted yet, such as {}.", label(&first.id)))
}

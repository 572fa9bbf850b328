//! Deleting a namespace or a CRD deletes its contents, and waits until they are gone.

use std::rc::Rc;

use outrigger_common::{
    Diagnosis, ObjectRef, Source,
    kinds::{ObservedCondition, or_default, webhook::Operation},
    text::counted,
};
use serde::Deserialize;

use super::{
    api, awaited, operator, reason,
    undecided::{pending, unknown},
};
use crate::{
    admission,
    label::label,
    lookup::Lookup,
    reader::{Conditions, Listing, Object, WithConditions},
};

#[derive(Deserialize)]
pub struct Namespace {
    spec: Option<NamespaceSpec>,
    #[serde(default, deserialize_with = "or_default")]
    status: Conditions,
}

#[derive(Deserialize)]
struct NamespaceSpec {
    #[serde(default, deserialize_with = "or_default")]
    finalizers: Vec<String>,
}

impl Namespace {
    pub fn finalizers(&self) -> &[String] {
        self.spec.as_ref().map_or(&[], |spec| &spec.finalizers)
    }
}

/// What the finalizers in a namespace's spec wait for.
pub async fn namespace(lookup: &Lookup<'_>, object: &Object) -> Vec<Diagnosis> {
    let whole = lookup.whole::<Namespace>(&object.id).await;
    let spec = whole.as_ref().and_then(|whole| whole.fields.spec.as_ref());
    let finalizers = spec.map_or_else(|| vec!["kubernetes".to_owned()], |spec| spec.finalizers.clone());
    let conditions = whole.as_ref().map_or(&[][..], |whole| &whole.fields.status.conditions);
    let mut blockers = Vec::new();
    for finalizer in &finalizers {
        if finalizer == "kubernetes" {
            blockers.extend(namespace_contents(lookup, &object.id, conditions).await);
        } else {
            blockers.push(operator::in_spec(lookup, object, finalizer).await);
        }
    }
    blockers
}

async fn namespace_contents(lookup: &Lookup<'_>, id: &ObjectRef, conditions: &[ObservedCondition]) -> Vec<Diagnosis> {
    let failures = conditions.iter().filter(|one| one.type_().ends_with("Failure") && one.is(one.type_(), "True"));
    let failures: Vec<_> = failures.map(|condition| condition.message().to_owned()).collect();
    lookup.refusals.borrow_mut().extend_from_slice(&failures);

    let inventory = lookup.inventory(Some(id.name())).await;
    let mut blockers = api::discovery_failures(lookup, id).await;
    for (resource, error) in &inventory.failed {
        blockers.push(api::failed_list(lookup, id, resource, error).await);
    }
    let (terminating, undeleted): (Vec<_>, Vec<_>) = inventory.objects.iter().partition(|one| one.id.is_terminating());
    for object in &terminating {
        blockers.extend(awaited(lookup, object).await);
    }
    for object in &undeleted {
        let obstacles = admission::obstacles(lookup, object, Operation::Delete).await;
        if !obstacles.is_empty() {
            blockers.push(Diagnosis::new(&object.id, reason::NOT_DELETED, "can't be deleted").because(obstacles));
        }
    }
    let is_denial = |message: &&String| message.contains("denied");
    let is_named =
        blockers.iter().flat_map(|it| &it.causes).any(|it| it.reason == crate::reason::admission::PARAMETER_MISSING);
    if let Some(denial) = failures.iter().find(is_denial).filter(|_| !undeleted.is_empty() && !is_named) {
        let blocker = Diagnosis::new(id, reason::ADMISSION_DENIED, "has content whose deletion is denied");
        blockers.push(blocker.evidence([denial]).fix(reason::ADMISSION_DENIED.fix()));
    }
    let remaining = conditions.iter().filter(|condition| condition.is(condition.type_(), "True"));
    let remaining: Vec<_> = remaining.map(ObservedCondition::message).collect();
    // A condition says `widgets.example.com has 2 resource instances`, or `secrets. has 1 resource instances`.
    let words = remaining.iter().flat_map(|message| message.split(' '));
    let named: Vec<_> = words.filter_map(|word| inventory.skipped.get(word.trim_end_matches('.'))).collect();
    let is_unexplained = blockers.is_empty() && !conditions.is_empty() && !inventory.skipped.is_empty();
    for resource in &named {
        lookup.note(&format!("{} waits for {resource}, and there is no permission to list them", label(id)));
    }
    if is_unexplained && named.is_empty() {
        lookup.note(&format!("{} may wait for a resource that was skipped", label(id)));
    }
    if !blockers.is_empty() {
        return blockers;
    }
    let blocker = if !failures.is_empty() {
        unknown(id, "has a condition that reports a failure").evidence(&failures)
    } else if !inventory.gaps.is_empty() || is_unexplained {
        unknown(id, "may wait for content that could not be listed").evidence(remaining)
    } else {
        let untouched =
            conditions.is_empty().then_some("It has no conditions, so that controller has not looked at it.");
        pending(lookup, id, "the namespace controller").await.evidence(untouched).evidence(not_deleted(&undeleted))
    };
    vec![blocker]
}

/// The API server deletes the instances of a CRD without admission, and at the storage version, so that neither an
/// admission webhook nor a conversion webhook has a say.
pub async fn instances(lookup: &Lookup<'_>, id: &ObjectRef) -> Vec<Diagnosis> {
    let served = lookup.reader.discovery.resources.iter().find(|served| served.resource.to_string() == id.name());
    let mut blockers = Vec::new();
    if let Some(served) = served {
        let stored = api::version_without_conversion(lookup, id).await.filter(|it| served.versions.contains(it));
        let resource = served.resource.clone().at_version(stored.as_deref().unwrap_or(&served.resource.version));
        let listing: Rc<Listing> = lookup.reader.list(Source::all(resource.metadata_only())).await;
        for instance in listing.objects.iter().filter(|instance| instance.id.is_terminating()) {
            blockers.extend(awaited(lookup, instance).await);
        }
        if let Some(error) = &listing.error {
            blockers.push(api::failed_list(lookup, id, &served.resource, error).await);
        }
    }
    if blockers.is_empty() {
        let whole = lookup.whole::<WithConditions>(id).await;
        let condition = whole.as_ref().and_then(|whole| whole.fields.status.find("Terminating"));
        let blocker = unknown(id, "waits for the API server to delete its instances");
        blockers.push(blocker.evidence(condition.map(ObservedCondition::message)));
    }
    blockers
}

fn not_deleted(objects: &[&Rc<Object>]) -> Option<String> {
    let count = counted(objects.len(), "object is", "objects are");
    objects.first().map(|first| format!("{count} not deleted yet, such as {}.", label(&first.id)))
}

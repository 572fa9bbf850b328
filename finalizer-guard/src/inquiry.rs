//! Asks who else may be a guard's operator, with one-off reads. `plan::inquiry` decides when, and what to ask.

use std::{collections::BTreeMap, rc::Rc};

use jiff::Timestamp;
use outrigger_common::{CachedReads, Connection, Name, ObjectRef, Resource, Source};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    api::Guarded,
    owner::{Owner, Owners, Question, State, Traces},
    plan::inquiry::Inquiry,
    state::Verdict,
};

#[derive(Deserialize)]
struct Object {
    metadata: Metadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    finalizers: Option<Vec<String>>,
    deletion_timestamp: Option<Timestamp>,
    managed_fields: Option<Box<RawValue>>,
}

/// The objects of each resource, by a listed finalizer and by what their managedFields say of it.
type Subjects<'a> = BTreeMap<(&'a Resource, String, Traces), Vec<Name>>;

/// It ends with the first answer that is not `Missing`.
pub async fn run(inquiry: Inquiry, connection: Connection) -> Verdict {
    let reads = Rc::new(CachedReads::new(connection.closing_after_lists(), None));
    if let Some(owner) = &inquiry.last_obstacle
        && let Some(workload) = owner.workloads.first().filter(|workload| workload.is_stored())
    {
        let source = Source::one(workload.resource().clone().metadata_only(), workload.key().clone());
        let mut exists = false;
        let mut see = |found: Option<(ObjectRef, &str)>| {
            exists |= found.is_some_and(|(id, _)| id.uid() == workload.uid());
            Ok(())
        };
        if reads.read(&source, &mut see).await.is_none() && exists {
            return Verdict::Blocked(owner.clone());
        }
    }
    let mut subjects = Subjects::new();
    for source in &inquiry.sources {
        let mut add = |found: Option<(ObjectRef, &str)>| {
            found.map_or(Ok(()), |(id, json)| add(&mut subjects, &inquiry, source.resource(), &id, json))
        };
        if let Some(error) = reads.read(source, &mut add).await {
            return Verdict::Blocked(Owner::unread(vec![error]));
        }
    }
    if subjects.is_empty() {
        subjects = inquiry.entries.iter().flat_map(|(guarded, resource)| for_any_object(guarded, resource)).collect();
    }
    let owners = Owners::new(reads, inquiry.now);
    for ((resource, finalizer, traces), objects) in subjects {
        for object in objects {
            let (resource, finalizer, traces) = (resource.clone(), finalizer.clone(), traces.clone());
            let owner =
                owners.find(Question { resource, object, finalizer, traces, hints: inquiry.hints.clone() }).await;
            if owner.state != State::Missing {
                return Verdict::Blocked(owner);
            }
            // The probes and the Lease share this thread.
            tokio::task::coop::consume_budget().await;
        }
    }
    Verdict::Clear
}

fn add<'a>(
    subjects: &mut Subjects<'a>,
    inquiry: &Inquiry,
    resource: &'a Resource,
    id: &ObjectRef,
    json: &str,
) -> serde_json::Result<()> {
    let Object { metadata: Metadata { finalizers, deletion_timestamp, managed_fields } } = serde_json::from_str(json)?;
    let entries =
        || inquiry.entries.iter().filter(|(it, of)| of == resource && it.covers(&it.group_resource(), id.namespace()));
    let is_listed = |name: &String| entries().flat_map(|(it, _)| &it.finalizers).any(|pattern| pattern.matches(name));
    for finalizer in finalizers.into_iter().flatten().filter(is_listed) {
        let mut traces = Traces::of(managed_fields.as_deref().map(RawValue::get), &finalizer, deletion_timestamp);
        traces.last_write.take_if(|(time, _)| inquiry.writes_explained_until.is_some_and(|until| *time <= until));
        subjects.entry((resource, finalizer, traces)).or_default().push(id.key().clone());
    }
    Ok(())
}

/// A guard without objects still says that it is Blocked, before the first one is stuck.
fn for_any_object<'a>(
    guarded: &Guarded,
    resource: &'a Resource,
) -> impl Iterator<Item = ((&'a Resource, String, Traces), Vec<Name>)> {
    let named = |namespaces: &Vec<String>| namespaces.iter().map(|it| Name::namespaced(it.as_str(), "")).collect();
    let objects = guarded.namespaces.as_ref().map_or_else(|| vec![Name::cluster("")], named);
    guarded.finalizers.iter().map(move |pattern| ((resource, pattern.0.clone(), Traces::default()), objects.clone()))
}

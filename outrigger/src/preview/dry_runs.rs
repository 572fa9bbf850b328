//! Asks admission, by sending deletes with `dryRun=All`. A dry run of a namespace's deletion checks none of its content.

use futures::{StreamExt, stream};
use outrigger_common::{
    Cause, Diagnosis, Error, Name, ObjectRef, Source, Writer,
    discovery::REQUESTS_AT_ONCE,
    kinds::{CRDS, is_built_in, webhook::Operation},
    text::enumerated,
};
use serde::de::IgnoredAny;

use super::{harms::Harms, scene::Scene};
use crate::{admission, label::label, reader::Reader, reason::deletion::ADMISSION_DENIED};

const ATTEMPTS: usize = 3;

pub async fn add(scene: &Scene<'_>, harms: &mut Harms) {
    let (lookup, mut asked) = (scene.lookup, Vec::new());
    for (id, object) in
        scene.going().filter(|(id, it)| !it.id.is_terminating() && !harms.obstacles.refused.contains(id))
    {
        if scene.deletes_crd_of(&object.id) && !scene.is_named(id) {
            continue;
        }
        let suspects = admission::that_may_deny(lookup, object, Operation::Delete).await;
        // Kubernetes itself refuses to delete some objects, such as its own PriorityClasses.
        if !suspects.is_empty() || scene.is_named(id) {
            asked.push((id, &object.id, suspects));
        }
    }
    let answers = stream::iter(&asked).map(|(_, object, _)| ask(scene, object)).buffered(REQUESTS_AT_ONCE);
    for ((id, object, suspects), answer) in asked.iter().zip(answers.collect::<Vec<_>>().await) {
        let Err(error) = answer else { continue };
        let message = error.to_string();
        let is_refusal = error.cause == Cause::Refused && !message.contains("does not support dry run");
        let (state, fix, reason) = match admission::refusal::cause(lookup, object.namespace(), &message).await {
            Some(cause) => (format!("{} {}", label(&cause.object), cause.state), cause.fix, cause.reason),
            None if is_refusal => {
                ("the API server refuses to delete it".to_owned(), Some(ADMISSION_DENIED.fix()), ADMISSION_DENIED)
            }
            None => {
                let why =
                    if error.cause == Cause::Forbidden { "a dry run needs the permission to delete" } else { &message };
                let suspects = enumerated(suspects.iter().cloned(), 3);
                if !suspects.is_empty() {
                    lookup.note(&format!("whether {suspects} will admit the deletion of {}: {why}", object.resource()));
                }
                continue;
            }
        };
        harms.refuse(*id, Diagnosis { fix, ..Diagnosis::new(object, reason, state).evidence([message]) });
    }
}

async fn ask(scene: &Scene<'_>, object: &ObjectRef) -> Result<(), Error> {
    let (reader, resource) = (scene.lookup.reader, object.resource());
    if reader.origin.snapshot.is_some() {
        return Err(Error::new(Cause::NotCaptured, "a snapshot can't answer a dry run"));
    }
    // An aggregated API may ignore `dryRun`, and delete the object.
    let crd = ObjectRef::named(CRDS, Name::cluster(resource.to_string()));
    if !is_built_in(&resource.group) && scene.graph.find(&crd).is_none() {
        return Err(Error::new(Cause::NotCaptured, "a dry run is sent only for a built-in resource or a known CRD"));
    }
    let mut object = object.clone();
    for _ in 0..ATTEMPTS {
        match Writer::standalone(reader.origin.connection.clone(), true).delete(&object).await {
            Err(error) if error.cause == Cause::Conflict => match latest(reader, &object).await {
                Some(latest) => object = latest,
                None => break,
            },
            Err(error) if error.cause == Cause::NotFound => return Ok(()),
            answer => return answer,
        }
    }
    Err(Error::new(Cause::Conflict, "an object kept changing"))
}

async fn latest(reader: &Reader, object: &ObjectRef) -> Option<ObjectRef> {
    Some(reader.again().list::<IgnoredAny>(Source::object(object)).await.objects.first()?.id.clone())
}

//! Asks the API server whether it would accept the removal of a finalizer, by sending that patch with `dryRun=All`.

use outrigger_common::{Cause, Diagnosis, Error, Writer, kinds::Lifetime};
use serde::Deserialize;
use serde_json::json;

use super::refusal;
use crate::{label::full_label, lookup::Lookup, reader::Object, reason::deletion::ADMISSION_DENIED};

/// Each probe calls the webhooks, and objects that are alike get the same answer.
const MOST_ALIKE: usize = 10;

#[derive(Deserialize)]
struct Answer {
    metadata: Lifetime,
}

/// A sentence if the removal is accepted, or what refuses it. `None` if there is no answer.
pub async fn removal(
    lookup: &Lookup<'_>,
    object: &Object,
    finalizer: &str,
    waiting: &Diagnosis,
) -> Option<Result<&'static str, Diagnosis>> {
    let has_remedy = waiting.fix.as_ref().is_some_and(|fix| fix.remedy.is_some());
    if !lookup.probes.covers(has_remedy) {
        return None;
    }
    if lookup.probes.count(object, finalizer) > MOST_ALIKE {
        lookup.note(&format!("only the first {MOST_ALIKE} {} with {finalizer} were probed", object.id.resource()));
        return None;
    }
    let writer = Writer::standalone(lookup.reader.origin.connection.clone(), true);
    let Err(error) = remove(&writer, object, finalizer).await else {
        let is_back =
            writer.last_answer::<Answer>().is_some_and(|it| it.metadata.finalizers.iter().any(|it| it == finalizer));
        let undone =
            Diagnosis::new(&object.id, ADMISSION_DENIED, "gets the finalizer back from a mutating webhook or policy");
        let accepted =
            "In a dry run, the API server lets you remove it. It may treat the controller's user differently.";
        return Some(if is_back { Err(undone.fix(ADMISSION_DENIED.fix())) } else { Ok(accepted) });
    };
    let message = error.to_string();
    if let Some(cause) = refusal::cause(lookup, object.id.namespace(), &message).await {
        return Some(Err(cause));
    }
    if error.cause == Cause::Refused && !message.contains("does not support dry run") {
        let refused = Diagnosis::new(&object.id, ADMISSION_DENIED, "can't be updated").evidence([message]);
        return Some(Err(refused.fix(ADMISSION_DENIED.fix())));
    }
    lookup.note(&format!("the dry run on {} failed: {message}", full_label(&object.id)));
    None
}

/// Whether a dry run shows that the removal is accepted. A command that only reads sends none.
pub async fn accepts_removal(lookup: &Lookup<'_>, object: &Object, finalizer: &str) -> bool {
    let writer = Writer::standalone(lookup.reader.origin.connection.clone(), true);
    lookup.probes.are_allowed() && remove(&writer, object, finalizer).await.is_ok()
}

async fn remove(writer: &Writer, object: &Object, finalizer: &str) -> Result<(), Error> {
    let before = &object.metadata.finalizers;
    let after: Vec<_> = before.iter().filter(|name| *name != finalizer).collect();
    let views = [json!({"metadata": {"finalizers": before}}), json!({"metadata": {"finalizers": after}})];
    writer.patch(&object.id, &views[0], &views[1]).await.map(drop)
}

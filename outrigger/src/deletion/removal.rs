//! Removing one finalizer: the patch, and what follows from it.

use outrigger_common::{Command, Error, ObjectRef, Writer, kinds::CLAIMS, text::enumerated};
use serde_json::json;

use crate::{
    label::{full_label, label},
    lookup::Lookup,
    reader::Object,
};

const MOST_NAMED: usize = 8;

/// The tests make it fail if the object was replaced, or if its finalizers have moved.
pub fn patch(Object { id, metadata, .. }: &Object, finalizer: &str) -> Command {
    let place = metadata.finalizers.iter().position(|name| name == finalizer).unwrap_or_default();
    let path = format!("/metadata/finalizers/{place}");
    let same_object = (!id.uid().is_empty()).then(|| json!({"op": "test", "path": "/metadata/uid", "value": id.uid()}));
    let removal = [json!({"op": "test", "path": path, "value": finalizer}), json!({"op": "remove", "path": path})];
    Command::patch(id, &same_object.into_iter().chain(removal).collect())
}

pub async fn remove(writer: &Writer, Object { id, metadata, .. }: &Object, finalizer: &str) -> Result<(), Error> {
    let after: Vec<_> = metadata.finalizers.iter().filter(|name| *name != finalizer).collect();
    let [before, after] =
        [json!(metadata.finalizers), json!(after)].map(|names| json!({"metadata": {"finalizers": names}}));
    writer.patch(id, &before, &after).await.map(drop)
}

/// What the garbage collector deletes once the object is gone, and a sentence that says so.
pub async fn collected(lookup: &Lookup<'_>, object: &Object) -> (Vec<ObjectRef>, Option<String>) {
    if object.metadata.finalizers.iter().any(|name| name == "orphan") {
        return (Vec::new(), None);
    }
    let inventory = lookup.reader.inventory(object.id.namespace()).await;
    let collected: Vec<_> = inventory.collected_after(&object.id).into_iter().map(|it| it.id.clone()).collect();
    let sentence = match (collected.is_empty(), inventory.is_complete()) {
        (true, true) => None,
        (true, false) => Some(
            "Not every resource could be listed, so the garbage collector may have dependents to delete.".to_owned(),
        ),
        (false, is_complete) => {
            let more = if is_complete { "" } else { " There may be more, as not every resource could be listed." };
            Some(format!(
                "Once it is gone, the garbage collector deletes {}.{more}",
                listed(&collected, object.id.namespace())
            ))
        }
    };
    (collected, sentence)
}

/// Claims come first, because their data may go with them.
pub fn listed(objects: &[ObjectRef], home: Option<&str>) -> String {
    let (claims, others): (Vec<_>, Vec<_>) = objects.iter().partition(|object| object.resource().is(&CLAIMS));
    let name = |object: &ObjectRef| if object.namespace() == home { label(object) } else { full_label(object) };
    enumerated(claims.into_iter().chain(others).map(name), MOST_NAMED)
}

//! In the foreground, the garbage collector deletes an object's dependents. Otherwise it removes their references.

use outrigger_common::{Command, Diagnosis, kinds::webhook::Operation, text::counted};

use super::{
    api, awaited, reason,
    undecided::{pending, unknown},
};
use crate::{admission, label::full_label, lookup::Lookup, reader::Object};

pub async fn explain(lookup: &Lookup<'_>, owner: &Object, is_foreground: bool) -> Diagnosis {
    let id = &owner.id;
    let inventory = lookup.inventory(id.namespace()).await;
    let dependents = inventory.dependents_of(id).iter().filter(|object| {
        let mut owners = object.metadata.owner_references.iter();
        owners.any(|owner| owner.uid == id.uid() && (!is_foreground || owner.block_owner_deletion == Some(true)))
    });
    let dependents: Vec<_> = dependents.collect();
    let mut blockers = Vec::new();
    for dependent in &dependents {
        if is_foreground && dependent.id.is_terminating() {
            blockers.extend(awaited(lookup, dependent).await);
        } else {
            blockers.push(untouched(lookup, owner, dependent, is_foreground).await);
        }
    }
    if !dependents.is_empty() {
        let count = counted(dependents.len(), "dependent", "dependents");
        let message = format!("waits for {count} to be {}", if is_foreground { "deleted" } else { "orphaned" });
        return Diagnosis::new(id, reason::DEPENDENTS_REMAIN, message).because(blockers);
    }
    for (resource, error) in &inventory.failed {
        blockers.push(api::failed_list(lookup, id, resource, error).await);
    }
    if inventory.gaps.is_empty() && inventory.skipped.is_empty() {
        pending(lookup, id, "the garbage collector, although it has no dependents").await.because(blockers)
    } else {
        unknown(id, "may wait for dependents that could not be listed").because(blockers)
    }
}

/// A dependent that the garbage collector has not dealt with.
async fn untouched(lookup: &Lookup<'_>, owner: &Object, dependent: &Object, is_foreground: bool) -> Diagnosis {
    let operation = if is_foreground { Operation::Delete } else { Operation::Update };
    let obstacles = admission::obstacles(lookup, dependent, operation).await;
    if !obstacles.is_empty() {
        let state = format!("still refers to {}", full_label(&owner.id));
        return Diagnosis::new(&dependent.id, reason::NOT_DELETED, state).because(obstacles);
    }
    if is_foreground && dependent.metadata.creation_timestamp > owner.metadata.deleted_at() {
        let delete = Command::on("delete", &owner.id).args(&["--cascade=background"]);
        let state = "is newer than its owner's deletion, so something creates it again";
        return Diagnosis::new(&dependent.id, reason::DEPENDENT_RECREATED, state)
            .fix(reason::DEPENDENT_RECREATED.fix().run(delete));
    }
    pending(lookup, &dependent.id, "the garbage collector").await
}

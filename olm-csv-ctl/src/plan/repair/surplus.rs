//! Discards the backups that are no longer needed.

use outrigger_common::Readable;

use crate::{
    action::{Action, Step},
    objects::Backup,
    plan::{
        Finding,
        backups::{MOST_DELETES, deletes, is_superseded, source},
        reason,
        view::View,
    },
};

/// Discards what a newer backup of the same CSV supersedes, and all but the last three deletes of a
/// package. Those three are all that the budget reads.
pub fn plan(view: &View) -> Vec<Finding> {
    let is_surplus = |backup: &&Readable<Backup>| {
        is_superseded(view, backup)
            || deletes(view, &backup.package).skip(MOST_DELETES).any(|old| old.object == backup.object)
    };
    let discards = view.backups.iter().filter(is_surplus).map(|backup| {
        let action = Action { step: Step::Discard { backup: backup.object.clone() }, evidence: vec![source(view)] };
        Finding::internal(backup.object, reason::SURPLUS_BACKUP, action)
    });
    discards.collect()
}

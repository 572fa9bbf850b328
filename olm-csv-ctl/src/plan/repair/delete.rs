//! Backs up an orphaned CSV and deletes it, once its [`preconditions`] are met.

use std::time::Duration;

use outrigger_common::{Due, ObjectRef, duration};

use crate::{
    action::{Action, REINSTALL_RESETS, Step},
    objects::{Backup, backup},
    plan::{
        Finding, backups,
        changes::Change,
        preconditions, reason,
        view::{Orphan, View},
    },
};

/// Waiting, backing up and deleting are all one finding, so that they share a grace period.
pub fn finding(view: &View, orphan: &Orphan, next: &str) -> Finding {
    let message = format!("{}; {next}. {REINSTALL_RESETS}", orphan.describe());
    let finding =
        Finding::notice(orphan.subscription.object, reason::ORPHANED_CSV, message).since(orphan.subscription.updated());
    let fix = view
        .offer(reason::ORPHANED_CSV.fix(), &Change::RunController)
        .caution("Do not delete the CSV without --cascade=orphan, because everything that it owns would go with it.");
    orphan.explained(finding, fix).about(orphan.csv.object.uid()).due(Due::After(view.flags.grace))
}

/// The delete is decided again after the backup, on a live read that shows it.
pub fn plan(view: &View, orphan: &Orphan) -> Finding {
    let Orphan { csv, subscription } = orphan;
    if !view.conflicts_over(csv.object).any(|conflict| orphan.is_offered_by(conflict)) {
        let next = "it can be deleted once OLM's condition names it and offers the same version from the \
                    Subscription's catalog and channel; annotate the Subscription to make OLM resolve now";
        return finding(view, orphan, next).blocked();
    }
    let saved = view.backups.iter().find(|backup| *backup.uid == *csv.object.uid());
    let (verb, step, then) = match saved {
        Some(backup) if !backups::is_outdated(view, backup, csv) => {
            let then = format!("it is saved in {}, and OLM will reinstall it once it is deleted", backup.object);
            let [subscription, csv, backup] = [subscription.object, csv.object, backup.object].map(ObjectRef::clone);
            ("delete", Step::Delete { subscription, csv, backup }, then)
        }
        // A preview never gets past the first action, so it names the one that matters.
        _ => (
            if view.is_preview() { "delete" } else { "backup" },
            back_up(view, orphan, saved.map(|outdated| &**outdated)),
            format!(
                "save it in namespace {}, then delete it for OLM to reinstall",
                view.flags.backup_home(view.namespace)
            ),
        ),
    };
    let done = if matches!(step, Step::Delete { .. }) { "deleted the CSV of" } else { "saved the CSV of" };
    finding(view, orphan, &then).action(verb, Action { step, evidence: preconditions::evidence(view) }).past_tense(done)
}

fn back_up(view: &View, Orphan { csv, subscription }: &Orphan, outdated: Option<&Backup>) -> Step {
    // It must sort as the newer one, whatever the clock of the replica that made the other said.
    let earliest = outdated.map(|backup| duration::later(backup.saved_at, Duration::from_millis(1)));
    let backup = Backup {
        namespace: view.namespace.into(),
        csv: csv.name().into(),
        uid: csv.object.uid().into(),
        generation: csv.generation.to_string().into(),
        package: subscription.package.clone(),
        saved_at: view.context.now.max(earliest.unwrap_or_default()),
    };
    let place = backup::place(view.flags.backup_home(view.namespace), csv.object, outdated);
    Step::BackUp { csv: csv.object.clone(), place, backup }
}

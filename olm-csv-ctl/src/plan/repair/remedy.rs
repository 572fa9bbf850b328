//! Chooses between the two remedies for an orphaned CSV. Relinking is preferred, because it can't take an operator
//! down.

use outrigger_common::Fix;

use super::{delete, relink};
use crate::{
    flags::{Flags, Remedy},
    objects::{Csv, Phase},
    plan::{
        Finding,
        changes::Change,
        obstacles,
        obstacles::{Obstacle, Until},
        preconditions,
        preconditions::{Blocker, Certainty},
        reason,
        view::{Orphan, View},
    },
};

/// `others` is everything else that is known about the namespace.
pub fn plan(view: &View, orphans: &[Orphan], mut others: Vec<Finding>) -> Vec<Finding> {
    let mut deletes = Vec::new();
    for orphan in orphans {
        if !calls_for_delete(view.flags, orphan.csv) {
            others.push(relink_if_allowed(view, orphan));
        } else if let Err(blocker) =
            preconditions::check(view, orphan).and_then(|()| has_been_offered(view, orphan, &others))
        {
            if blocker.reason == reason::DELETE_BUDGET_SPENT {
                others.push(Finding::fine(orphan.csv.object, reason::RESTING, "it is not deleted again yet"));
            }
            let finding = instead_of_delete(view, orphan, &blocker);
            // A failed precondition can also be a fault that has its own finding. It is reported once.
            others.retain(|other| (&other.object, other.reason) != (&finding.object, finding.reason));
            others.push(finding);
        } else {
            deletes.push(orphan);
        }
    }
    let obstacle = obstacles::longest(&others);
    others.extend(deletes.into_iter().map(|orphan| delete_unless_held(view, orphan, obstacle.as_ref())));
    others
}

fn calls_for_delete(flags: &Flags, csv: &Csv) -> bool {
    let is_only_remedy = csv.phase == Phase::Succeeded && !flags.allows(Remedy::Relink);
    flags.allows(Remedy::Delete) && (csv.needs_reinstall() || is_only_remedy)
}

fn relink_if_allowed(view: &View, orphan: &Orphan) -> Finding {
    if view.flags.allows(Remedy::Relink) {
        return relink::plan(view, orphan, None);
    }
    let why = "a reinstall is not known to fix it, so it is not deleted";
    orphan.blocked(
        view,
        reason::RELINK_NOT_ALLOWED,
        why,
        view.offer(reason::RELINK_NOT_ALLOWED.fix(), &Change::Relink(orphan)),
    )
}

/// OLM's message names one orphan at a time, so one that it has offered before can wait for its turn.
/// Without relink there is nothing to do but wait.
fn has_been_offered(view: &View, orphan: &Orphan, others: &[Finding]) -> Result<(), Blocker> {
    let mut conflicts = view.conflicts_over(orphan.csv.object).chain(view.last_conflict(orphan.csv.object));
    if conflicts.any(|conflict| orphan.is_offered_by(conflict)) || !view.flags.allows(Remedy::Relink) {
        return Ok(());
    }
    let fault = obstacles::longest(others).filter(|obstacle| obstacle.until == Until::SomeoneFixesIt);
    Err(fault.as_ref().map_or_else(
        || {
            let cause = "OLM's condition does not offer the same version from the Subscription's catalog and channel";
            preconditions::fails(reason::ORPHANED_CSV, cause.to_owned())
        },
        blocked_by,
    ))
}

fn blocked_by(obstacle: &Obstacle) -> Blocker {
    let cause = format!("{obstacle} may keep OLM from reinstalling it");
    preconditions::fails(reason::NAMESPACE_BLOCKED, cause)
}

/// After a relink the CSV is never deleted, so the relink waits while the precondition may still be met.
fn instead_of_delete(view: &View, orphan: &Orphan, Blocker { certainty, reason, cause }: &Blocker) -> Finding {
    match certainty {
        Certainty::Fails | Certainty::Forbidden if view.flags.allows(Remedy::Relink) => {
            relink::plan(view, orphan, Some(cause))
        }
        Certainty::Fails | Certainty::Forbidden | Certainty::Unknown => {
            let fix = Fix::new(format!(
                "{} You can also set the Subscription's status.installedCSV, which keeps the operator running.",
                reason.help()
            ));
            orphan.blocked(view, *reason, cause, view.offer(fix, &Change::Relink(orphan)))
        }
        Certainty::Syncing => Finding::fine(orphan.subscription.object, reason::SYNCING, cause),
    }
}

fn delete_unless_held(view: &View, orphan: &Orphan, obstacle: Option<&Obstacle>) -> Finding {
    let Some(obstacle) = obstacle else { return delete::plan(view, orphan) };
    let waiting = || delete::finding(view, orphan, &format!("its delete waits until {obstacle} is resolved"));
    match obstacle.until {
        // A preview makes no relink, so it shows the delete that would follow.
        Until::OurRelink if view.is_preview() => delete::plan(view, orphan),
        Until::OurRelink => waiting(),
        Until::CsvIsGone => waiting().blocked(),
        Until::InstallEnds if !view.flags.allows(Remedy::Relink) => waiting().blocked(),
        Until::InstallEnds | Until::SomeoneFixesIt => instead_of_delete(view, orphan, &blocked_by(obstacle)),
    }
}

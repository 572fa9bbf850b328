//! Chooses between the two remedies for an orphan. Relinking is the rule, because it can't take an operator down.

use outrigger_common::Stored;

use super::{
    Finding, Reason, delete,
    obstacles::{self, Obstacle, Until},
    preconditions::{self, Blocker, Certainty},
    relink,
    view::{Orphan, View},
};
use crate::{
    flags::{Flags, Remedy},
    objects::{Csv, Phase},
    state::{Key, State, distinct, namespace_of},
};

/// `others` is everything else that is known about the namespace.
pub fn plan(view: &View, orphans: &[Orphan], mut others: Vec<Finding>) -> Vec<Finding> {
    let mut deletes = Vec::new();
    for orphan in orphans {
        if !calls_for_delete(view.flags, orphan.csv) {
            others.push(relink_if_allowed(view, orphan));
        } else if let Err(blocker) = preconditions::check(view, orphan).and_then(|()| has_been_offered(view, orphan)) {
            if blocker.reason == Reason::DeleteBudgetSpent {
                others.push(Finding::fine(orphan.csv.object, Reason::Resting.as_str(), "it is not deleted again yet"));
            }
            others.push(instead_of_delete(view, orphan, &blocker));
        } else {
            deletes.push(orphan);
        }
    }
    let obstacle = obstacles::longest(&others);
    others.extend(deletes.into_iter().map(|orphan| delete_unless_held(view, orphan, obstacle.as_ref())));
    others
}

/// The namespaces in which [`plan`] may need the OperatorGroups and the InstallPlans.
pub fn namespaces_with_possible_deletes(flags: &Flags, state: &State) -> Vec<Key> {
    let candidates = state.csvs.readable().filter(|csv| calls_for_delete(flags, csv)).filter_map(|csv| {
        let namespace = namespace_of(csv.object);
        let subscriptions = || state.subscriptions.in_namespace(&namespace).filter_map(Stored::readable);
        let may_be_orphan = subscriptions().any(|one| one.link.installed.is_none())
            && !subscriptions().any(|one| one.references(csv.name()));
        may_be_orphan.then_some(namespace)
    });
    distinct(candidates)
}

fn calls_for_delete(flags: &Flags, csv: &Csv) -> bool {
    let is_only_remedy = csv.phase == Phase::Succeeded && !flags.allows(Remedy::Relink);
    flags.allows(Remedy::Delete) && (csv.needs_reinstall() || is_only_remedy)
}

fn relink_if_allowed(view: &View, orphan: &Orphan) -> Finding {
    if view.flags.allows(Remedy::Relink) {
        return relink::plan(view, orphan, None);
    }
    let why = "a reinstall is not known to fix it, so it is not deleted; add relink to --remedy";
    orphan.blocked(view, Reason::RelinkNotAllowed, why)
}

/// OLM's message names one orphan at a time, so one that it has offered before can wait for its turn.
/// Without relink there is nothing to do but wait.
fn has_been_offered(view: &View, orphan: &Orphan) -> Result<(), Blocker> {
    let mut conflicts = view.conflicts_over(orphan.csv.object).chain(view.last_conflict(orphan.csv.object));
    if conflicts.any(|conflict| orphan.is_offered_by(conflict)) || !view.flags.allows(Remedy::Relink) {
        return Ok(());
    }
    let cause = "OLM's condition does not offer the same version from the Subscription's catalog and channel";
    Err(preconditions::fails(Reason::OrphanedCsv, cause.to_owned(), "annotate the Subscription"))
}

/// A relink rules the delete out for good, so it is not made while the precondition may yet turn out to hold.
fn instead_of_delete(view: &View, orphan: &Orphan, Blocker { certainty, reason, cause, advice }: &Blocker) -> Finding {
    match certainty {
        Certainty::Fails | Certainty::Forbidden if view.flags.allows(Remedy::Relink) => {
            relink::plan(view, orphan, Some(cause))
        }
        Certainty::Fails | Certainty::Forbidden | Certainty::Unknown => {
            orphan.blocked(view, *reason, &format!("{cause}; {advice}"))
        }
        Certainty::Syncing => Finding::fine(orphan.subscription.object, Reason::Syncing.as_str(), cause),
    }
}

fn delete_unless_held(view: &View, orphan: &Orphan, obstacle: Option<&Obstacle>) -> Finding {
    let Some(Obstacle { object, reason, until }) = obstacle else { return delete::plan(view, orphan) };
    let obstacle = format!("{} of {object}", reason.as_str());
    let waiting = || delete::finding(view, orphan, &format!("its delete waits until {obstacle} is over"));
    match until {
        // A preview makes no relink, so it shows the delete that would follow.
        Until::OurRelink if view.is_preview() => delete::plan(view, orphan),
        Until::OurRelink => waiting(),
        Until::CsvIsGone => waiting().blocked(),
        Until::InstallEnds if !view.flags.allows(Remedy::Relink) => waiting().blocked(),
        Until::InstallEnds | Until::SomeoneFixesIt => {
            let cause = format!("{obstacle} may keep OLM from reinstalling it");
            instead_of_delete(
                view,
                orphan,
                &preconditions::fails(Reason::NamespaceBlocked, cause, "resolve that first"),
            )
        }
    }
}

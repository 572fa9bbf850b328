//! Deletes an orphan, if OLM will at once install the very same version again.

use std::time::Duration;

use outrigger_common::{Due, IfAbsent, Name, NotSynced, ObjectRef, Source, Stored, duration, text::quoted};

use super::{
    Finding, Reason, backups,
    obstacles::{Obstacle, Until},
    view::{Orphan, View},
};
use crate::{
    action::{Action, Step},
    flags::Remedy,
    objects::{Backup, CATALOGS, CSVS, Conflict, SUBSCRIPTIONS, backup},
    state::{Key, distinct},
};

/// Passes, or has the finding that says why not.
type Check = Result<(), Box<Finding>>;

pub fn check(view: &View, orphan: &Orphan) -> Check {
    let checks = [
        is_allowed,
        has_no_link,
        needs_no_approval,
        keeps_its_version,
        has_its_catalogs,
        has_known_backups,
        is_within_budget,
    ];
    checks.iter().try_for_each(|check| check(view, orphan))
}

fn is_within_budget(view: &View, orphan: &Orphan) -> Check {
    let Some(until) = backups::budget_spent_until(view, orphan) else { return Ok(()) };
    let why = format!(
        "its package's CSV was deleted here {} times in 24 hours, which did not help; see its status.message. \
         The next try is after {until:.0}",
        backups::MOST_DELETES
    );
    Err(orphan.blocked(view, Reason::DeleteBudgetSpent, &why).into())
}

fn is_allowed(view: &View, orphan: &Orphan) -> Check {
    if view.flags.allows(Remedy::Delete) {
        return Ok(());
    }
    let why = "only a Succeeded CSV is relinked and --remedy has no delete; fix the CSV, or allow delete";
    Err(orphan.blocked(view, Reason::DeleteNotAllowed, why).into())
}

fn has_no_link(view: &View, orphan: &Orphan) -> Check {
    let Some(gone) = &orphan.subscription.link.installed else { return Ok(()) };
    let why = format!(
        "installedCSV names {}, which is gone, so OLM would not reinstall; set installedCSV and currentCSV to this CSV",
        quoted(gone)
    );
    Err(orphan.blocked(view, Reason::InstalledCsvGone, &why).into())
}

/// OLM makes one InstallPlan for the namespace, and one Manual Subscription makes all of it wait.
fn needs_no_approval(view: &View, orphan: &Orphan) -> Check {
    let Some(manual) = view.subscriptions.iter().find(|subscription| subscription.is_manual) else { return Ok(()) };
    let why = format!(
        "Subscription {} has Manual approval, so a reinstall would wait; delete the CSV yourself and approve the InstallPlan",
        manual.name()
    );
    Err(orphan.blocked(view, Reason::ManualApproval, &why).into())
}

fn keeps_its_version(view: &View, orphan: &Orphan) -> Check {
    let Orphan { csv, subscription } = orphan;
    let conflicts = current_conflicts(view, orphan).chain(view.last_conflict(csv.object));
    let candidates = conflicts.filter_map(|conflict| Some(&*conflict.first_candidates.get(subscription.name())?.csv));
    let Some(other) = candidates.chain(subscription.starting_csv.as_deref()).find(|name| *name != csv.name()) else {
        return Ok(());
    };
    let why = format!(
        "OLM would install {} in its place; delete the CSV yourself if you want that, or set startingCSV to this one",
        quoted(other)
    );
    Err(orphan.blocked(view, Reason::VersionWouldChange, &why).into())
}

/// OLM resolves nothing in a namespace while any catalog that it can see from there is down.
fn has_its_catalogs(view: &View, orphan: &Orphan) -> Check {
    for source in catalog_sources(view) {
        is_watched(view, orphan, &source, Reason::CatalogUnknown)?;
    }
    let not_ready = |name: &Name, condition: &str| {
        let name = quoted(&name.to_string());
        let why = format!("CatalogSource {name} {condition}, so OLM could not reinstall; bring it up");
        Err(orphan.blocked(view, Reason::CatalogNotReady, &why).into())
    };
    if view.state.catalogs.get(&orphan.subscription.catalog).is_none() {
        return not_ready(&orphan.subscription.catalog, "does not exist");
    }
    for Stored { object, value } in catalog_homes(view).iter().flat_map(|home| view.state.catalogs.in_namespace(home)) {
        match value {
            Ok(catalog) if catalog.connection() == "READY" => {}
            Ok(catalog) => return not_ready(object.key(), &format!("is {}, not READY", quoted(catalog.connection()))),
            Err(why) => return not_ready(object.key(), &format!("does not parse ({why})")),
        }
    }
    Ok(())
}

/// The backups are the count of our deletes, so every one must be known.
fn has_known_backups(view: &View, orphan: &Orphan) -> Check {
    is_watched(view, orphan, &backups::source(view), Reason::BackupsUnknown)?;
    let mut backups = view.state.backups.in_namespace(view.flags.backup_home(view.namespace));
    let Some((backup, why)) = backups.find_map(|stored| Some((&stored.object, stored.value.as_ref().err()?))) else {
        return Ok(());
    };
    Err(orphan
        .blocked(view, Reason::BackupsUnknown, &format!("the backup {backup} does not parse ({why}); remove it"))
        .into())
}

fn is_watched(view: &View, orphan: &Orphan, source: &Source, reason: Reason) -> Check {
    view.context.require(source, IfAbsent::Empty).map_err(|why| match why {
        NotSynced::Syncing => {
            Finding::fine(orphan.subscription.object, Reason::Syncing.as_str(), format!("reading {source}")).into()
        }
        NotSynced::Failing(error) => {
            orphan.blocked(view, reason, &format!("a delete needs to read {source}: {error}")).into()
        }
    })
}

/// Backing up and deleting are two actions of one finding: they share a grace, and the delete is
/// decided again on a live read that shows the backup.
pub fn plan(view: &View, orphan: &Orphan, obstacle: Option<&Obstacle>) -> Finding {
    let Orphan { csv, subscription } = orphan;
    // It stays the same finding while it waits, so its grace period continues.
    let finding = |then: &str| {
        let message = format!("{}; {then}", orphan.describe());
        let finding = Finding::notice(subscription.object, Reason::OrphanedCsv.as_str(), message);
        finding.about(csv.object.uid()).due(Due::After(view.flags.grace))
    };
    if let Some(Obstacle { object, reason, until }) = obstacle {
        let cause = format!("{} of {object}", reason.as_str());
        let waiting = || finding(&format!("its delete waits until {cause} is over"));
        match until {
            // A preview makes no relink, so it shows the delete that would follow.
            Until::OurRelink if view.is_preview() => {}
            Until::OurRelink => return waiting(),
            Until::CsvIsGone | Until::InstallEnds => return waiting().blocked(),
            Until::SomeoneFixesIt => {
                let why = format!("OLM could not reinstall it; resolve {cause} first");
                return orphan.blocked(view, Reason::NamespaceBlocked, &why);
            }
        }
    }
    // The message must vouch for the delete at that moment. The finding persists, and its grace runs, without it.
    let offers_it = |conflict: &Conflict| {
        conflict.first_candidates.get(subscription.name()).is_some_and(|bundle| subscription.draws_from(bundle))
    };
    if !current_conflicts(view, orphan).any(offers_it) {
        let then = "it can be deleted once OLM's condition names it and offers the same version from the \
                    Subscription's catalog and channel; annotate the Subscription to make OLM resolve now";
        return finding(then).blocked();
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
    let evidence =
        [vec![view.source(CSVS), backups::source(view)], catalog_sources(view), vec![view.source(SUBSCRIPTIONS)]]
            .concat();
    finding(&then).action(verb, Action { step, evidence })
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

fn current_conflicts<'a>(view: &'a View, orphan: &Orphan) -> impl Iterator<Item = &'a Conflict> {
    view.conflicts().filter(|conflict| conflict.unreferenced.contains(orphan.csv.name()))
}

fn catalog_homes(view: &View) -> Vec<Key> {
    distinct(view.subscriptions.iter().filter_map(|subscription| subscription.catalog_home().cloned()))
}

fn catalog_sources(view: &View) -> Vec<Source> {
    catalog_homes(view).into_iter().map(|home| Source::in_namespace(CATALOGS, home)).collect()
}

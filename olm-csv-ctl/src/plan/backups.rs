//! What the backups say about our past deletes.

use std::time::Duration;

use jiff::Timestamp;
use outrigger_common::{Readable, Source, Timer, duration};

use super::view::{Orphan, View};
use crate::objects::{BACKUPS, Backup, Csv};

/// For one package in one namespace: both the deletes in a day, and the backups that are kept.
pub const MOST_DELETES: usize = 3;
/// A delete follows its backup within this time, so the backup's age shows when the delete happened.
const FRESH: Duration = Duration::from_mins(10);
const DAY: Duration = Duration::from_hours(24);

pub fn source(view: &View) -> Source {
    Source::in_namespace(BACKUPS, view.flags.backup_home(view.namespace))
}

/// If a delete followed `backup`, it was before this time.
pub fn latest_delete(backup: &Backup) -> Timestamp {
    duration::later(backup.saved_at, FRESH)
}

/// The time by which the delete that followed `backup` is certainly a day old.
pub fn counts_until(backup: &Backup) -> Timestamp {
    duration::later(latest_delete(backup), DAY)
}

pub fn is_outdated(view: &View, backup: &Backup, csv: &Csv) -> bool {
    *backup.generation != csv.generation.to_string() || duration::between(backup.saved_at, view.context.now) > FRESH
}

pub fn budget_spent_until(view: &View, orphan: &Orphan) -> Option<Timestamp> {
    let oldest_of_budget = deletes(view, &orphan.subscription.package).nth(MOST_DELETES - 1)?;
    Some(counts_until(oldest_of_budget)).filter(|until| *until > view.context.now)
}

/// A delete stops counting towards the daily limit after 24 hours.
pub fn timers(view: &View) -> impl Iterator<Item = Timer> {
    view.backups.iter().map(|backup| counts_until(backup)).filter(|end| *end > view.context.now).map(Timer::at)
}

/// One backup for each CSV of `package` that has gone, newest first.
pub fn deletes<'a>(view: &'a View, package: &'a str) -> impl Iterator<Item = &'a Readable<'a, Backup>> {
    let is_gone = |backup: &Backup| view.csv_named(&backup.csv).is_none_or(|csv| *csv.uid() != *backup.uid);
    view.backups
        .iter()
        .filter(move |backup| *backup.package == *package && is_gone(backup) && !is_superseded(view, backup))
}

pub fn is_superseded(view: &View, backup: &Backup) -> bool {
    view.backups.iter().any(|newer| newer.uid == backup.uid && newer.saved_at > backup.saved_at)
}

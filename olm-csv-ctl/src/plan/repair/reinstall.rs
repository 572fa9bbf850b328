//! Tracks a deleted CSV until OLM has installed it again and it is Succeeded.
//!
//! The backup is the record of a delete until the CSV is gone. The nudge then copies that record to the
//! Subscription's annotations, where a restarted controller and `check` find it whatever their flags are.

use std::time::Duration;

use jiff::Timestamp;
use outrigger_common::{Fix, ObjectRef, Readable, Severity, Timer, duration, text::quoted};

use super::nudge;
use crate::{
    action::{Action, Step},
    objects::{Annotations, BACKUPS, Backup, CSVS, Csv, Phase, SUBSCRIPTIONS, Subscription},
    plan::{Finding, backups, changes::Change, commands, detail, diagnose, reason, view::View},
};

/// OLM's own limit on an install.
const PATIENCE: Duration = Duration::from_mins(5);

pub fn plan(view: &View, subscription: &Readable<Subscription>) -> Option<Finding> {
    if subscription.object.is_terminating() {
        return None;
    }
    let csv = view.csv_of(subscription);
    match unrecorded_delete(view, subscription, csv) {
        Some(backup) => Some(start_waiting(view, subscription, backup, csv.is_some())),
        None => follow_up(view, subscription, csv),
    }
}

pub fn timers(view: &View) -> impl Iterator<Item = Timer> {
    view.subscriptions
        .iter()
        .filter(|one| one.annotations.awaited.is_some())
        .filter_map(|one| deadline(view, one))
        .map(Timer::at)
}

fn deadline(view: &View, subscription: &Subscription) -> Option<Timestamp> {
    Some(duration::later(subscription.annotations.deletion_time()?, view.flags.grace.max(PATIENCE)))
}

/// The backup of a delete that the annotations do not have yet. Not every backup is followed by a delete.
fn unrecorded_delete<'a>(
    view: &'a View,
    subscription: &Subscription,
    csv: Option<&Readable<Csv>>,
) -> Option<&'a Readable<'a, Backup>> {
    let backup = view.backups.iter().find(|backup| backup.package == subscription.package)?;
    let (annotations, now, latest_delete) =
        (&subscription.annotations, view.context.now, backups::latest_delete(backup));
    let is_known = annotations.deleted_uid.as_ref() == Some(&backup.uid);
    let is_unrecorded = if let Some(csv) = csv {
        // OLM was faster than our nudge. Wait for its link, as a write now could make it lose that again.
        let is_reinstall =
            *csv.name() == *backup.csv && *csv.object.uid() != *backup.uid && csv.created < latest_delete;
        !is_known && is_reinstall && subscription.references(csv.name())
    } else {
        // With a link, the delete is ours only if OLM restored the link just as we deleted.
        let ours_until =
            if subscription.link.installed.is_some() { latest_delete } else { backups::counts_until(backup) };
        // Version 0.1.0 recorded the UID alone.
        !(is_known && annotations.deleted_at.is_some()) && view.csv_named(&backup.csv).is_none() && now < ours_until
    };
    // A Subscription that was created later has nothing to do with the delete.
    (is_unrecorded && (is_known || subscription.created < latest_delete)).then_some(backup)
}

fn start_waiting(
    view: &View,
    subscription: &Readable<Subscription>,
    backup: &Readable<Backup>,
    is_back: bool,
) -> Finding {
    let recorded = Annotations {
        deleted_uid: Some(backup.uid.clone()),
        deleted_at: Some(format!("{:.0}", view.context.now.min(backups::latest_delete(backup))).into()),
        backup: Some(backup.object.key().to_string().into()),
        awaited: Some(backup.csv.clone()),
        ..subscription.annotations.clone()
    };
    if is_back {
        return record(view, subscription, recorded);
    }
    let mut gone = nudge::gone(view);
    gone.insert(backup.csv.to_string());
    let message = format!("CSV {} is deleted, and OLM should install it again now", backup.csv);
    let finding = Finding::notice(subscription.object, reason::AWAITING_REINSTALL, message);
    detail::explained(finding, None, nudge::by_hand(view, subscription))
        .severity(Severity::Warning)
        .about(&backup.uid)
        .action("nudge", nudge::action(view, subscription, &gone, recorded))
        .past_tense("annotated")
}

fn follow_up(view: &View, subscription: &Readable<Subscription>, csv: Option<&Readable<Csv>>) -> Option<Finding> {
    let annotations = &subscription.annotations;
    let name = quoted(annotations.awaited.as_deref()?);
    let progress = match csv {
        Some(csv) if csv.phase == Phase::Succeeded && !csv.object.is_terminating() => {
            let finished = Annotations { awaited: None, ..annotations.clone() };
            return subscription.references(csv.name()).then(|| record(view, subscription, finished));
        }
        Some(csv) => format!("its replacement is {}", csv.state()),
        None => "OLM has not installed it again".to_owned(),
    };
    let when = annotations.deletion_time().map(|time| format!(" at {time}")).unwrap_or_default();
    let summary = format!("CSV {name} was deleted{when} for a reinstall, and {progress}");
    let finding = if let Some(deadline) = deadline(view, subscription).filter(|deadline| view.context.now < *deadline) {
        let message = format!("{summary}; it should be Succeeded by {deadline}");
        let fix = reason::AWAITING_REINSTALL.fix().inspect(commands::list_csvs(view.namespace));
        detail::explained(Finding::notice(subscription.object, reason::AWAITING_REINSTALL, message), None, fix)
    } else {
        let failure = diagnose::install_plan::diagnose(view, subscription, None);
        let summary = failure.iter().fold(summary, |summary, fault| format!("{summary}, because {}", fault.problem));
        let fix = match (failure, csv) {
            (Some(fault), _) => fault.fix,
            // The replacement is the same version, so applying the backup over it would change nothing.
            (None, Some(csv)) => diagnose::csv::diagnose(view, csv, None).fix,
            (None, None) => restore(view, subscription),
        };
        // An Event has no detail, and must tell how to restore the CSV.
        let command = fix.commands().next().filter(|_| csv.is_none()).map(|command| format!(" Run `{command}`"));
        let advice = format!("{}{}", fix.advice, command.unwrap_or_default());
        let finding = Finding::warning(subscription.object, reason::REINSTALL_FAILED, summary).advice(advice);
        detail::explained(finding, None, fix).blocked()
    };
    Some(finding.about(annotations.deleted_uid.as_deref().unwrap_or_default()))
}

fn restore(view: &View, subscription: &Subscription) -> Fix {
    let backup = subscription.annotations.backup_name().map(|name| ObjectRef::named(BACKUPS, name));
    backup
        .into_iter()
        .fold(reason::REINSTALL_FAILED.fix(), |fix, backup| view.offer(fix, &Change::RestoreBackup(backup)))
}

fn record(view: &View, subscription: &Readable<Subscription>, after: Annotations) -> Finding {
    let step =
        Step::Record { subscription: subscription.object.clone(), before: subscription.annotations.clone(), after };
    let action = Action { step, evidence: vec![view.source(SUBSCRIPTIONS), view.source(CSVS)] };
    Finding::internal(subscription.object, reason::RECORD_REINSTALL, action)
}

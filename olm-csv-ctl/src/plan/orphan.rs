//! Which CSVs are orphans, and which only look like one.

use std::time::Duration;

use outrigger_common::{Due, ObjectRef, Readable, text::quoted};

use super::{
    Finding, Reason, causes,
    diagnosis::Diagnosis,
    explanation::{Cause, Fix},
    kubectl::{self, CSV, SUBSCRIPTION},
    upgrade,
    view::{Orphan, View},
};
use crate::objects::{Csv, Phase, Subscription};

/// OLM's finalizer takes seconds.
pub const CLEANUP: Duration = Duration::from_mins(1);

pub enum Decision<'a> {
    Report(Vec<Finding>),
    Repair(Orphan<'a>),
}

pub fn decide<'a>(view: &'a View, csv: &'a Readable<Csv>) -> Decision<'a> {
    if view.holder_of(csv.name()).is_some() || upgrade::involves(view, csv) {
        return Decision::Report(Vec::new());
    }
    let subscribers = view.package_of(csv).map(|package| view.subscribers_of(package)).unwrap_or_default();
    match subscribers[..] {
        [] => Decision::Report(unsubscribed(view, csv)),
        [subscription] => {
            let orphan = Orphan { csv, subscription };
            untouchable(view, &orphan).map_or(Decision::Repair(orphan), |finding| Decision::Report(vec![finding]))
        }
        _ => Decision::Report(Vec::new()),
    }
}

/// Why neither remedy applies, if that is so.
fn untouchable(view: &View, orphan: &Orphan) -> Option<Finding> {
    let Orphan { csv, subscription } = orphan;
    if subscription.object.is_terminating() {
        return Some(Finding::fine(subscription.object, Reason::Terminating.as_str(), "it is being deleted"));
    }
    if csv.object.is_terminating() {
        return Some(terminating(view, orphan));
    }
    let is_settled = csv.phase == Phase::Succeeded || csv.phase.is_broken();
    doubt_about(view, orphan).or_else(|| (!is_settled).then(|| unsettled(view, orphan)))
}

/// A reason to think that the Subscription is not meant to have this CSV.
fn doubt_about(view: &View, orphan: &Orphan) -> Option<Finding> {
    let Orphan { csv, subscription } = orphan;
    if let Some(object) = unreadable_neighbour(view, subscription) {
        let why = format!("{object} does not parse, and may affect it");
        let fix = Fix::new("Fix or remove that object.").run([kubectl::on(
            "edit",
            &object.resource().to_string(),
            object.key(),
        )]);
        return Some(orphan.blocked(view, Reason::UnreadableNeighbour, &why, fix));
    }
    let link = &subscription.link;
    let is_sibling =
        |other: &&Readable<Csv>| other.object != csv.object && view.package_of(other) == view.package_of(csv);
    let installed = link.installed.as_deref().and_then(|name| view.csv_named(name));
    if let Some(other) = installed.or(view.csvs.iter().find(is_sibling).map(|sibling| sibling.object)) {
        return Some(several_csvs(view, orphan, other));
    }
    // A currentCSV that was installed before, or that the orphan replaced, is not about to be installed.
    let is_past = |name: &str| {
        view.csv_named(name).is_none() && (subscription.references(name) || csv.replaces.as_deref() == Some(name))
    };
    let coming = link.current.as_deref().filter(|name| *name != csv.name() && !is_past(name))?;
    let why = format!("currentCSV says that OLM is about to install {}", quoted(coming));
    let fix = Fix::new("Approve its InstallPlan, or fix what that reports.")
        .inspect(kubectl::in_namespace("get installplans", view.namespace))
        .caution("Do not delete the InstallPlan, because OLM does not create another.");
    Some(orphan.blocked(view, Reason::OtherCsvOnItsWay, &why, fix))
}

fn several_csvs(view: &View, orphan: &Orphan, other: &ObjectRef) -> Finding {
    let both = view.readable_csv(other.name()).map(|other| [orphan.csv, other]);
    let state = both.map_or("unreadable".to_owned(), |[_, other]| other.state());
    let why =
        format!("the Subscription also has CSV {}, which is {state}, and neither replaces the other", other.name());
    let (running, idle): (Vec<_>, Vec<_>) = both.into_iter().flatten().partition(|csv| csv.phase == Phase::Succeeded);
    let fix = match (&running[..], &idle[..]) {
        ([running], [idle]) => Fix::new(format!(
            "Keep {}, which may be the only operator that runs, until {} is Succeeded.",
            running.name(),
            idle.name()
        ))
        .inspect(kubectl::on("describe", CSV, idle.object.key()))
        .caution(format!("Do not delete {}.", running.name())),
        _ => Fix::new("See which CSV owns the operator's Deployment, and delete the other with --cascade=orphan.")
            .inspect(kubectl::in_namespace("get deployments -L olm.owner", view.namespace)),
    };
    orphan.blocked(view, Reason::SeveralCsvs, &why, fix)
}

/// It might reference the orphan, or be of its package. A CSV that another Subscription holds is neither.
fn unreadable_neighbour<'a>(view: &View<'a>, subscription: &Readable<Subscription>) -> Option<&'a ObjectRef> {
    let subscriptions = view.state.subscriptions.in_namespace(view.namespace).filter(|stored| stored.value.is_err());
    let csvs = view.state.csvs.in_namespace(view.namespace).filter(|stored| {
        stored.value.is_err()
            && view.holder_of(stored.object.name()).is_none_or(|one| one.object == subscription.object)
    });
    subscriptions.map(|stored| &stored.object).chain(csvs.map(|stored| &stored.object)).next()
}

fn terminating(view: &View, Orphan { csv, subscription }: &Orphan) -> Finding {
    if subscription.link.installed.is_some() {
        return Finding::fine(csv.object, Reason::Terminating.as_str(), "it is being deleted");
    }
    let finding = stays_terminating(csv).report(view, subscription.object, csv.object.uid(), view.context.now);
    finding.due(Due::After(view.flags.grace.max(CLEANUP)))
}

pub fn stays_terminating(csv: &Readable<Csv>) -> Diagnosis {
    let fix = Fix::new("If it stays, check that olm-operator and the garbage collector run, and never remove its finalizer orphan by hand.")
        .inspect(format!("{} -o 'jsonpath={{.metadata.finalizers}}'", kubectl::on("get", CSV, csv.object.key())))
        .caution("Without the finalizer orphan, everything that the CSV still owns is deleted with it.");
    Diagnosis::of(
        Reason::CsvTerminating,
        Cause::new("ClusterServiceVersion", csv.object.key(), "is being deleted"),
        fix,
    )
}

fn unsettled(view: &View, orphan: &Orphan) -> Finding {
    if let Some(finding) = successor_deleted(view, orphan) {
        return finding;
    }
    let end = view.deadline_of(orphan.csv);
    if end > view.context.now {
        let message = format!("{}; the repair depends on whether the install succeeds", orphan.describe());
        return Finding::fine(orphan.subscription.object, Reason::Installing.as_str(), message).due(Due::Expiry(end));
    }
    let fix = causes::csv::diagnose(view, orphan.csv, None).explanation.fix;
    orphan.blocked(view, Reason::CsvUnsettled, "it neither succeeds nor fails", fix)
}

/// The old CSV of an upgrade goes on waiting for a new one that was deleted.
fn successor_deleted(view: &View, orphan: &Orphan) -> Option<Finding> {
    let Orphan { csv, subscription } = orphan;
    let gone = subscription.link.installed.as_deref().filter(|name| view.csv_named(name).is_none())?;
    if csv.phase != Phase::Replacing {
        return None;
    }
    let why = format!("installedCSV names {}, which was deleted", quoted(gone));
    let fix = Fix::new(format!("Relink the Subscription to {}, so that OLM plans the upgrade again.", csv.name()))
        .run(kubectl::reset_status(subscription, Some(csv.name())))
        .caution(format!("Do not delete CSV {}, which may be the only operator that runs.", csv.name()));
    Some(orphan.blocked(view, Reason::InstalledCsvGone, &why, fix))
}

/// A CSV that nobody subscribes to is someone else's operator, whatever it clashes with.
fn unsubscribed(view: &View, csv: &Readable<Csv>) -> Vec<Finding> {
    let Some(conflict) = view.last_conflict(csv.object).filter(|_| !csv.object.is_terminating()) else {
        return vec![Finding::fine(
            csv.object,
            Reason::NoSubscription.as_str(),
            "no Subscription is known to name its package",
        )];
    };
    let message = format!(
        "CSV {} blocks resolution, and no Subscription is known to name its package, so it may be installed by hand",
        csv.name()
    );
    let fix = Fix::new("Remove either the CSV or the Subscription that clashes with it.")
        .inspect(kubectl::on("describe", CSV, csv.object.key()))
        .caution("Deleting the CSV removes an operator that someone else may rely on.");
    let parties: Vec<_> = view.parties_to(conflict).iter().map(|party| party.object).collect();
    let at_fault = if parties.is_empty() { vec![csv.object] } else { parties };
    at_fault
        .iter()
        .map(|object| view.blocked(object, Reason::HandInstalledCsv, &message, fix.clone()).about(csv.object.uid()))
        .collect()
}

/// Each Subscription that has no CSV while another names the same package.
pub fn duplicates(view: &View) -> Vec<Finding> {
    let duplicate = |subscription: &Readable<Subscription>| {
        let twin =
            view.subscribers_of(&subscription.package).into_iter().find(|twin| twin.object != subscription.object)?;
        let has_csv = subscription.link.installed.as_deref().and_then(|name| view.csv_named(name)).is_some();
        let package = quoted(&subscription.package);
        let message = format!("Subscription {} also names package {package}", twin.name());
        let fix =
            Fix::new("Delete one of the two.").run([kubectl::on("delete", SUBSCRIPTION, subscription.object.key())]);
        (!has_csv).then(|| view.blocked(subscription.object, Reason::DuplicateSubscriptions, &message, fix))
    };
    view.subscriptions.iter().filter_map(duplicate).collect()
}

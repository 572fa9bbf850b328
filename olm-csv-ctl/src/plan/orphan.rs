//! Which CSVs are orphans, and which only look like one.

use std::time::Duration;

use outrigger_common::{Due, ObjectRef, Readable, text::quoted};

use super::{
    Finding, Reason, upgrade,
    view::{Orphan, View},
};
use crate::objects::{Csv, Phase, Subscription};

/// OLM's finalizer takes seconds.
const CLEANUP: Duration = Duration::from_mins(1);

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
        let why = format!("{object} does not parse and may bear on it; fix or remove that");
        return Some(orphan.blocked(view, Reason::UnreadableNeighbour, &why));
    }
    let link = &subscription.link;
    let is_sibling =
        |other: &&Readable<Csv>| other.object != csv.object && view.package_of(other) == view.package_of(csv);
    let installed = link.installed.as_deref().and_then(|name| view.csv_named(name));
    if let Some(other) = installed.or(view.csvs.iter().find(is_sibling).map(|sibling| sibling.object)) {
        let why = format!("the Subscription also has CSV {}; delete the one that should not run", other.name());
        return Some(orphan.blocked(view, Reason::SeveralCsvs, &why));
    }
    // A currentCSV that was installed, or that the orphan replaced, has been and gone.
    let is_past = |name: &str| {
        view.csv_named(name).is_none() && (subscription.references(name) || csv.replaces.as_deref() == Some(name))
    };
    let coming = link.current.as_deref().filter(|name| *name != csv.name() && !is_past(name))?;
    let why = format!("currentCSV says that {} is on its way; approve or delete its InstallPlan", quoted(coming));
    Some(orphan.blocked(view, Reason::OtherCsvOnItsWay, &why))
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
    let message = format!(
        "CSV {} is being deleted; if it stays, check that olm-operator and the garbage collector run. Do not remove \
         the finalizer orphan by hand, because everything that the CSV owns would then be deleted",
        csv.name()
    );
    let finding = view.blocked(subscription.object, Reason::CsvTerminating, message).about(csv.object.uid());
    finding.due(Due::After(view.flags.grace.max(CLEANUP)))
}

fn unsettled(view: &View, orphan: &Orphan) -> Finding {
    match view.patient_until(orphan.csv) {
        Some(end) => {
            let message = format!("{}; its remedy depends on how the install ends", orphan.describe(view));
            Finding::fine(orphan.subscription.object, Reason::Installing.as_str(), message).due(Due::Expiry(end))
        }
        None => orphan.blocked(view, Reason::CsvUnsettled, "it neither succeeds nor fails; see its status.message"),
    }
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
        "CSV {} blocks resolution, and no Subscription is known to name its package, so it may be installed by hand; \
         remove either the CSV or the Subscription that clashes with it",
        csv.name()
    );
    let parties: Vec<_> = view.parties_to(conflict).iter().map(|party| party.object).collect();
    let at_fault = if parties.is_empty() { vec![csv.object] } else { parties };
    at_fault
        .iter()
        .map(|object| view.blocked(object, Reason::HandInstalledCsv, message.clone()).about(csv.object.uid()))
        .collect()
}

/// Each Subscription that has no CSV while another names the same package.
pub fn duplicates(view: &View) -> Vec<Finding> {
    let duplicate = |subscription: &Readable<Subscription>| {
        let twin =
            view.subscribers_of(&subscription.package).into_iter().find(|twin| twin.object != subscription.object)?;
        let has_csv = subscription.link.installed.as_deref().and_then(|name| view.csv_named(name)).is_some();
        let package = quoted(&subscription.package);
        let message = format!("Subscription {} also names package {package}; delete one of the two", twin.name());
        (!has_csv).then(|| view.blocked(subscription.object, Reason::DuplicateSubscriptions, message))
    };
    view.subscriptions.iter().filter_map(duplicate).collect()
}

//! Which CSVs are orphans, and which only look like one.

use outrigger_common::{Command, Due, Fix, Mode, ObjectRef, Readable, duration, text::quoted};

use crate::{
    objects::{Csv, Phase, Subscription},
    plan::{
        Finding,
        changes::Change,
        diagnose,
        diagnose::upgrade,
        reason,
        view::{Orphan, View},
    },
};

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
        return Some(Finding::fine(subscription.object, reason::TERMINATING, "it is being deleted"));
    }
    if let Some(finding) = in_grace_period(view, orphan) {
        return Some(finding);
    }
    if csv.object.is_terminating() {
        return Some(terminating(view, orphan));
    }
    let is_settled = csv.phase == Phase::Succeeded || csv.phase.is_broken();
    doubt_about(view, orphan).or_else(|| (!is_settled).then(|| unsettled(view, orphan)))
}

/// OLM links a CSV some seconds after it has created it. `check` can't wait for the grace period, so it uses the CSV's
/// timestamps. If OLM itself calls the CSV unreferenced and does not expect it, no link is on its way.
fn in_grace_period(view: &View, orphan @ Orphan { csv, subscription }: &Orphan) -> Option<Finding> {
    let end = duration::later(csv.deleted.unwrap_or(csv.settled_since()), view.flags.grace);
    let is_expected =
        subscription.link.current.as_deref() == Some(csv.name()) || view.conflicts_over(csv.object).next().is_none();
    (view.context.mode() == Mode::Check && end > view.context.now && is_expected).then(|| {
        let message = format!("{}; this is reported if it persists until {end:.0}", orphan.describe());
        Finding::fine(subscription.object, reason::INSTALLING, message).due(Due::Expiry(end))
    })
}

/// A reason to think that the Subscription is not meant to have this CSV.
fn doubt_about(view: &View, orphan: &Orphan) -> Option<Finding> {
    let Orphan { csv, subscription } = orphan;
    if let Some(object) = unreadable_neighbour(view, subscription) {
        let why = format!("{object} does not parse, and may affect it");
        let fix = view.offer(reason::UNREADABLE_NEIGHBOUR.fix(), &Change::Edit(object));
        return Some(orphan.blocked(view, reason::UNREADABLE_NEIGHBOUR, &why, fix));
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
    let fix = reason::OTHER_CSV_ON_ITS_WAY
        .fix()
        .inspect(Command::kubectl(&["get", "installplans", "-n", view.namespace]))
        .caution("Do not delete the InstallPlan, because OLM does not create another.");
    Some(orphan.blocked(view, reason::OTHER_CSV_ON_ITS_WAY, &why, fix))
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
        .inspect(Command::on("describe", idle.object))
        .caution(format!("Do not delete {}.", running.name())),
        _ => reason::SEVERAL_CSVS.fix().inspect(Command::kubectl(&[
            "get",
            "deployments",
            "-L",
            "olm.owner",
            "-n",
            view.namespace,
        ])),
    };
    orphan.blocked(view, reason::SEVERAL_CSVS, &why, fix)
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
        return Finding::fine(csv.object, reason::TERMINATING, "it is being deleted");
    }
    let finding =
        diagnose::csv::stays_terminating(csv).report(view, subscription.object, csv.object.uid(), view.context.now);
    finding.due(Due::After(view.flags.grace.max(diagnose::csv::CLEANUP)))
}

fn unsettled(view: &View, orphan: &Orphan) -> Finding {
    if let Some(finding) = successor_deleted(view, orphan) {
        return finding;
    }
    let end = view.deadline_of(orphan.csv);
    if end > view.context.now {
        let message = format!("{}; the repair depends on whether the install succeeds", orphan.describe());
        return Finding::fine(orphan.subscription.object, reason::INSTALLING, message).due(Due::Expiry(end));
    }
    let fix = diagnose::csv::diagnose(view, orphan.csv, None).fix;
    orphan.blocked(view, reason::CSV_UNSETTLED, "it neither succeeds nor fails", fix)
}

/// The old CSV of an upgrade goes on waiting for a new one that was deleted.
fn successor_deleted(view: &View, orphan: &Orphan) -> Option<Finding> {
    let Orphan { csv, subscription } = orphan;
    let gone = subscription.link.installed.as_deref().filter(|name| view.csv_named(name).is_none())?;
    if csv.phase != Phase::Replacing {
        return None;
    }
    let why = format!("installedCSV names {}, which was deleted", quoted(gone));
    let fix = Fix::new(format!("Relink the Subscription to {}, so that OLM plans the upgrade again.", csv.name()));
    let fix = view
        .offer(fix, &Change::Reset(subscription, Some(csv.name())))
        .caution(format!("Do not delete CSV {}, which may be the only operator that runs.", csv.name()));
    Some(orphan.blocked(view, reason::INSTALLED_CSV_GONE, &why, fix))
}

/// A CSV that nobody subscribes to is someone else's operator, whatever it clashes with.
fn unsubscribed(view: &View, csv: &Readable<Csv>) -> Vec<Finding> {
    let Some(conflict) = view.last_conflict(csv.object).filter(|_| !csv.object.is_terminating()) else {
        return vec![Finding::fine(
            csv.object,
            reason::NO_SUBSCRIPTION,
            "no Subscription is known to name its package",
        )];
    };
    let message = format!(
        "CSV {} blocks resolution, and no Subscription is known to name its package, so it may be installed by hand",
        csv.name()
    );
    let fix = reason::HAND_INSTALLED_CSV
        .fix()
        .inspect(Command::on("describe", csv.object))
        .caution("Deleting the CSV removes an operator that someone else may rely on.");
    let parties: Vec<_> = view.parties_to(conflict).iter().map(|party| party.object).collect();
    let at_fault = if parties.is_empty() { vec![csv.object] } else { parties };
    at_fault
        .iter()
        .map(|object| view.blocked(object, reason::HAND_INSTALLED_CSV, &message, fix.clone()).about(csv.object.uid()))
        .collect()
}

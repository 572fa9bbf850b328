//! The preconditions for deleting a CSV. They make sure that OLM installs the same version again immediately.

use outrigger_common::{IfAbsent, Name, NotSynced, ObjectRef, Readable, Reason, Source, Stored, text::quoted};

use super::{
    backups,
    view::{Orphan, View},
};
use crate::{
    objects::{
        CSVS, ConditionType, Csv, INSTALL_PLANS, OPERATOR_GROUPS, OperatorGroup, PlanPhase, SUBSCRIPTIONS, Subscription,
    },
    plan::reason,
};

/// A precondition that is not known to hold.
pub struct Blocker {
    pub certainty: Certainty,
    pub reason: Reason,
    /// Completes the sentence "it is not deleted, because ...".
    pub cause: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Fails,
    /// This comes before a watch that fails, so that which one we name does not depend on which answers first.
    Syncing,
    /// We have no permission to find out.
    Forbidden,
    /// A watch fails with an error that may be temporary.
    Unknown,
}

pub type Check<T = ()> = Result<T, Blocker>;

/// The first of the most certain blockers.
pub fn check(view: &View, orphan: &Orphan) -> Check {
    let checks = [
        has_no_link(orphan),
        serves_no_api(orphan.csv),
        needs_no_approval(view),
        keeps_its_version(view, orphan),
        has_its_catalogs(view, orphan),
        has_known_backups(view),
        is_within_budget(view, orphan),
        has_one_operator_group(view),
        installs_as_olm(view),
        has_no_failed_install(view, None),
    ];
    most_certain(checks)
}

/// What must hold before a person is told to delete a CSV that its Subscription references. That delete comes
/// with a reset of the status, and needs no backup.
pub fn check_linked(view: &View, linked: &Orphan) -> Check {
    most_certain([
        has_no_running_install(view),
        serves_no_api(linked.csv),
        needs_no_approval(view),
        keeps_its_version(view, linked),
        has_its_catalogs(view, linked),
        has_one_operator_group(view),
        installs_as_olm(view),
        has_no_failed_install(view, None),
        can_resolve(view, &[linked.csv]),
        is_within_budget(view, linked),
        check_reset(view, linked.subscription),
        is_pinned(linked),
    ])
}

/// What must hold before a person is told to delete the new CSV of an upgrade. The Subscription is then pointed at
/// `old`, so its `startingCSV` plays no part.
pub fn check_upgrade(view: &View, new: &Orphan, old: &Readable<Csv>) -> Check {
    most_certain([
        has_no_running_install(view),
        serves_no_api(new.csv),
        needs_no_approval(view),
        has_its_catalogs(view, new),
        has_one_operator_group(view),
        installs_as_olm(view),
        has_no_failed_install(view, new.subscription.install_plan.as_deref()),
        can_resolve(view, &[new.csv, old]),
        check_reset(view, new.subscription),
    ])
}

/// What must hold before a person is told to delete the old CSV of an upgrade, which the new one waits for.
pub fn check_predecessor(view: &View, old: &Readable<Csv>) -> Check {
    let still_linked = view.holder_of(old.name()).map(|one| format!("Subscription {} still references it", one.name()));
    most_certain([
        still_linked.map_or(Ok(()), |cause| Err(fails(reason::INSTALLED_CSV_GONE, cause))),
        has_no_running_install(view),
        serves_no_api(old),
        has_one_operator_group(view),
        installs_as_olm(view),
        has_no_failed_install(view, None),
    ])
}

/// One reset makes OLM plan for the whole namespace, from the `startingCSV` of each Subscription whose CSV has gone. A
/// second reset races with that plan, and loses a link.
pub fn check_reset(view: &View, subscription: &Readable<Subscription>) -> Check {
    let has_lost = |one: &&Readable<Subscription>| one.link.installed.is_some() && !view.has_any_csv(one);
    for one in view.active_subscriptions().filter(has_lost) {
        if let Some(start) = one.starting_csv.as_deref().filter(|start| !one.references(start)) {
            let (name, start) = (one.name(), quoted(start));
            let cause =
                format!("Subscription {name} would go back to its startingCSV {start}; correct or remove that first");
            return Err(fails(reason::VERSION_WOULD_CHANGE, cause));
        }
    }
    let may_be_reset = |one: &&Readable<Subscription>| {
        let lost_plan = one.install_plan.as_deref().is_some_and(|plan| view.is_plan_gone(&view.name(plan)));
        let has_failed = one.conditions.has(ConditionType::InstallPlanFailed);
        let desired = one.desired_csv().map(|name| view.readable_csv(name));
        match desired {
            Some(Some(csv)) if csv.replaces.as_deref().and_then(|old| view.csv_named(old)).is_some() => {
                csv.phase.is_broken() && (lost_plan || has_failed)
            }
            Some(Some(csv)) => csv.needs_reinstall() && is_pinned(&Orphan { csv, subscription: one }).is_ok(),
            Some(None) => {
                !view.awaits_approval(one) && view.running_plan_of(one).is_none() && (lost_plan || !has_failed)
            }
            None => false,
        }
    };
    if let Some(kept) = view.kept_instead_of(subscription) {
        return Err(fails(reason::DUPLICATE_SUBSCRIPTIONS, format!("it duplicates Subscription {}", kept.name())));
    }
    let kept = view.active_subscriptions().filter(|one| view.kept_instead_of(one).is_none());
    let candidates = kept.filter(|one| one.object == subscription.object || may_be_reset(one));
    match candidates.min_by_key(|one| !has_lost(one)) {
        Some(first) if first.object != subscription.object => {
            let cause =
                format!("Subscription {} comes first, and OLM then plans for the whole namespace", first.name());
            Err(fails(reason::NAMESPACE_BLOCKED, cause))
        }
        _ => Ok(()),
    }
}

/// While a CSV is linked, nothing shows which version its channel offers. That may be an older one.
fn is_pinned(Orphan { csv, subscription }: &Orphan) -> Check {
    if subscription.starting_csv.as_deref() == Some(csv.name()) {
        return Ok(());
    }
    let cause = "OLM may install another version, unless the catalog still has this one and spec.startingCSV names it";
    Err(fails(reason::VERSION_WOULD_CHANGE, cause.to_owned()))
}

/// Its InstallPlan may be about to create what it lacks.
pub fn is_not_being_installed(view: &View, csv: &Readable<Csv>) -> Check {
    let wants_it = |one: &Subscription| one.references(csv.name()) || one.desired_csv() == Some(csv.name());
    let is_running = view.subscriptions.iter().any(|one| wants_it(one) && view.running_plan_of(one).is_some());
    if is_running { has_no_running_install(view) } else { Ok(()) }
}

pub fn plan_exists(view: &View, plan: &ObjectRef) -> Check {
    if !view.is_plan_gone(plan.key()) {
        return Ok(());
    }
    Err(fails(reason::INSTALL_PLAN_MISSING, format!("InstallPlan {} no longer exists", plan.name())))
}

fn most_certain(checks: impl IntoIterator<Item = Check>) -> Check {
    checks.into_iter().filter_map(Result::err).min_by_key(|blocker| blocker.certainty).map_or(Ok(()), Err)
}

/// Everything that the checks read. The delete has a resourceVersion precondition on the CSV, so the CSV is read first.
pub fn evidence(view: &View) -> Vec<Source> {
    let rest = [OPERATOR_GROUPS, INSTALL_PLANS, SUBSCRIPTIONS].map(|resource| view.source(resource));
    [view.source(CSVS), backups::source(view)].into_iter().chain(view.catalog_sources()).chain(rest).collect()
}

pub fn fails(reason: Reason, cause: String) -> Blocker {
    Blocker { certainty: Certainty::Fails, reason, cause }
}

fn has_no_link(orphan: &Orphan) -> Check {
    let Some(gone) = &orphan.subscription.link.installed else { return Ok(()) };
    let cause = format!("installedCSV names {}, which is gone, so OLM would not reinstall", quoted(gone));
    Err(fails(reason::INSTALLED_CSV_GONE, cause))
}

fn serves_no_api(csv: &Csv) -> Check {
    if !csv.serves_an_api {
        return Ok(());
    }
    let cause = "it serves an APIService or a conversion webhook, which OLM would remove with it".to_owned();
    Err(fails(reason::SERVES_API, cause))
}

/// OLM makes one InstallPlan for the namespace, and one Manual Subscription makes all of it wait.
fn needs_no_approval(view: &View) -> Check {
    let Some(manual) = view.subscriptions.iter().find(|subscription| subscription.is_manual) else { return Ok(()) };
    let cause = format!("Subscription {} has Manual approval, so a reinstall would wait", manual.name());
    Err(fails(reason::MANUAL_APPROVAL, cause))
}

fn keeps_its_version(view: &View, Orphan { csv, subscription }: &Orphan) -> Check {
    let conflicts = view.conflicts_over(csv.object).chain(view.last_conflict(csv.object));
    let candidates = conflicts.filter_map(|conflict| Some(&*conflict.first_candidates.get(subscription.name())?.csv));
    let Some(other) = candidates.chain(subscription.starting_csv.as_deref()).find(|name| *name != csv.name()) else {
        return Ok(());
    };
    let cause = format!("OLM would install {} in its place", quoted(other));
    Err(fails(reason::VERSION_WOULD_CHANGE, cause))
}

/// OLM resolves nothing in a namespace while any catalog that it can see from there is down.
fn has_its_catalogs(view: &View, orphan: &Orphan) -> Check {
    view.catalog_sources().try_for_each(|source| is_watched(view, &source, reason::CATALOG_UNKNOWN))?;
    let not_ready = |name: &Name, condition: &str| {
        let cause = format!("CatalogSource {} {condition}, so OLM could not reinstall", quoted(&name.to_string()));
        Err(fails(reason::CATALOG_NOT_READY, cause))
    };
    if view.state.catalogs.get(&orphan.subscription.catalog).is_none() {
        return not_ready(&orphan.subscription.catalog, "does not exist");
    }
    for Stored { object, value } in view.catalog_homes().iter().flat_map(|home| view.state.catalogs.in_namespace(home))
    {
        match value {
            Ok(catalog) if &*catalog.connection == "READY" => {}
            Ok(catalog) => return not_ready(object.key(), &format!("is {}, not READY", quoted(&catalog.connection))),
            Err(why) => return not_ready(object.key(), &format!("does not parse ({why})")),
        }
    }
    Ok(())
}

/// The backups are the count of our deletes, so every one must be known.
fn has_known_backups(view: &View) -> Check {
    is_watched(view, &backups::source(view), reason::BACKUPS_UNKNOWN)?;
    let mut backups = view.state.backups.in_namespace(view.flags.backup_home(view.namespace));
    let Some((backup, why)) = backups.find_map(|stored| Some((&stored.object, stored.value.as_ref().err()?))) else {
        return Ok(());
    };
    Err(fails(reason::BACKUPS_UNKNOWN, format!("the backup {backup} does not parse ({why})")))
}

fn is_within_budget(view: &View, orphan: &Orphan) -> Check {
    let Some(until) = backups::budget_spent_until(view, orphan) else { return Ok(()) };
    let cause = format!(
        "its package's CSV was deleted here {} times in 24 hours, which is the limit until {until:.0}",
        backups::MOST_DELETES
    );
    Err(fails(reason::DELETE_BUDGET_SPENT, cause))
}

/// OLM installs nothing in a namespace that has no OperatorGroup, or several.
fn has_one_operator_group(view: &View) -> Check {
    is_watched(view, &view.source(OPERATOR_GROUPS), reason::OPERATOR_GROUPS_UNKNOWN)?;
    let groups: Vec<_> = view.state.operator_groups.in_namespace(view.namespace).collect();
    let cause = match groups[..] {
        [only] if !only.object.is_terminating() => return Ok(()),
        [] | [_] => "the namespace has no OperatorGroup, so OLM could not reinstall".to_owned(),
        _ => format!("the namespace has OperatorGroups {}, so OLM could not reinstall", view.operator_group_names()),
    };
    Err(fails(reason::NOT_ONE_OPERATOR_GROUP, cause))
}

/// If that ServiceAccount lacks a permission, no new CSV comes, and restoring the backup brings back no cluster-wide RBAC.
fn installs_as_olm(view: &View) -> Check {
    view.state.operator_groups.in_namespace(view.namespace).try_for_each(|Stored { object, value }| {
        let what = match value.as_ref().map(OperatorGroup::service_account) {
            Ok(None) => return Ok(()),
            Ok(Some(account)) => format!("has the serviceAccountName {}", quoted(account)),
            Err(why) => format!("does not parse ({why})"),
        };
        let cause = format!("OperatorGroup {} {what}, so OLM may lack the permissions to reinstall", object.name());
        Err(fails(reason::SCOPED_OPERATOR_GROUP, cause))
    })
}

/// A Subscription that was created again has lost the condition about its InstallPlan, so both are read. `replaced` is
/// an InstallPlan that the advice gives up on.
fn has_no_failed_install(view: &View, replaced: Option<&str>) -> Check {
    let failed = |what: String| Err(fails(reason::INSTALL_FAILED, format!("{what}, so a reinstall may fail too")));
    for type_ in [ConditionType::BundleUnpackFailed, ConditionType::InstallPlanFailed] {
        let is_replaced = |one: &Subscription| {
            type_ == ConditionType::InstallPlanFailed && replaced.is_some() && one.install_plan.as_deref() == replaced
        };
        if let Some(subscription) = view.subscriptions.iter().find(|one| one.conditions.has(type_) && !is_replaced(one))
        {
            return failed(format!("Subscription {} has the condition {type_:?}", subscription.name()));
        }
    }
    is_watched(view, &view.source(INSTALL_PLANS), reason::INSTALL_PLANS_UNKNOWN)?;
    view.state.install_plans.in_namespace(view.namespace).try_for_each(|Stored { object, value }| match value {
        Ok(plan) if plan.phase == PlanPhase::Failed && replaced != Some(object.name()) => {
            failed(format!("InstallPlan {} is Failed", object.name()))
        }
        Ok(_) => Ok(()),
        Err(why) => failed(format!("InstallPlan {} does not parse ({why})", object.name())),
    })
}

/// An InstallPlan creates the CSV first, and what the CSV requires afterwards.
fn has_no_running_install(view: &View) -> Check {
    let Some(plan) = view.subscriptions.iter().find_map(|one| view.running_plan_of(one)) else { return Ok(()) };
    let cause = format!("InstallPlan {} is still {:?}", plan.name(), plan.phase);
    Err(fails(reason::INSTALLING, cause))
}

/// It does not matter if OLM calls one of `own` unreferenced, because the advice corrects the Subscription's status.
fn can_resolve(view: &View, own: &[&Readable<Csv>]) -> Check {
    let is_unresolved = view.subscriptions.iter().any(|one| one.conditions.has(ConditionType::ResolutionFailed))
        && own.iter().all(|csv| view.conflicts_over(csv.object).next().is_none());
    let unreferenced = view.csvs.iter().find(|csv| {
        view.holder_of(csv.name()).is_none()
            && own.iter().all(|own| own.object != csv.object)
            && view.package_of(csv).is_some_and(|package| !view.subscribers_of(package).is_empty())
    });
    let what = match unreferenced {
        Some(csv) => format!("no Subscription references CSV {}", csv.name()),
        None if is_unresolved => "the namespace has the condition ResolutionFailed".to_owned(),
        None => return Ok(()),
    };
    Err(fails(reason::NAMESPACE_BLOCKED, format!("{what}, so OLM could not reinstall")))
}

fn is_watched(view: &View, source: &Source, reason: Reason) -> Check {
    view.context.require(source, IfAbsent::Empty).map_err(|why| {
        let (certainty, cause) = match why {
            NotSynced::Syncing => (Certainty::Syncing, format!("{source} are not listed yet")),
            NotSynced::Failing(error) => {
                let certainty = if why.is_forbidden() { Certainty::Forbidden } else { Certainty::Unknown };
                (certainty, format!("a delete needs to read {source}: {error}"))
            }
        };
        Blocker { certainty, reason, cause }
    })
}

//! OLM resolves nothing in a namespace while a catalog that it can see from there is down, even an unused one.

use std::collections::BTreeSet;

use outrigger_common::{
    Command, Diagnosis, Fix, Name, ObjectRef, Readable, Severity,
    text::{quoted, valid_name},
};

use crate::{
    objects::{CATALOGS, ConditionType, Subscription, Words},
    plan::{
        Finding,
        changes::Change,
        fault::Fault,
        reason,
        view::{CatalogState, View},
    },
};

/// One finding for each catalog, on a Subscription that uses it if there is one.
pub fn plan(view: &View) -> Vec<Finding> {
    let names = view.active_subscriptions().flat_map(|one| one.unreachable_catalogs.iter().chain([&one.catalog]));
    names.collect::<BTreeSet<_>>().into_iter().filter_map(|catalog| judge(view, catalog)).collect()
}

fn judge(view: &View, catalog: &Name) -> Option<Finding> {
    let users = || view.active_subscriptions().filter(|one| one.catalog == *catalog);
    let blaming = || view.active_subscriptions().filter(|one| one.unreachable_catalogs.contains(catalog));
    let at_fault = view.most_affected(users()).or_else(|| view.most_affected(blaming()))?;
    let complaint = blaming()
        .chain(users().filter(|one| view.finds_no_catalog(one)))
        .find_map(|one| one.conditions.get(ConditionType::ResolutionFailed));
    let is_used = users().next().is_some();
    let (state, since, fix) = match view.catalog_state(catalog) {
        // gRPC lets a connection that nobody uses go idle.
        CatalogState::Found(found) if &*found.connection == "IDLE" && complaint.is_none() => return None,
        CatalogState::Found(found) => {
            let state = if found.connection.is_empty() {
                "has no connection yet".to_owned()
            } else {
                format!("is {}, not READY", quoted(&found.connection))
            };
            (state, found.starting_since?, restore(catalog, is_used))
        }
        CatalogState::Missing if users().any(|one| misses_its_catalog(view, one)) => {
            ("does not exist".to_owned(), at_fault.first_seen(), recreate(view, at_fault))
        }
        CatalogState::Unknown(why) if complaint.is_some() => (
            format!("is not usable, and its state is unknown ({why})"),
            at_fault.first_seen(),
            restore(catalog, is_used),
        ),
        CatalogState::Missing | CatalogState::Unknown(_) | CatalogState::Syncing => return None,
    };
    // A catalog fails in the same way for the seconds that it takes to restart. Only OLM's condition dates the outage.
    let may_be_restarting = matches!(view.catalog_state(catalog), CatalogState::Found(found) if &*found.connection == "TRANSIENT_FAILURE")
        && (complaint.is_none() || view.after_grace(at_fault.updated()) > view.context.now);
    let severity = if may_be_restarting { Severity::Warning } else { Severity::Error };
    let since = if complaint.is_some() { since.min(at_fault.updated()) } else { since };
    let cause = Diagnosis::waiting(&ObjectRef::named(CATALOGS, catalog.clone()), state);
    let unused = if is_used { "" } else { ", and OLM needs it although no Subscription here uses it" };
    let words = complaint.map(Words::in_parentheses).unwrap_or_default();
    let problem = format!("{} {}{unused}{words}", cause.object, cause.state);
    let fault = Fault::new(reason::CATALOG_NOT_READY, problem, fix).because(cause);
    Some(
        fault
            .report(view, at_fault.object, &catalog.to_string(), view.after_grace(since))
            .since(complaint.map(|_| at_fault.updated()))
            .severity(severity),
    )
}

/// A dump can lack some of a namespace's CatalogSources, so one counts as missing only if the Subscription's status
/// confirms it.
fn misses_its_catalog(view: &View, subscription: &Readable<Subscription>) -> bool {
    subscription.conditions.has(ConditionType::CatalogSourcesUnhealthy)
        || view.finds_no_catalog(subscription)
        || !view.has_any_csv(subscription)
}

fn restore(catalog: &Name, is_used: bool) -> Fix {
    let advice = if is_used {
        reason::CATALOG_NOT_READY.help()
    } else {
        "Get the catalog running, or delete it if no namespace uses it."
    };
    let selector = format!("olm.catalogSource={}", valid_name(&catalog.name));
    Fix::new(advice)
        .inspect(Command::on("describe", &ObjectRef::named(CATALOGS, catalog.clone())))
        .inspect(Command::kubectl(&["describe", "pods", "-l", &selector]).in_namespace(catalog.namespace.as_deref()))
}

fn recreate(view: &View, subscription: &Readable<Subscription>) -> Fix {
    let fix = Fix::new("Create the CatalogSource, or correct the Subscription's source and sourceNamespace.");
    view.offer(fix.inspect(Command::kubectl(&["get", "catalogsources", "-A"])), &Change::Edit(subscription.object))
}

//! A Subscription asks for something that its catalog does not have. OLM's message names it.

use outrigger_common::{
    Command, Diagnosis, Fix, ObjectRef, Readable, Reason,
    text::{quoted, valid_name},
};

use crate::{
    objects::{CATALOGS, ConditionType, Conflict, Missing, Subscription, Words},
    plan::{
        Finding,
        changes::Change,
        commands,
        fault::Fault,
        reason,
        view::{CatalogState, View},
    },
};

pub fn plan(view: &View, subscription: &Readable<Subscription>) -> Option<Finding> {
    if let Some(fault) = view.conflicts().find_map(|conflict| edited_since(view, subscription, conflict)) {
        return Some(fault.report(view, subscription.object, "", view.after_grace(subscription.updated())));
    }
    let (reason, lack, fix) =
        view.conflicts().find_map(|conflict| match conflict.missing.get(subscription.name()) {
            Some(&missing) => not_in_catalog(view, subscription, missing),
            None => missing_dependency(view, subscription, conflict),
        })?;
    let words =
        subscription.conditions.get(ConditionType::ResolutionFailed).map(Words::in_parentheses).unwrap_or_default();
    let cause = Diagnosis::waiting(&ObjectRef::named(CATALOGS, subscription.catalog.clone()), lack);
    let problem = format!("{} {}{words}", cause.object, cause.state);
    let fault = Fault::new(reason, problem, fix).because(cause);
    Some(fault.report(view, subscription.object, "", view.after_grace(subscription.first_seen())))
}

/// A message from before an edit says nothing about what the Subscription asks for now.
fn edited_since(view: &View, subscription: &Readable<Subscription>, conflict: &Conflict) -> Option<Fault> {
    let (field, present) = match conflict.missing.get(subscription.name())? {
        Missing::Catalog => ("source", &*subscription.catalog.name),
        Missing::Package => ("name", &*subscription.package),
        Missing::Channel => ("channel", &*subscription.channel),
        Missing::StartingCsv => ("startingCSV", subscription.starting_csv.as_deref().unwrap_or_default()),
    };
    let sought = conflict.sought.get(subscription.name()).filter(|sought| ***sought != *present)?;
    let problem = format!(
        "OLM's condition says that {} was not found, but spec.{field} is now {}, and OLM has not resolved since",
        quoted(sought),
        quoted(present)
    );
    let fix =
        Fix::new("Annotate the Subscription, so that OLM resolves again. If the condition stays, check that OLM runs.")
            .steps(commands::find_olm());
    let fix = view.offer(fix, &Change::Nudge(subscription.object));
    Some(Fault::new(reason::RESOLUTION_FAILED, problem, fix))
}

fn not_in_catalog(
    view: &View,
    subscription: &Readable<Subscription>,
    missing: Missing,
) -> Option<(Reason, String, Fix)> {
    let (package, channel) = (quoted(&subscription.package), quoted(&subscription.channel));
    let catalog = format!("catalog={}", valid_name(&subscription.catalog.name));
    let packages = Command::kubectl(&["get", "packagemanifests", "-l", &catalog]);
    let channels = Command::kubectl(&["describe", &format!("packagemanifest/{}", subscription.package)]);
    let (reason, lack, advice, inspection) = match missing {
        // If the catalog is missing or down, that is the fault.
        Missing::Catalog => match view.catalog_state(&subscription.catalog) {
            CatalogState::Found(catalog) if catalog.starting_since.is_none() => (
                reason::PACKAGE_NOT_FOUND,
                "is READY, but provides no packages to this namespace".to_owned(),
                "Use a catalog that is not empty, and is in this namespace or in OLM's global catalog namespace.",
                packages,
            ),
            _ => return None,
        },
        Missing::Package => {
            (reason::PACKAGE_NOT_FOUND, format!("has no package {package}"), reason::PACKAGE_NOT_FOUND.help(), packages)
        }
        Missing::Channel => (
            reason::CHANNEL_NOT_FOUND,
            format!("has no channel {channel} of package {package}"),
            reason::CHANNEL_NOT_FOUND.help(),
            channels,
        ),
        Missing::StartingCsv => (
            reason::STARTING_CSV_NOT_FOUND,
            format!(
                "has no CSV {} in channel {channel}",
                quoted(subscription.starting_csv.as_deref().unwrap_or_default())
            ),
            reason::STARTING_CSV_NOT_FOUND.help(),
            channels,
        ),
    };
    let fix = Fix::new(advice).inspect(inspection.in_namespace(view.namespace));
    Some((reason, lack, view.offer(fix, &Change::Edit(subscription.object))))
}

/// A dependency also shows in the message when it exists, but clashes with something else.
fn missing_dependency(
    view: &View,
    subscription: &Readable<Subscription>,
    conflict: &Conflict,
) -> Option<(Reason, String, Fix)> {
    if conflict.has_clash || !conflict.unreferenced.is_empty() {
        return None;
    }
    let bundle = &conflict.first_candidates.get(subscription.name())?.csv;
    let dependency = conflict.dependencies.get(bundle)?;
    let lack =
        format!("has {}, which requires an operator {dependency}, and no catalog satisfies that", quoted(bundle));
    let fix = reason::DEPENDENCY_NOT_FOUND.fix().inspect(Command::kubectl(&[
        "get",
        "packagemanifests",
        "-n",
        view.namespace,
    ]));
    Some((reason::DEPENDENCY_NOT_FOUND, lack, fix))
}

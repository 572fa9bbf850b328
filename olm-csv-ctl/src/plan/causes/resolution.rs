//! A Subscription asks for something that its catalog does not have. OLM's message names it.

use outrigger_common::{
    Readable,
    text::{quoted, shell_word},
};

use crate::{
    objects::{ConditionType, Conflict, Missing, Subscription, Words},
    plan::{
        Finding, Reason,
        diagnosis::Diagnosis,
        explanation::{Cause, Fix},
        kubectl::{self, SUBSCRIPTION},
        view::{CatalogState, View},
    },
};

pub fn plan(view: &View, subscription: &Readable<Subscription>) -> Option<Finding> {
    if let Some(diagnosis) = view.conflicts().find_map(|conflict| edited_since(subscription, conflict)) {
        return Some(diagnosis.report(view, subscription.object, "", view.after_grace(subscription.updated())));
    }
    let (reason, lack, fix) =
        view.conflicts().find_map(|conflict| match conflict.missing.get(subscription.name()) {
            Some(&missing) => not_in_catalog(view, subscription, missing),
            None => missing_dependency(view, subscription, conflict),
        })?;
    let words =
        subscription.conditions.get(ConditionType::ResolutionFailed).map(Words::in_parentheses).unwrap_or_default();
    let cause = Cause::new("CatalogSource", &subscription.catalog, lack);
    let problem = format!("CatalogSource {} {}{words}", cause.object, cause.state);
    let diagnosis = Diagnosis::new(reason, problem, fix).because(cause);
    Some(diagnosis.report(view, subscription.object, "", view.after_grace(subscription.first_seen())))
}

/// A message from before an edit says nothing about what the Subscription asks for now.
fn edited_since(subscription: &Readable<Subscription>, conflict: &Conflict) -> Option<Diagnosis> {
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
            .inspect(kubectl::find_olm())
            .run([kubectl::touch(SUBSCRIPTION, subscription.object.key())]);
    Some(Diagnosis::new(Reason::ResolutionFailed, problem, fix))
}

fn not_in_catalog(
    view: &View,
    subscription: &Readable<Subscription>,
    missing: Missing,
) -> Option<(Reason, String, Fix)> {
    let (package, channel) = (quoted(&subscription.package), quoted(&subscription.channel));
    let packages = format!("get packagemanifests -l catalog={}", shell_word(&subscription.catalog.name));
    let channels = format!("describe packagemanifest/{}", shell_word(&subscription.package));
    let (reason, lack, advice, inspection) = match missing {
        // If the catalog is missing or down, that is the fault.
        Missing::Catalog => match view.catalog_state(&subscription.catalog) {
            CatalogState::Found(catalog) if catalog.starting_since.is_none() => (
                Reason::PackageNotFound,
                "is READY, but provides no packages to this namespace".to_owned(),
                "Use a catalog that is not empty, and is in this namespace or in OLM's global catalog namespace.",
                packages,
            ),
            _ => return None,
        },
        Missing::Package => (
            Reason::PackageNotFound,
            format!("has no package {package}"),
            "Correct the Subscription's spec.name or its source, or delete the Subscription.",
            packages,
        ),
        Missing::Channel => (
            Reason::ChannelNotFound,
            format!("has no channel {channel} of package {package}"),
            "Set the Subscription's spec.channel to a channel that exists.",
            channels,
        ),
        Missing::StartingCsv => (
            Reason::StartingCsvNotFound,
            format!(
                "has no CSV {} in channel {channel}",
                quoted(subscription.starting_csv.as_deref().unwrap_or_default())
            ),
            "Correct or remove the Subscription's spec.startingCSV.",
            channels,
        ),
    };
    let fix = Fix::new(advice).inspect(kubectl::in_namespace(&inspection, view.namespace));
    Some((reason, lack, fix.run([kubectl::on("edit", SUBSCRIPTION, subscription.object.key())])))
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
    let fix = Fix::new("Add a CatalogSource that has the dependency, or choose a channel that does not need it.")
        .inspect(kubectl::in_namespace("get packagemanifests", view.namespace));
    Some((Reason::DependencyNotFound, lack, fix))
}

//! Which change to a namespace's OperatorGroups leaves every operator there with the targets that it had.

use std::collections::BTreeSet;

use outrigger_common::{ObjectRef, Readable, Stored, namespace_name};

use super::{
    preconditions::{Check, fails},
    reason,
    view::View,
};
use crate::objects::{Csv, InstallMode};

fn refused<T>(cause: String) -> Check<T> {
    Err(fails(reason::NOT_ONE_OPERATOR_GROUP, cause))
}

/// The narrowest mode that all of them support.
pub fn mode_for(csvs: &[Readable<Csv>]) -> Option<InstallMode> {
    let modes = [InstallMode::OwnNamespace, InstallMode::AllNamespaces];
    modes.into_iter().find(|mode| csvs.iter().all(|csv| csv.supported_modes.contains(mode)))
}

/// What the CSVs of the namespace agree on. `None` if none has recorded it.
fn recorded<'a>(view: &'a View, what: &str, field: fn(&'a Csv) -> Option<&'a str>) -> Check<Option<&'a str>> {
    if let Some(csv) = view.state.csvs.in_namespace(view.namespace).find(|csv| csv.value.is_err()) {
        return refused(format!("CSV {} does not parse", csv.object.name()));
    }
    let mut values: BTreeSet<_> = view.csvs.iter().filter_map(|csv| field(csv.value)).collect();
    let first = values.pop_first();
    if values.is_empty() { Ok(first) } else { refused(format!("the CSVs here record different {what}")) }
}

/// The targets of a new group. It has none to watch all namespaces.
pub fn targets_to_restore(view: &View) -> Check<Vec<String>> {
    let Some(targets) = recorded(view, "targets in olm.targetNamespaces", |csv| csv.targets.as_deref())? else {
        return match mode_for(&view.csvs) {
            Some(InstallMode::OwnNamespace) => Ok(vec![view.namespace.to_owned()]),
            Some(_) => Ok(Vec::new()),
            None => refused("it is not known which namespaces the operator should watch".to_owned()),
        };
    };
    let names =
        targets.split(',').filter(|_| !targets.is_empty()).map(|name| namespace_name(name).map(|it| it.to_string()));
    names.collect::<Result<_, _>>().or_else(|_| refused("olm.targetNamespaces is not a list of namespaces".to_owned()))
}

/// All groups but the one that the CSVs have had, or else the oldest.
pub fn surplus<'a>(view: &'a View) -> Check<Vec<&'a ObjectRef>> {
    let mut groups: Vec<_> =
        view.state.operator_groups.in_namespace(view.namespace).filter_map(Stored::readable).collect();
    groups.sort_by_key(|group| group.created());
    let kept = recorded(view, "groups in olm.operatorGroup", |csv| csv.group.as_deref())?;
    let Some(kept) = groups.iter().position(|group| kept.is_none_or(|name| name == group.name())) else {
        return refused("none of them is the one that the CSVs here have had".to_owned());
    };
    if groups.remove(kept).object.is_terminating() {
        return refused("the one to keep is being deleted".to_owned());
    }
    match groups.iter().find(|group| group.service_account().is_some()) {
        Some(group) => refused(format!("OperatorGroup {} limits what OLM may install here", group.name())),
        None => Ok(groups.iter().map(|group| group.object).collect()),
    }
}

/// The namespace's one group, if no other operator depends on its targets.
pub fn serving_only<'a>(view: &'a View, csv: &Readable<Csv>) -> Check<&'a ObjectRef> {
    let csvs =
        view.state.csvs.in_namespace(view.namespace).map(|other| &other.object).filter(|other| *other != csv.object);
    let is_its_own = |one: &Readable<_>| view.csv_of(one.value).is_some_and(|own| own.object == csv.object);
    let subscriptions = view.subscriptions.iter().filter(|one| !is_its_own(one)).map(|one| one.object);
    if let Some(other) = csvs.chain(subscriptions).next() {
        return refused(format!("{} {} depends on the group's targets", other.resource().kind, other.name()));
    }
    match view.state.operator_groups.in_namespace(view.namespace).collect::<Vec<_>>()[..] {
        [only] => Ok(&only.object),
        _ => refused("the namespace is not known to have exactly one OperatorGroup".to_owned()),
    }
}

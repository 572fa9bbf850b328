//! Finds the installer of a workload, a Subscription or a CSV, and what that installer would delete.

use std::{collections::HashSet, rc::Rc};

use olm_csv_ctl::{CSVS, SUBSCRIPTIONS};
use outrigger_common::{
    Fatal, Name, ObjectRef, Source,
    kinds::{DAEMON_SETS, DEPLOYMENTS, PODS, SERVICES, STATEFUL_SETS},
};

use super::{helm::Helm, install::Installer};
use crate::{
    bindings,
    label::full_label,
    lookup::Lookup,
    olm::Subscription,
    preview::targets,
    reader::{Inventory, Object, place},
    service::Service,
    workload::{self, Workload},
};

pub async fn of(
    lookup: &Lookup<'_>,
    target: &Rc<Object>,
    helm: Option<&Helm>,
) -> Result<(Installer, Vec<Rc<Object>>), Fatal> {
    let (inventory, id) = (lookup.everything(None).await, &target.id);
    if let Some(home) = target.metadata.label("olm.copiedFrom") {
        return Err(format!("{} is a copy; name the CSV in namespace {home}", full_label(id)).into());
    }
    if [CSVS, SUBSCRIPTIONS].iter().any(|kind| kind.is(id.resource())) {
        return Ok((Installer::Olm, of_olm(lookup, &inventory, target).await));
    }
    if !workload::is_long_running(id) {
        return Err(
            "name the operator's Deployment, StatefulSet, DaemonSet, Subscription or ClusterServiceVersion".into()
        );
    }
    if let Some(csv) = inventory
        .of(CSVS)
        .find(|csv| target.is_owned_by(&csv.id) || target.metadata.csv().as_ref() == Some(csv.id.key()))
    {
        return Ok((Installer::Olm, of_olm(lookup, &inventory, csv).await));
    }
    let Some(release) = target.metadata.release() else {
        return Ok((Installer::Manifests, of_manifests(lookup, &inventory, target).await));
    };
    let namespace = release.namespace.as_deref().unwrap_or_default();
    let installer = Installer::Helm { namespace: namespace.to_owned(), release: release.name.to_string() };
    Ok(match helm.map(|helm| helm.manifest(&release)).transpose()? {
        Some(Some(manifest)) => {
            (installer, targets::in_manifest(lookup, &manifest, Some(namespace), namespace).await.objects)
        }
        Some(None) => (Installer::Manifests, of_manifests(lookup, &inventory, target).await),
        // Only Helm's record says what it keeps, so the preview assumes that it keeps nothing.
        None => (installer, members(&inventory, &release)),
    })
}

fn members(inventory: &Inventory, release: &Name) -> Vec<Rc<Object>> {
    inventory.objects.iter().filter(|object| object.metadata.release().as_ref() == Some(release)).cloned().collect()
}

/// The Subscriptions come first, or OLM would be left with one that names a missing CSV. An upgrade has two CSVs.
async fn of_olm(lookup: &Lookup<'_>, inventory: &Inventory, target: &Rc<Object>) -> Vec<Rc<Object>> {
    let mut subscriptions = lookup.list::<Subscription>(Source::within(SUBSCRIPTIONS, target.id.namespace())).await;
    let csvs = inventory.of(CSVS).filter(|csv| csv.metadata.label("olm.copiedFrom").is_none());
    let is_target = |id: &ObjectRef| id.uid() == target.id.uid();
    subscriptions.retain(|it| is_target(&it.id) || (target.id.resource().is(&CSVS) && it.installs(target)));
    let csvs = csvs.filter(|csv| is_target(&csv.id) || subscriptions.iter().any(|it| it.installs(csv)));
    subscriptions.iter().filter_map(|it| inventory.find(&it.id)).chain(csvs).cloned().collect()
}

/// Nothing records what came in one file. This is the workloads of one application, and what serves only them.
async fn of_manifests(lookup: &Lookup<'_>, inventory: &Inventory, target: &Object) -> Vec<Rc<Object>> {
    let (namespace, mut all) = (target.id.namespace(), Vec::new());
    for resource in [DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, PODS] {
        all.extend(lookup.list::<Workload>(Source::within(resource, namespace)).await);
    }
    let shares = |other: &Object<Workload>, key| {
        target.metadata.label(key).is_some_and(|value| other.metadata.label(key) == Some(value))
    };
    let is_own = |it: &&Rc<Object<Workload>>| {
        let is_sibling =
            ["app.kubernetes.io/instance", "app.kubernetes.io/part-of"].into_iter().any(|key| shares(it, key));
        // Two operators of one product can share those labels.
        let is_sibling = is_sibling && it.id.name().split('-').next() == target.id.name().split('-').next();
        let is_unowned = workload::is_long_running(&it.id) && it.metadata.owner_references.is_empty();
        it.id.uid() == target.id.uid()
            || (is_sibling && is_unowned && it.metadata.release() == target.metadata.release())
    };
    let (own, mut others): (Vec<_>, Vec<_>) = all.iter().partition(is_own);
    others.retain(|it| workload::is_long_running(&it.id) || !own.iter().any(|own| it.is_selected_by(own.pod_labels())));

    let services = lookup.list::<Service>(Source::within(SERVICES, namespace)).await;
    let selects = |service: &Service, some: &[&Rc<Object<Workload>>]| {
        some.iter().any(|it| it.is_selected_by(&service.spec.selector))
    };
    let services = services.iter().filter(|it| selects(&it.fields, &own) && !selects(&it.fields, &others));
    let in_use: HashSet<_> = others.iter().filter_map(|it| it.account()).map(|account| place(&account)).collect();
    let accounts: Vec<_> = own
        .iter()
        .filter_map(|it| it.account())
        .filter(|it| it.name() != "default" && !in_use.contains(&place(it)))
        .collect();
    let (bindings, _) = bindings::all(lookup).await;
    let (exclusive, rest): (Vec<_>, Vec<_>) = bindings.iter().partition(|binding| {
        binding.accounts().next().is_some() && binding.accounts().all(|it| it.is_some_and(|it| accounts.contains(&it)))
    });
    let granted: HashSet<_> = rest.iter().map(|binding| place(&binding.role())).collect();
    let roles = exclusive.iter().map(|binding| binding.role()).filter(|role| !granted.contains(&place(role)));

    let ids = own
        .iter()
        .map(|it| it.id.clone())
        .chain(services.map(|it| it.id.clone()))
        .chain(exclusive.iter().map(|it| it.id.clone()));
    let mut seen = HashSet::new();
    let parts = ids
        .chain(roles)
        .chain(accounts.iter().cloned())
        .filter(|id| seen.insert(place(id)))
        .filter_map(|id| inventory.find(&id));
    // A role of Kubernetes or of the provider may have no other binding yet.
    let is_provided =
        |it: &Object| it.metadata.label("kubernetes.io/bootstrapping").is_some() || it.id.name().starts_with("system:");
    parts.filter(|part| !is_provided(part)).cloned().collect()
}

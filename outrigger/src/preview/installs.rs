//! The parts of an install that stay without the rest: bindings, a Helm release's cluster-scoped objects, and a
//! Subscription.

use olm_csv_ctl::{CSVS, SUBSCRIPTIONS};
use outrigger_common::{
    Command, Diagnosis, Fix, ObjectRef, Source,
    kinds::{NAMESPACES, SERVICE_ACCOUNTS},
    text::valid_name,
};

use super::{harms::Harms, scene::Scene};
use crate::{
    bindings, fix,
    label::{full_label, label},
    olm::Subscription,
    reason::leftover as reason,
};

pub async fn add(scene: &Scene<'_>, harms: &mut Harms) {
    if scene.deletes_any(&SERVICE_ACCOUNTS) || scene.deletes_any(&NAMESPACES) {
        harms.stranded.extend(bindings(scene).await);
    }
    for object in
        scene.staying().filter(|it| it.id.namespace().is_none() && it.metadata.annotations.resource_policy.is_none())
    {
        let Some(release) = object.metadata.release() else { continue };
        let Some(home) = release.namespace.as_deref().filter(|home| scene.deletes_namespace(home)) else { continue };
        let (name, home) = (valid_name(&release.name), valid_name(home));
        let preview = Command::client("helm", &["get", "manifest", name, "-n", home])
            .piped_to(fix::outrigger("impact").args(&["--delete", "-f", "-", "-n", home]));
        let fix =
            Fix::new("Uninstall the Helm release before you delete its namespace. To preview that:").inspect(preview);
        let state = format!("the Helm release {name} loses its record, and blocks an install in another namespace");
        harms.stranded.push(Diagnosis::new(&object.id, reason::RELEASE_REMAINS, state).fix(fix));
    }
    for (_, csv) in scene.going().filter(|(_, it)| it.id.resource().is(&CSVS)) {
        let subscriptions = scene.lookup.list::<Subscription>(Source::within(SUBSCRIPTIONS, csv.id.namespace())).await;
        let is_installed = |it: &Subscription| it.status.installed.as_deref() == Some(csv.id.name());
        for subscription in subscriptions.iter().filter(|it| is_installed(&it.fields) && !scene.deletes(&it.id)) {
            let state = format!("it goes on naming {}, so OLM will install nothing for it", label(&csv.id));
            let fix = reason::CSV_DELETED.fix().run(Command::on("delete", &subscription.id));
            harms.stranded.push(Diagnosis::new(&subscription.id, reason::CSV_DELETED, state).fix(fix));
        }
    }
}

/// A binding beside its ServiceAccount gives nothing to anyone who could not write one.
async fn bindings(scene: &Scene<'_>) -> Vec<Diagnosis> {
    let (bindings, _) = bindings::all(scene.lookup).await;
    let stranded = bindings.iter().filter(|binding| !scene.deletes(&binding.id)).filter_map(|binding| {
        let goes = |account: &ObjectRef| {
            let is_deleted =
                scene.deletes(account) || account.namespace().is_some_and(|it| scene.deletes_namespace(it));
            is_deleted && binding.id.namespace().is_none_or(|home| account.namespace() != Some(home))
        };
        let account = binding.accounts().flatten().find(goes)?;
        let fix = if binding.accounts().all(|account| account.as_ref().is_some_and(goes)) {
            reason::ACCOUNT_DELETED.fix().run(Command::on("delete", &binding.id))
        } else {
            Fix::new("Afterwards, remove the ServiceAccount from these bindings:").run(Command::on("edit", &binding.id))
        };
        let state = format!("whoever creates {} again gets its permissions", full_label(&account));
        Some(Diagnosis::new(&binding.id, reason::ACCOUNT_DELETED, state).fix(fix))
    });
    stranded.collect()
}

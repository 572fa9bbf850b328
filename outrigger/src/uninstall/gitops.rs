//! What would install the operator again: Argo CD, Flux, an OperatorPolicy, or an owner.

use std::rc::Rc;

use olm_csv_ctl::{CSVS, SUBSCRIPTIONS};
use outrigger_common::{Command, Fix, Name, ObjectRef, Source, kinds::or_default};
use serde::Deserialize;
use serde_json::json;

use super::refusal::Refusal;
use crate::{
    label::{full_label, label},
    lookup::Lookup,
    olm::Subscription,
    reader::Object,
    tally, workload,
};

/// Any of these kinds.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Manager {
    spec: Spec,
    #[serde(deserialize_with = "or_default")]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    suspend: bool,
    #[serde(deserialize_with = "or_default")]
    sync_policy: SyncPolicy,
    remediation_action: String,
    compliance_type: String,
    subscription: Named,
}

#[derive(Default, Deserialize)]
struct SyncPolicy {
    automated: Option<Automated>,
}

#[derive(Deserialize)]
struct Automated {
    enabled: Option<bool>,
}

#[derive(Default, Deserialize)]
struct Status {
    #[serde(default, deserialize_with = "or_default")]
    resources: Vec<Named>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    kind: String,
    namespace: Option<String>,
    name: String,
}

/// `parts` are what is deleted by name. Also returns notes on the managers that are paused.
pub async fn refusals(lookup: &Lookup<'_>, parts: &[Rc<Object>]) -> (Vec<Refusal>, Vec<String>) {
    let (mut refusals, mut notes) = (Vec::new(), Vec::new());
    for part in parts {
        for (manager, pause) in
            [argo_cd(lookup, part).await, flux(lookup, part).await, policy(lookup, part).await].into_iter().flatten()
        {
            match pause {
                Some(fix) => refusals.push((
                    manager.clone(),
                    Refusal::new(format!("{manager} would put {} back.", full_label(&part.id)), fix),
                )),
                None => notes
                    .push(format!("{manager} is paused. Take what is deleted out of its source before you resume it.")),
            }
        }
        let is_the_operator = workload::is_long_running(&part.id) || part.id.resource().is(&SUBSCRIPTIONS);
        let mut owners =
            part.metadata.owner_references.iter().filter(|owner| is_the_operator && owner.kind != CSVS.kind);
        if let Some(owner) = owners.find(|owner| parts.iter().all(|part| part.id.uid() != owner.uid)) {
            let owner = format!("{}/{}", owner.kind.to_lowercase(), owner.name);
            let fix = Fix::new(format!("Remove the operator through {owner}, after you have dealt with its objects."));
            refusals.push((
                owner.clone(),
                Refusal::new(format!("{} belongs to {owner}, which would put it back.", full_label(&part.id)), fix),
            ));
        }
    }
    notes.sort();
    notes.dedup();
    (
        tally::grouped(refusals, |(manager, _)| manager.clone())
            .into_iter()
            .filter_map(|same| Some(same.into_iter().next()?.1))
            .collect(),
        notes,
    )
}

/// What manages the object, and how to pause that, unless it is paused.
type Managed = Option<(String, Option<Fix>)>;

/// `None` if the kind is not installed here.
async fn all(lookup: &Lookup<'_>, group: &str, plural: &str) -> Option<Vec<Rc<Object<Manager>>>> {
    Some(lookup.list(Source::all(lookup.reader.discovery.find(group, plural)?.resource.clone())).await)
}

fn paused(manager: &ObjectRef, patch: &serde_json::Value) -> Fix {
    let advice = "Pause that first, in its own source if it has one. Take the objects out of Git only afterwards, because \
                  pruning removes them in the wrong order:";
    Fix::new(advice).run(Command::patch(manager, patch))
}

async fn argo_cd(lookup: &Lookup<'_>, Object { id, metadata, .. }: &Object) -> Managed {
    // The ID is `APPLICATION:GROUP/KIND:NAMESPACE/NAME`, and a controller may have copied it from another object.
    let tracking =
        metadata.annotations.argo_cd_tracking_id.as_deref().filter(|it| it.ends_with(&format!("/{}", id.name())));
    let tracked_by = tracking.and_then(|it| it.split(':').next()).or(metadata.label("argocd.argoproj.io/instance"));
    let applications = all(lookup, "argoproj.io", "applications").await.unwrap_or_default();
    let is_it = |it: &Named| {
        (&*it.kind, &*it.name) == (&id.resource().kind, id.name()) && it.namespace.as_deref() == id.namespace()
    };
    let is_named =
        |it: &&Rc<Object<Manager>>| tracked_by.and_then(|name| name.rsplit('_').next()) == Some(it.id.name());
    // An Application for another cluster can list an object of the same name, but has not marked this one.
    let lists_it = |it: &&Rc<Object<Manager>>| {
        let is_marked = metadata.labels.values().any(|value| value.rsplit('_').next() == Some(it.id.name()));
        is_marked && it.fields.status.resources.iter().any(is_it)
    };
    let Some(application) = applications.iter().find(is_named).or(applications.iter().find(lists_it)) else {
        let advice = "Turn off that Application's automated sync where Argo CD runs. Then remove Argo CD's tracking annotation \
                      or label from the operator's objects, to say that you have.";
        return Some((
            format!("The Argo CD Application {}, which is not in this cluster,", tracked_by?),
            Some(Fix::new(advice)),
        ));
    };
    let is_automated =
        application.fields.spec.sync_policy.automated.as_ref().is_some_and(|it| it.enabled != Some(false));
    let fix = is_automated.then(|| paused(&application.id, &json!({"spec": {"syncPolicy": {"automated": null}}})));
    Some((format!("Argo CD's {}", full_label(&application.id)), fix))
}

async fn flux(lookup: &Lookup<'_>, object: &Object) -> Managed {
    for (group, plural) in
        [("kustomize.toolkit.fluxcd.io", "kustomizations"), ("helm.toolkit.fluxcd.io", "helmreleases")]
    {
        let [namespace, name] = ["namespace", "name"].map(|key| object.metadata.label(&format!("{group}/{key}")));
        let Some(key) = namespace.zip(name).map(|(namespace, name)| Name::namespaced(namespace, name)) else {
            continue;
        };
        let Some(managers) = all(lookup, group, plural).await else {
            let advice = format!(
                "Suspend it where Flux runs. Then remove the label {group}/name from the operator's objects, to say that you have."
            );
            return Some((format!("Flux's {key}, which is not in this cluster,"), Some(Fix::new(advice))));
        };
        if let Some(manager) = managers.iter().find(|manager| *manager.id.key() == key) {
            let fix = (!manager.fields.spec.suspend).then(|| paused(&manager.id, &json!({"spec": {"suspend": true}})));
            return Some((format!("Flux's {}", full_label(&manager.id)), fix));
        }
    }
    None
}

async fn policy(lookup: &Lookup<'_>, object: &Object) -> Managed {
    let subscription =
        lookup.whole::<Subscription>(Some(&object.id).filter(|id| id.resource().is(&SUBSCRIPTIONS))?).await?;
    let policies = all(lookup, "policy.open-cluster-management.io", "operatorpolicies").await?;
    let policy = policies.iter().find(|policy| {
        let Spec { remediation_action, compliance_type, subscription: wanted, .. } = &policy.fields.spec;
        remediation_action.eq_ignore_ascii_case("enforce")
            && !compliance_type.eq_ignore_ascii_case("mustnothave")
            && wanted.name == subscription.fields.spec.package
            && wanted
                .namespace
                .as_deref()
                .is_none_or(|namespace| namespace.is_empty() || Some(namespace) == object.id.namespace())
    })?;
    let advice = format!(
        "Set remediationAction to inform in {}, or in the Policy on the hub that creates it.",
        label(&policy.id)
    );
    Some((full_label(&policy.id), Some(Fix::new(advice))))
}

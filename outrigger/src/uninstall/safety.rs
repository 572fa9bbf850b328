//! The states in which uninstalling would do harm, or could not work.

use std::{collections::HashSet, rc::Rc};

use finalizer_guard::owner::State;
use outrigger_common::{
    Diagnosis, Fix, ObjectRef,
    kinds::{CLAIMS, CRDS, NAMESPACES, PODS, SERVICES, is_built_in},
    text::printable,
};

use super::{
    install::Install,
    options::{Objects, Options},
    plan::Plan,
    refusal::Refusal,
    step::Step,
    survey::Sharing,
};
use crate::{
    fix,
    label::full_label,
    lookup::Lookup,
    olm, owner,
    preview::{self, Request, Scene},
    reader::{self, Object},
    tally,
    workload::Workload,
};

const READ_EVERYTHING: &str = "Run this again once the whole cluster can be read.";

pub async fn refusals(
    lookup: &Lookup<'_>,
    install: &Install,
    plan: &Plan,
    sharing: &[Sharing],
    options: &Options,
) -> Vec<Refusal> {
    let mut refusals = Vec::from_iter(sharing.first().map(|(other, crd)| {
        let advice = "Delete the objects that only this install serves, wait until they have gone, and then remove it with \
                      its installer, keeping the CRDs.";
        Refusal::new(format!("{} uses the CRD {crd} too.", full_label(other)), Fix::new(advice))
    }));
    let release = install.installer.release();
    if let Some(adopted) =
        plan.parts.iter().find(|it| release.is_some() && it.metadata.release().is_some_and(|it| Some(it) != release))
    {
        let reason = format!("Helm would delete {}, which another release has taken over.", full_label(&adopted.id));
        refusals.push(Refusal::new(reason, keep_in_chart("that object")));
    }
    refusals.extend(bystanders(lookup, plan, options).await);
    let custom = plan.held.iter().map(|(object, _)| &object.id).filter(|id| !is_built_in(&id.resource().group));
    if options.objects == Objects::Delete && install.crds.is_empty() && custom.clone().next().is_some() {
        let reason = format!(
            "The operator has finalizers on {}, but their CRDs are not known to be its own.",
            tally::kinds(custom)
        );
        refusals.push(Refusal::new(
            reason,
            Fix::new("Delete those objects yourself while it runs, or pass --objects keep."),
        ));
    }
    if let Some(skipped) = reader::skipped(&lookup.skipped.borrow()).filter(|_| !plan.request.orphaning.is_empty()) {
        let reason = format!("Not every dependent that is to be kept is known: uninstall {skipped}.");
        refusals.push(Refusal::new(reason, Fix::new(READ_EVERYTHING)));
    }
    if plan.steps.iter().any(|step| matches!(step, Step::DeleteObjects { .. })) {
        refusals.extend(without_cleanup(lookup, install, &plan.cleanup).await);
    }
    refusals
}

fn keep_in_chart(what: &str) -> Fix {
    Fix::new(format!(
        "Upgrade the release so that {what} has the annotation helm.sh/resource-policy: keep in its manifest. Helm \
         ignores that annotation on the live object."
    ))
}

/// What goes only because the installer deletes its CRD or its namespace.
async fn bystanders(lookup: &Lookup<'_>, plan: &Plan, options: &Options) -> Vec<Refusal> {
    let is_container = |it: &&Rc<Object>| it.id.resource().is(&CRDS) || it.id.resource().is(&NAMESPACES);
    let deleted = plan.instances.iter().filter(|_| options.objects == Objects::Delete);
    let (orphaning, detached) = (plan.request.orphaning.clone(), plan.request.detached.clone());
    let meant = Request {
        orphaning,
        detached,
        ..Request::of(plan.parts.iter().filter(|it| !is_container(it)).chain(deleted).cloned())
    };
    let (meant, mut refusals) = (Scene::read(lookup, &meant).await, Vec::new());
    let instances: HashSet<_> = plan.instances.iter().map(|it| it.id.uid()).collect();
    for container in plan.parts.iter().filter(is_container) {
        let is_inside = |id: &ObjectRef| {
            if container.id.resource().is(&CRDS) {
                id.resource().to_string() == container.id.name()
            } else {
                id.namespace() == Some(container.id.name())
            }
        };
        let is_users = |Object { id, metadata, .. }: &Object| {
            let mut uids = metadata.owner_references.iter().map(|owner| &*owner.uid).chain([id.uid()]);
            uids.any(|uid| instances.contains(uid))
                || [SERVICES, PODS, CLAIMS].iter().any(|kind| kind.is(id.resource()))
        };
        let lost = tally::kinds(meant.staying().filter(|it| is_inside(&it.id) && is_users(it)).map(|it| &it.id));
        if !lost.is_empty() {
            let reason = format!("The installer would delete {}, and with it {lost}.", full_label(&container.id));
            refusals.push(Refusal::new(reason, keep_in_chart(&format!("the {}", container.id.resource().kind))));
        }
    }
    refusals
}

async fn without_cleanup(lookup: &Lookup<'_>, install: &Install, cleanup: &Request) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    let csvs = olm::csvs(lookup).await;
    let mut own = csvs.iter().filter(|csv| install.parts.iter().any(|part| part.uid == csv.id.uid()));
    if let Some(csv) = own.find(|csv| csv.fields.forbids_deleting_operands()) {
        let reason = format!("{} has the annotation console.openshift.io/disable-operand-delete.", full_label(&csv.id));
        refusals.push(Refusal::new(
            reason,
            Fix::new("Delete its objects in the order that its documentation gives, and then run this again."),
        ));
    }
    let keep = "Or pass --objects keep, which needs no running operator.";
    if let Some((object, state)) = fault(lookup, install).await {
        let fix = Fix::new("Get it running again. To see what is wrong with it:")
            .inspect(fix::outrigger("why").object(&object));
        refusals.push(Refusal::new(
            format!("{} {state}, so the operator's cleanup would not run.", full_label(&object)),
            fix.note(keep),
        ));
    } else if let Some(Diagnosis { object, state, fix, .. }) = preview::blocked_by_a_webhook(lookup, cleanup).await {
        let reason = format!("{} can't be deleted, because {state}.", full_label(&object));
        refusals.push(Refusal::new(reason, fix.unwrap_or_default().note(keep)));
    }
    refusals
}

/// Why the operator can't clean up. A part that removes no finalizer, such as a dashboard, may be down.
async fn fault(lookup: &Lookup<'_>, install: &Install) -> Option<(ObjectRef, String)> {
    let mut states = Vec::new();
    for entry in &install.workloads {
        let workload = lookup
            .whole::<Workload>(&entry.id())
            .await
            .filter(|it| it.id.uid() == entry.uid && !it.id.is_terminating());
        states.push((
            entry.id(),
            workload.map_or(Some("has been deleted".to_owned()), |it| Some(it.problem()?.to_string())),
        ));
    }
    if states.iter().all(|(_, problem)| problem.is_some()) {
        let first = states.into_iter().find_map(|(id, problem)| Some((id, problem?)));
        return first.or(Some((install.target.id(), "has no workload".to_owned())));
    }
    for (object, finalizer) in lookup.noted(install.held(lookup.reader).await)? {
        let owner = owner::find(lookup.reader, &object, &finalizer).await;
        if let Some(workload) = owner.workloads.first().filter(|_| owner.state == State::Down) {
            return Some((workload.clone(), "is down".to_owned()));
        }
    }
    None
}

/// Any of the other refusals may be hidden in what could not be read. An API that is down hides none of them.
pub async fn unread(lookup: &Lookup<'_>) -> Option<Refusal> {
    let reader = lookup.reader;
    let inventory = reader.inventory(None).await;
    let is_of_a_broken_api = |gap: &String| {
        reader.discovery.failures.iter().any(|failure| *gap == printable(&failure.to_string()))
            || inventory.failed.iter().any(|(resource, _)| {
                !is_built_in(&resource.group) && gap.starts_with(&format!("cannot list {resource}:"))
            })
    };
    let gap = lookup.not_checked.borrow().iter().find(|gap| !is_of_a_broken_api(gap))?.clone();
    let fix = Fix::new(READ_EVERYTHING);
    Some(Refusal::new(format!("Not everything that could be harmed is known: {gap}."), fix))
}

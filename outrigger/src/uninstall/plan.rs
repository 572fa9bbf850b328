//! The steps that are left, for the cluster as it is now.

use std::{
    collections::{BTreeSet, HashSet},
    rc::Rc,
};

use outrigger_common::{
    Command, Error, Fix, ObjectRef,
    kinds::{CRDS, NAMESPACES},
    text::{enumerated, printable},
};

use super::{
    helm,
    install::{self, Install, Installer},
    options::{Objects, Options},
};
use crate::{
    lookup::Lookup,
    preview::{Request, Scene},
    reader::{Object, place},
    tally, workload,
};

pub enum Step {
    /// In waves, while the operator runs. It then waits for `awaited`, which the operator has to release too.
    DeleteObjects {
        objects: Vec<ObjectRef>,
        awaited: HashSet<String>,
    },
    DeleteCallers(Vec<ObjectRef>),
    /// So that no cleanup runs for the objects that Helm deletes while the operator's pod is still stopping.
    StopOperator(Vec<ObjectRef>),
    /// Of the objects that the installer deletes.
    KeepDependents(Vec<ObjectRef>),
    RunInstaller,
    RemoveFinalizers(Vec<(ObjectRef, String)>),
    DeleteCrds(Vec<ObjectRef>),
}

pub struct Plan {
    pub steps: Vec<Step>,
    /// Everything that the steps delete, for the preview.
    pub request: Request,
    pub parts: Vec<Rc<Object>>,
    pub instances: Vec<Rc<Object>>,
    /// The custom resources that the installer deletes.
    pub doomed: Vec<ObjectRef>,
}

fn ids<'a>(objects: impl IntoIterator<Item = &'a Rc<Object>>) -> Vec<ObjectRef> {
    objects.into_iter().map(|object| object.id.clone()).collect()
}

pub async fn make(lookup: &Lookup<'_>, install: &Install, options: &Options) -> Result<Plan, Error> {
    let reader = lookup.reader;
    let (parts, callers) = (install::live(reader, &install.parts).await?, install.live_callers(reader).await?);
    let (instances, held) = (install.instances(reader).await?, install.held(reader).await?);
    let by_installer = Request { orphaning: ids(&instances), ..Request::of(parts.iter().cloned()) };
    let scene = Scene::read(lookup, &by_installer).await;
    let doomed = ids(instances.iter().filter(|it| scene.deletes(&it.id)));
    let mut request = Request::of(parts.iter().chain(&callers).cloned());
    let mut strays = ids(callers.iter().filter(|it| !scene.deletes(&it.id)));
    request.provided_for.extend(strays.iter().map(place));
    let (mut before, mut after) = (Vec::new(), Vec::new());
    if options.objects == Objects::Delete {
        let is_container =
            |id: &ObjectRef| id.resource().is(&CRDS) || id.resource().is(&NAMESPACES) || workload::is_long_running(id);
        let held_parts = parts
            .iter()
            .filter(|part| !is_container(&part.id) && held.iter().any(|(it, _)| it.id.uid() == part.id.uid()));
        let mut seen = HashSet::new();
        let first = Request::of(instances.iter().chain(held_parts).filter(|it| seen.insert(it.id.uid())).cloned());
        let going: Vec<_> = Scene::read(lookup, &first).await.going().map(|(_, it)| it.id.clone()).collect();
        request.provided_for.extend(going.iter().map(place));
        let is_releasing = held.iter().any(|(object, _)| object.id.is_terminating());
        let awaited = going.iter().map(|id| id.uid().to_owned()).collect();
        before.extend(
            (is_releasing || !going.is_empty()).then(|| Step::DeleteObjects { objects: ids(&first.objects), awaited }),
        );
        request.objects.extend(first.objects);
    } else {
        let removable = held.iter().filter(|(_, name)| !finalizer_guard::is_protected(name));
        let removals: Vec<_> = removable.map(|(object, name)| (object.id.clone(), (*name).to_owned())).collect();
        request.provided_for.extend(removals.iter().map(|(id, _)| id).chain(&doomed).map(place));
        (request.orphaning, request.skips_cleanups) = (doomed.clone(), true);
        if install.installer.release().is_some()
            && (!doomed.is_empty() || removals.iter().any(|(id, _)| scene.deletes(id)))
        {
            // Once the operator has stopped, its webhooks would refuse the remaining steps.
            strays.clear();
            request.provided_for.extend(parts.iter().chain(&callers).map(|it| place(&it.id)));
            before.extend((!callers.is_empty()).then(|| Step::DeleteCallers(ids(&callers))));
            before.push(Step::StopOperator(install.workloads.iter().map(install::Entry::id).collect()));
        }
        before.extend((!doomed.is_empty()).then(|| Step::KeepDependents(doomed.clone())));
        after.extend((!removals.is_empty()).then_some(Step::RemoveFinalizers(removals)));
    }
    if options.delete_crds {
        let mut crds = install::live(reader, install.crds.values().map(|crd| &crd.entry)).await?;
        let stay = instances.iter().filter(|it| options.objects == Objects::Keep && !scene.deletes(&it.id));
        let in_use: HashSet<_> = stay.map(|it| it.id.resource().to_string()).collect();
        // The CRDs can have a Helm release of their own.
        let is_another_releases =
            |crd: &Object| crd.metadata.release().is_some_and(|it| Some(it) != install.installer.release());
        crds.retain(|crd| !in_use.contains(crd.id.name()) && !scene.deletes(&crd.id) && !is_another_releases(crd));
        after.extend((!crds.is_empty()).then(|| Step::DeleteCrds(ids(&crds))));
        request.objects.extend(crds);
    }
    let strays = (!strays.is_empty()).then_some(Step::DeleteCallers(strays));
    let is_manual = manual_removal(install, &parts, options).is_some();
    let is_installed =
        parts.iter().any(|part| !is_manual || install.must_go(part)) || !install.running(reader).await?.is_empty();
    let steps =
        before.into_iter().chain(strays).chain(is_installed.then_some(Step::RunInstaller)).chain(after).collect();
    Ok(Plan { steps, request, parts, instances, doomed })
}

/// What a person runs in place of the installer. `None` if we run it.
pub fn manual_removal(install: &Install, left: &[Rc<Object>], options: &Options) -> Option<Fix> {
    match install.installer.release() {
        Some(release) if options.helm.is_none() => {
            let uninstall =
                Command::client("helm", &helm::uninstall_arguments(&release, options.objects == Objects::Delete));
            Some(
                Fix::new("There is no helm on PATH that takes these connection flags, so run this yourself:")
                    .run(uninstall),
            )
        }
        None if install.installer == Installer::Manifests => {
            let commands = tally::grouped(left, |object| object.id.namespace()).into_iter().map(|objects| {
                let names: Vec<_> = objects.iter().map(|it| format!("{}/{}", it.id.resource(), it.id.name())).collect();
                Command::kubectl(&["delete"])
                    .args(&names)
                    .in_namespace(objects.first().and_then(|it| it.id.namespace()))
            });
            let advice = "No installer has recorded what it installed. Delete the operator's manifests, without its CRDs and \
                          its namespace. These objects are known to be among them:";
            Some(Fix::new(advice).run_all(commands))
        }
        _ => None,
    }
}

impl Step {
    pub fn describe(&self, install: &Install, parts: &[Rc<Object>], options: &Options) -> String {
        printable(&match self {
            Self::DeleteObjects { objects, .. } if objects.is_empty() => {
                "Wait for the operator to finish its cleanup.".to_owned()
            }
            Self::DeleteObjects { objects, .. } => {
                format!("Delete {}, and wait for the operator's cleanup.", tally::kinds(objects))
            }
            Self::DeleteCallers(objects) => {
                format!("Delete {}, which only the operator serves.", tally::kinds(objects))
            }
            Self::StopOperator(workloads) => {
                format!("Delete {}, and wait for the pods to stop.", tally::kinds(workloads))
            }
            Self::KeepDependents(owners) => {
                format!("Keep the dependents of {}, by removing their owner references.", tally::kinds(owners))
            }
            Self::RunInstaller => match (install.installer.release(), manual_removal(install, parts, options)) {
                _ if parts.is_empty() => "Wait for the operator's pods to stop.".to_owned(),
                (_, Some(_)) => {
                    "Print the command that removes the operator, and stop until you have run it.".to_owned()
                }
                (Some(release), None) => {
                    format!(
                        "Run `helm {}`.",
                        helm::uninstall_arguments(&release, options.objects == Objects::Delete).join(" ")
                    )
                }
                (None, None) => format!("Delete {}.", tally::kinds(parts.iter().map(|part| &part.id))),
            },
            Self::RemoveFinalizers(removals) => {
                let names: BTreeSet<_> = removals.iter().map(|(_, name)| name.clone()).collect();
                let mut seen = HashSet::new();
                let objects = tally::kinds(removals.iter().map(|(id, _)| id).filter(|id| seen.insert(id.uid())));
                format!("Remove {} from {objects}, without the operator's cleanup.", enumerated(names, 5))
            }
            Self::DeleteCrds(crds) => {
                format!(
                    "Delete each of these CRDs, if it has no objects: {}.",
                    enumerated(crds.iter().map(|it| it.name().to_owned()), 8)
                )
            }
        })
    }
}

//! The steps that are left, for the cluster as it is now.

use std::{collections::HashSet, rc::Rc};

use outrigger_common::{
    Error, ObjectRef,
    kinds::{CRDS, NAMESPACES},
};

use super::{
    install::{self, Install},
    options::{Objects, Options},
    step::{Step, manual_removal},
};
use crate::{
    lookup::Lookup,
    preview::{Request, Scene},
    reader::{Inventory, Object, place},
    workload,
};

pub struct Plan {
    pub steps: Vec<Step>,
    /// Everything that the steps delete, for the preview.
    pub request: Request,
    /// What has to go while the operator and its webhooks are still installed.
    pub cleanup: Request,
    pub parts: Vec<Rc<Object>>,
    pub instances: Vec<Rc<Object>>,
    /// Each object that has one of the operator's finalizers, and that finalizer.
    pub held: Vec<(Rc<Object>, String)>,
    /// The custom resources that the installer deletes, although the others are kept.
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
    let request = Request::of(parts.iter().chain(&callers).cloned());
    let (steps, cleanup, doomed) = Default::default();
    let mut plan = Plan { steps, request, cleanup, parts, instances, held, doomed };
    let mut strays = ids(callers.iter().filter(|it| !scene.deletes(&it.id)));
    plan.request.provided_for.extend(strays.iter().map(place));
    let after = match options.objects {
        Objects::Delete => {
            plan.delete_objects(lookup).await;
            Vec::new()
        }
        Objects::Keep => plan.keep_objects(&scene, &*reader.inventory(None).await, install, &callers),
    };
    let is_manual = manual_removal(install, &plan.parts, options).is_some();
    // A person deletes them with the rest, so that the operator does not go on running without its webhooks.
    if is_manual || plan.steps.iter().any(|step| matches!(step, Step::DeleteCallers(_))) {
        strays.clear();
    }
    plan.steps.extend((!strays.is_empty()).then_some(Step::DeleteCallers(strays)));
    let is_installed = plan.parts.iter().any(|part| !is_manual || install.must_go(part))
        || !callers.is_empty()
        || !install.running(reader).await?.is_empty()
        || install.is_half_uninstalled(reader).await;
    if !is_installed {
        plan.request.objects.retain(|object| plan.parts.iter().all(|part| part.id != object.id));
    }
    plan.steps.extend(is_installed.then_some(Step::RunInstaller).into_iter().chain(after));
    if options.delete_crds {
        let crds = install::live(reader, install.crds.values().map(|crd| &crd.entry)).await?;
        plan.delete_crds(crds.into_iter().filter(|crd| !scene.deletes(&crd.id)), install, options.objects);
    }
    Ok(plan)
}

impl Plan {
    /// The installer would delete a part that has the operator's finalizer too late, so that goes with the objects.
    async fn delete_objects(&mut self, lookup: &Lookup<'_>) {
        let is_container =
            |id: &ObjectRef| id.resource().is(&CRDS) || id.resource().is(&NAMESPACES) || workload::is_long_running(id);
        let is_held = |part: &Object| self.held.iter().any(|(it, _)| it.id.uid() == part.id.uid());
        let (parts, mut seen) =
            (self.parts.iter().filter(|part| !is_container(&part.id) && is_held(part)), HashSet::new());
        let first = Request::of(self.instances.iter().chain(parts).filter(|it| seen.insert(it.id.uid())).cloned());
        let going: Vec<_> = Scene::read(lookup, &first).await.going().map(|(_, it)| it.id.clone()).collect();
        self.request.provided_for.extend(going.iter().map(place));
        if !going.is_empty() || self.held.iter().any(|(object, _)| object.id.is_terminating()) {
            let awaited = going.iter().map(|id| id.uid().to_owned()).collect();
            self.steps.push(Step::DeleteObjects { objects: ids(&first.objects), awaited });
        }
        self.request.objects.extend_from_slice(&first.objects);
        self.cleanup = Request { provided_for: going.iter().map(place).collect(), ..first };
    }

    /// Returns the steps that follow the installer. `scene` is what that deletes.
    fn keep_objects(
        &mut self,
        scene: &Scene,
        inventory: &Inventory,
        install: &Install,
        callers: &[Rc<Object>],
    ) -> Vec<Step> {
        let going = self.instances.iter().filter(|it| scene.deletes(&it.id));
        let (owned, doomed): (Vec<_>, Vec<_>) = going.partition(|it| scene.is_collected(&it.id));
        (self.doomed, self.request.detached) = (ids(doomed), ids(owned));

        let removals: Vec<_> = self.held.iter().map(|(object, name)| (object.id.clone(), name.clone())).collect();
        self.request.provided_for.extend(removals.iter().map(|(id, _)| id).chain(&self.doomed).map(place));
        let has_held_part = removals.iter().any(|(id, _)| scene.deletes(id) && !self.request.detached.contains(id));
        if install.installer.release().is_some() && (!self.doomed.is_empty() || has_held_part) {
            // Once the operator has stopped, its webhooks would refuse the remaining steps.
            self.request.provided_for.extend(self.parts.iter().chain(callers).map(|it| place(&it.id)));
            self.steps.extend((!callers.is_empty()).then(|| Step::DeleteCallers(ids(callers))));
            self.steps.push(Step::StopOperator(install.workloads.iter().map(install::Entry::id).collect()));
        }
        if !self.request.detached.is_empty() {
            let owners = scene.going().map(|(_, it)| it.id.clone()).filter(|id| !self.request.detached.contains(id));
            self.steps
                .insert(0, Step::KeepObjects { objects: self.request.detached.clone(), owners: owners.collect() });
        }
        self.steps.extend((!self.doomed.is_empty()).then(|| Step::KeepDependents(self.doomed.clone())));

        // Someone has deleted these already, so they go with the finalizer. What they own must not.
        let terminating: Vec<_> = self
            .held
            .iter()
            .map(|(it, _)| it)
            .filter(|it| it.id.is_terminating() && !scene.deletes(&it.id))
            .cloned()
            .collect();
        (self.request.orphaning, self.request.skips_cleanups) =
            ([self.doomed.clone(), ids(&terminating)].concat(), true);
        let owners = terminating.iter().filter(|it| !inventory.dependents_of(&it.id).is_empty());
        let keep = Some(ids(owners)).filter(|owners| !owners.is_empty()).map(Step::KeepDependents);
        self.request.objects.extend(terminating);
        keep.into_iter().chain((!removals.is_empty()).then_some(Step::RemoveFinalizers(removals))).collect()
    }

    fn delete_crds(&mut self, crds: impl Iterator<Item = Rc<Object>>, install: &Install, objects: Objects) {
        let stay =
            self.instances.iter().filter(|it| objects == Objects::Keep && !self.request.orphaning.contains(&it.id));
        let in_use: HashSet<_> = stay.map(|it| it.id.resource().to_string()).collect();
        // The CRDs can have a Helm release of their own.
        let is_another_releases =
            |crd: &Object| crd.metadata.release().is_some_and(|it| Some(it) != install.installer.release());
        let crds: Vec<_> = crds.filter(|crd| !in_use.contains(crd.id.name()) && !is_another_releases(crd)).collect();
        self.steps.extend((!crds.is_empty()).then(|| Step::DeleteCrds(ids(&crds))));
        self.request.objects.extend(crds);
    }
}

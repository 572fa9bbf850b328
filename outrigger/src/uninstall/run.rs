//! Carries the steps out. Each reads the cluster again until nothing is left for it to do.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
    time::{Duration, Instant},
};

use finalizer_guard::owner::State;
use outrigger_common::{
    Cause, Error, Fix, ObjectRef, Writer,
    kinds::{PODS, REPLICA_SETS, is_built_in},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    install::{self, Entry, Install, Installer},
    options::{Objects, Options},
    step::{self, Step},
};
use crate::{
    backup,
    deletion::removal,
    label::full_label,
    owner,
    reader::{Object, Reader, place},
    workload,
};

const PAUSE: Duration = Duration::from_millis(500);
const MOST_DELETES_OF_ONE_NAME: usize = 2;

pub enum Stop {
    /// With what is left, and the last error if there was one.
    TimedOut(Vec<ObjectRef>, Option<Error>),
    Failed(String),
    /// The user has to do this first.
    Manual(Fix),
}

pub struct Run<'a> {
    pub reader: &'a Reader,
    pub install: &'a Install,
    pub options: &'a Options,
    pub deadline: Instant,
}

/// What a step still waits for.
type Left = Result<Vec<Rc<Object>>, Error>;

impl Run<'_> {
    pub async fn step(&self, step: &Step) -> Result<(), Stop> {
        if Instant::now() >= self.deadline {
            return Err(Stop::TimedOut(Vec::new(), None));
        }
        match step {
            Step::DeleteObjects { objects, awaited } => self.delete_in_waves(objects, awaited).await,
            Step::DeleteCallers(objects) => self.delete(&objects.iter().map(Entry::from).collect::<Vec<_>>()).await,
            Step::StopOperator(_) => {
                self.delete(&self.install.workloads.iter().cloned().collect::<Vec<_>>()).await?;
                self.wait_for_pods().await
            }
            Step::KeepObjects { owners, .. } => {
                self.until_none(async |reader| self.orphan(self.install.instances(reader).await?, owners).await).await
            }
            Step::KeepDependents(owners) => {
                self.until_none(async |reader| self.orphan(self.everything(reader).await?, owners).await).await
            }
            Step::RunInstaller => self.run_installer().await,
            Step::RemoveFinalizers(_) => self.until_none(async |reader| self.remove_finalizers(reader).await).await,
            Step::DeleteCrds(crds) => self.until_none(async |reader| self.delete_empty(reader, crds).await).await,
        }
    }

    /// Saves what the installer, the operator and the garbage collector will delete. Pods can't be restored.
    pub async fn back_up(&self, objects: &[ObjectRef]) -> Result<(), Stop> {
        for object in objects.iter().filter(|it| ![PODS, REPLICA_SETS].iter().any(|kind| kind.is(it.resource()))) {
            self.until_none(async |reader| {
                for latest in install::live(reader, [&object.into()]).await? {
                    self.save(&latest.id).await?;
                }
                Ok(Vec::new())
            })
            .await?;
        }
        Ok(())
    }

    /// Waits until nothing of the install is terminating.
    pub async fn settle(&self) -> Result<(), Stop> {
        self.until_none(async |reader| self.install.terminating(reader).await).await
    }

    async fn until_none(&self, mut attempt: impl AsyncFnMut(&Reader) -> Left) -> Result<(), Stop> {
        let mut left = Vec::new();
        loop {
            let error = match attempt(&self.reader.again()).await {
                Ok(objects) if objects.is_empty() => return Ok(()),
                Ok(objects) => {
                    left = objects.iter().map(|object| object.id.clone()).collect();
                    None
                }
                Err(error) if error.is_terminal() => return Err(Stop::Failed(error.to_string())),
                Err(error) => Some(error),
            };
            if Instant::now() >= self.deadline {
                return Err(Stop::TimedOut(left, error));
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    async fn delete_in_waves(&self, objects: &[ObjectRef], awaited: &HashSet<String>) -> Result<(), Stop> {
        let is_instance = |id: &ObjectRef| self.install.crds.contains_key(&id.resource().to_string());
        let parts: Vec<_> = objects.iter().filter(|id| !is_instance(id)).map(Entry::from).collect();
        let shown: HashSet<_> = objects.iter().map(place).collect();
        let mut deleted = HashMap::<_, HashSet<String>>::new();
        self.until_none(async |reader| {
            let mut left = [self.install.instances(reader).await?, install::live(reader, &parts).await?].concat();
            // What keeps coming back is the operator's own, such as its settings. It is listed at the end.
            let times = |it: &Object| {
                deleted.get(&place(&it.id)).filter(|uids| !uids.contains(it.id.uid())).map_or(0, HashSet::len)
            };
            left.retain(|object| object.id.is_terminating() || times(object) < MOST_DELETES_OF_ONE_NAME);
            // A parent that is terminating may create its child again, so the second try waits for the rest.
            let has_originals = left.iter().any(|object| times(object) == 0);
            let uids: HashSet<_> = left.iter().map(|object| object.id.uid()).collect();
            let is_owned =
                |object: &Object| object.metadata.owner_references.iter().any(|owner| uids.contains(&*owner.uid));
            // Objects can own each other.
            let is_cycle = left.iter().all(|it| is_owned(it) && !it.id.is_terminating());
            let is_due = |it: &&Rc<Object>| {
                !it.id.is_terminating() && (is_cycle || !is_owned(it)) && (times(it) == 0 || !has_originals)
            };
            for object in left.iter().filter(is_due).collect::<Vec<_>>() {
                if !shown.contains(&place(&object.id)) && object.metadata.owner_references.is_empty() {
                    let why = format!("{} was created after the preview", full_label(&object.id));
                    return Err(Error::new(Cause::Refused, why));
                }
                if Instant::now() < self.deadline {
                    self.delete_one(&object.id).await?;
                    deleted.entry(place(&object.id)).or_default().insert(object.id.uid().to_owned());
                }
            }
            let held = self.install.held(reader).await?.into_iter().map(|(object, _)| object);
            left.extend(
                held.filter(|it| !is_instance(&it.id) && (it.id.is_terminating() || awaited.contains(it.id.uid()))),
            );
            Ok(left)
        })
        .await
    }

    async fn delete(&self, entries: &[Entry]) -> Result<(), Stop> {
        self.until_none(async |reader| self.delete_each(install::live(reader, entries).await?).await).await
    }

    async fn delete_each(&self, mut objects: Vec<Rc<Object>>) -> Left {
        objects.retain(|object| !object.id.is_terminating());
        for object in &objects {
            self.delete_one(&object.id).await?;
        }
        Ok(objects)
    }

    async fn run_installer(&self) -> Result<(), Stop> {
        let Self { install, options, .. } = self;
        let failed = |error: &dyn ToString| Stop::Failed(error.to_string());
        let reader = self.reader.again();
        let mut left = install::live(&reader, &install.parts).await.map_err(|error| failed(&error))?;
        left.retain(|part| !part.id.is_terminating());
        let is_interrupted = install.is_half_uninstalled(&reader).await;
        let is_recorded = match install.installer.release().zip(options.helm.as_ref()) {
            Some((release, helm)) => {
                helm.manifest(&release).map_err(|error| failed(&error))?.is_some().then_some((release, helm))
            }
            None => None,
        };
        if let Some((release, helm)) = is_recorded.filter(|_| is_interrupted || !left.is_empty()) {
            let time = self.deadline.saturating_duration_since(Instant::now());
            helm.uninstall(&release, options.objects == Objects::Delete, time).map_err(Stop::Failed)?;
        } else if install.installer == Installer::Olm {
            for part in &install.parts {
                self.delete(std::slice::from_ref(part)).await?;
            }
        } else if is_interrupted || left.iter().any(|part| install.must_go(part)) {
            let mut callers = install.live_callers(&reader).await.map_err(|error| failed(&error))?;
            callers.retain(|caller| left.iter().all(|part| part.id.uid() != caller.id.uid()));
            step::manual_removal(install, &[left, callers].concat(), options)
                .map_or(Ok(()), |fix| Err(Stop::Manual(fix)))?;
        }
        self.wait_for_pods().await
    }

    /// An operator that registers its own webhooks may do so until it stops.
    async fn wait_for_pods(&self) -> Result<(), Stop> {
        self.until_none(async |reader| self.install.running(reader).await).await?;
        self.until_none(async |reader| self.delete_each(self.install.live_callers(reader).await?).await).await
    }

    /// The operator's own resources are listed at their storage version, because its conversion webhook may have stopped.
    async fn everything(&self, reader: &Reader) -> Left {
        let inventory = reader.inventory(None).await;
        let failed = inventory
            .failed
            .iter()
            .filter(|(resource, _)| is_built_in(&resource.group))
            .map(|(_, error)| error.to_string());
        if let Some(gap) = inventory.gaps.iter().cloned().chain(failed).next() {
            return Err(Error::new(Cause::Unavailable, gap));
        }
        let others =
            inventory.objects.iter().filter(|it| !self.install.crds.contains_key(&it.id.resource().to_string()));
        Ok(others.cloned().chain(self.install.instances(reader).await?).collect())
    }

    /// Removes each reference to `owners` from `objects`.
    async fn orphan(&self, mut objects: Vec<Rc<Object>>, owners: &[ObjectRef]) -> Left {
        #[derive(Deserialize)]
        struct Whole {
            metadata: References,
        }

        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct References {
            owner_references: Vec<Value>,
        }

        let uids: HashSet<_> = owners.iter().map(ObjectRef::uid).collect();
        let is_owner =
            |reference: &Value| reference.get("uid").and_then(Value::as_str).is_some_and(|uid| uids.contains(uid));
        objects.retain(|object| object.metadata.owner_references.iter().any(|owner| uids.contains(&*owner.uid)));
        for dependent in &objects {
            let patched = async {
                let writer = self.save(&dependent.id).await?;
                let before = writer.fetch::<Whole>(&dependent.id).await?.metadata.owner_references;
                let after: Vec<_> = before.iter().filter(|reference| !is_owner(reference)).collect();
                let views =
                    [json!({"metadata": {"ownerReferences": before}}), json!({"metadata": {"ownerReferences": after}})];
                writer.patch(&dependent.id, &views[0], &views[1]).await.map(drop)
            };
            unless_raced(patched.await, "cannot keep", &dependent.id)?;
        }
        Ok(objects)
    }

    async fn remove_finalizers(&self, reader: &Reader) -> Left {
        let mut left = Vec::new();
        for (object, name) in self.install.held(reader).await? {
            let owner = owner::find(reader, &object, &name).await;
            owner.failure.map_or(Ok(()), Err)?;
            let controller = owner.workloads.first().filter(|_| matches!(owner.state, State::Running | State::Down));
            // Another install has taken it over, and it is listed at the end.
            if controller.is_some_and(workload::is_long_running) {
                continue;
            }
            // A ReplicaSet or a pod of the operator may be on its way out.
            if controller.is_none() && Instant::now() < self.deadline {
                let removed = async { removal::remove(&self.save(&object.id).await?, &object, &name).await };
                unless_raced(removed.await, "cannot remove a finalizer from", &object.id)?;
            }
            left.push(object);
        }
        Ok(left)
    }

    async fn delete_empty(&self, reader: &Reader, planned: &[ObjectRef]) -> Left {
        let mut left = Vec::new();
        for crd in planned.iter().filter_map(|crd| self.install.crds.get(crd.name())) {
            let Some(object) = install::live(reader, [&crd.entry]).await?.pop() else { continue };
            let instances = crd.instances.list(reader).await?;
            if instances.is_empty() && !object.id.is_terminating() {
                self.delete_one(&object.id).await?;
            }
            left.extend(instances.iter().all(|it| it.id.is_terminating()).then_some(object));
        }
        Ok(left)
    }

    async fn delete_one(&self, object: &ObjectRef) -> Result<(), Error> {
        unless_raced(async { self.save(object).await?.delete(object).await }.await, "cannot delete", object)
    }

    /// Returns a writer, so that nothing is written without a backup.
    async fn save(&self, object: &ObjectRef) -> Result<Writer, Error> {
        let writer = Writer::standalone(self.reader.origin.connection.clone(), false);
        backup::save(&writer, &self.options.backup_dir, object).await.map(|_| writer)
    }
}

/// After a lost race, the next round reads the object again.
fn unless_raced(written: Result<(), Error>, failure: &str, object: &ObjectRef) -> Result<(), Error> {
    written.or_else(|error| match error.cause {
        Cause::Conflict | Cause::NotFound => Ok(()),
        _ => Err(error.context(format!("{failure} {}", full_label(object)))),
    })
}

//! Finds an install's CRDs and finalizers, and the other installs that use them.
//!
//! The objects of these CRDs may be deleted, so a CRD counts only on evidence that this operator is its controller.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    rc::Rc,
};

use finalizer_guard::owner::{Owner, Owners, Question, State, Traces};
use outrigger_common::{
    Name, ObjectRef, Resource,
    kinds::{CRDS, is_built_in},
};

use super::{
    install::{Crd, Entry, Finalizer, Install, Installer, Pods, Type},
    remains::{is_named_after, is_within},
};
use crate::{
    callers::{self, Caller},
    lookup::Lookup,
    olm, owner,
    preview::{self, Request, Scene},
    reader::{Object, Place, place},
    workload::{self, Workload},
};

/// Kubernetes shortens a longer name to make that of a pod.
const LONGEST_PREFIX: usize = 40;

/// Another install, and a CRD that it uses.
pub type Sharing = (ObjectRef, String);

struct Survey<'a> {
    lookup: &'a Lookup<'a>,
    /// What goes with the installer's parts.
    own: HashSet<Place>,
    workloads: Vec<Rc<Object<Workload>>>,
    /// Answers as if the install had gone.
    successors: Owners,
}

pub async fn of(
    lookup: &Lookup<'_>,
    target: &ObjectRef,
    installer: Installer,
    parts: Vec<Rc<Object>>,
) -> (Install, Vec<Sharing>) {
    let entries = parts.iter().map(|part| Entry::from(&part.id)).collect();
    // What is in a namespace or of a CRD is not thereby a part of the operator.
    let is_container = |it: &Rc<Object>| it.id.resource().is(&CRDS) || it.id.resource().kind == "Namespace";
    let (containers, others): (Vec<_>, Vec<_>) = parts.into_iter().partition(is_container);
    let inventory = lookup.reader.inventory(None).await;
    // What a custom resource owns is the operator's work, and no part of it.
    let is_custom =
        |id: &ObjectRef| !is_built_in(&id.resource().group) && id.resource().group != olm_csv_ctl::CSVS.group;
    let custom = inventory.objects.iter().map(|object| object.id.clone()).filter(is_custom);
    let request = Request { orphaning: custom.collect(), ..Request::of(others) };
    let scene = Scene::read(lookup, &request).await;
    let survey = Survey::new(lookup, &scene).await;
    let mut install = Install {
        target: target.into(),
        installer,
        parts: entries,
        workloads: survey.workloads.iter().map(|it| Entry::from(&it.id)).collect(),
        callers: callers_of(&scene).await,
        pods: survey.workloads.iter().map(|workload| pods_of(workload)).collect(),
        crds: BTreeMap::new(),
        finalizers: BTreeSet::new(),
        deleted: Vec::new(),
    };
    let sharing = survey.add_crds(&mut install, &containers).await;
    survey.add_finalizers(&mut install).await;
    (install, sharing)
}

fn pods_of(workload: &Object<Workload>) -> Pods {
    Pods {
        namespace: workload.id.namespace().unwrap_or_default().to_owned(),
        prefix: workload.id.name().chars().take(LONGEST_PREFIX).collect(),
        labels: workload.pod_labels().clone(),
    }
}

async fn callers_of(scene: &Scene<'_>) -> BTreeSet<Entry> {
    let mut own = BTreeSet::new();
    for caller in callers::all(scene.lookup, false).await {
        let mut calls_only_ours = caller.fields.webhooks.iter().all(|it| it.client_config.service.is_some());
        for (service, _) in caller.fields.services() {
            calls_only_ours = calls_only_ours && preview::stops_server(scene, service).await;
        }
        own.extend(calls_only_ours.then(|| Entry::from(&caller.id)));
    }
    own
}

impl<'a> Survey<'a> {
    async fn new(lookup: &'a Lookup<'a>, scene: &Scene<'_>) -> Self {
        let own: HashSet<_> = scene.going().map(|(_, object)| place(&object.id)).collect();
        let mut workloads = Vec::new();
        for (_, object) in scene.going().filter(|(_, it)| workload::is_long_running(&it.id)) {
            workloads.extend(lookup.whole(&object.id).await);
        }
        let hidden = own.clone();
        let reads = lookup.reader.reads.without(move |id| hidden.contains(&place(id)));
        Self { lookup, own, workloads, successors: Owners::new(Rc::new(reads), lookup.reader.now) }
    }

    fn is_own(&self, object: &ObjectRef) -> bool {
        self.own.contains(&place(object))
    }

    fn is_controller(&self, owner: &Owner) -> bool {
        matches!(owner.state, State::Running | State::Down) && owner.workloads.iter().any(|it| self.is_own(it))
    }

    async fn add_crds(&self, install: &mut Install, containers: &[Rc<Object>]) -> Vec<Sharing> {
        let (reader, csvs) = (self.lookup.reader, olm::csvs(self.lookup).await);
        let (own_csvs, other_csvs): (Vec<_>, Vec<_>) = csvs.iter().partition(|csv| self.is_own(&csv.id));
        let (inventory, home) = (reader.inventory(None).await, install.target.id().key().namespace.clone());
        let (mut sharing, mut ties, mut candidates) = (Vec::new(), Vec::new(), Vec::new());
        let finalized = self.finalized_resources().await;
        for served in reader.discovery.resources.iter().filter(|served| !is_built_in(&served.resource.group)) {
            let (resource, name) = (&served.resource, served.resource.to_string());
            let Some(crd) = inventory.find(&ObjectRef::named(CRDS, Name::cluster(&*name))) else { continue };
            let is_declared =
                own_csvs.iter().any(|csv| csv.fields.owns(&name)) || containers.iter().any(|it| it.id == crd.id);
            // A finalizer that is named after the API group is that of the resource's own controller.
            let question = Question {
                resource: resource.clone(),
                object: Name { namespace: home.clone().filter(|_| served.namespaced), name: "".into() },
                finalizer: resource.group.to_string(),
                traces: Traces::default(),
                hints: Rc::default(),
            };
            let owner = reader.owners.find(question.clone()).await;
            owner.failure.iter().for_each(|error| self.lookup.note_failure(error));
            let other = owner.workloads.iter().find(|it| !self.is_own(it) && it.is_stored());
            let is_proven = other.is_none() && finalized.contains(&name);
            if !is_declared && !is_proven && !owner.workloads.iter().any(|it| self.is_own(it)) {
                continue;
            }
            let other_csv = other_csvs.iter().find(|csv| csv.fields.owns(&name) || csv.fields.requires(&name));
            let successor = self.successors.find(question).await;
            let twin = self.twin(&successor).await;
            let is_controller = (is_proven || self.is_controller(&owner)) && !is_shared_api(&resource.group);
            if is_declared || (is_controller && (other.is_none() || twin.is_some())) {
                let successor =
                    successor.workloads.first().filter(|it| successor.state != State::Unknown && it.is_stored());
                let others = other_csv.map(|csv| csv.id.clone()).or(twin).or(successor.cloned());
                sharing.extend(others.map(|other| (other, name.clone())));
                install.crds.insert(name, self.crd(crd, resource).await);
            } else if let Some(other) = other {
                ties.extend(is_controller.then(|| (other.clone(), name)));
            } else if other_csv.is_none() && !is_shared_api(&resource.group) {
                candidates.push((crd, resource));
            }
        }
        // It is the only workload that may update these, and they are in one of its API groups.
        let groups: HashSet<_> = install.crds.values().map(|crd| crd.instances.resource().group).collect();
        for (crd, resource) in candidates.into_iter().filter(|(_, resource)| groups.contains(&resource.group)) {
            install.crds.insert(resource.to_string(), self.crd(crd, resource).await);
        }
        // A client can have a controller's permissions on one CRD. Another install has them on all.
        if install.crds.is_empty() { ties } else { sharing }
    }

    /// The resources on which the operator is the controller of a finalizer that is named after their API group.
    async fn finalized_resources(&self) -> HashSet<String> {
        let (reader, mut resources) = (self.lookup.reader, HashSet::new());
        for object in reader.inventory(None).await.objects.iter().filter(|it| !is_built_in(&it.id.resource().group)) {
            let resource = object.id.resource();
            for name in owner::finalizers(object).filter(|name| is_named_after(name, &resource.group)) {
                if self.is_controller(&owner::find(reader, object, name).await) {
                    resources.insert(resource.to_string());
                }
            }
        }
        resources
    }

    /// Another install of the same program.
    async fn twin(&self, successors: &Owner) -> Option<ObjectRef> {
        for other in successors.workloads.iter().filter(|it| workload::is_long_running(it)) {
            let Some(whole) = self.lookup.whole::<Workload>(other).await else { continue };
            if whole.images().any(|image| self.workloads.iter().any(|own| own.images().next() == Some(image))) {
                return Some(other.clone());
            }
        }
        None
    }

    async fn crd(&self, crd: &Object, resource: &Resource) -> Crd {
        let whole = self.lookup.whole::<Caller>(&crd.id).await;
        let served = self.lookup.reader.discovery.find(&resource.group, &resource.plural);
        let stored = whole.as_ref().and_then(|it| it.fields.storage_version());
        let stored =
            stored.filter(|version| served.is_some_and(|it| it.versions.iter().any(|served| served == version)));
        Crd {
            entry: (&crd.id).into(),
            instances: Type::from(&resource.clone().at_version(stored.unwrap_or(&resource.version))),
        }
    }

    async fn add_finalizers(&self, install: &mut Install) {
        let reader = self.lookup.reader;
        let inventory = reader.inventory(None).await;
        let is_instance = |object: &Object| install.crds.contains_key(&object.id.resource().to_string());
        let others = inventory.objects.iter().filter(|object| !is_instance(object)).cloned();
        let instances = self.lookup.noted(install.instances(reader).await).unwrap_or_default();
        let groups: Vec<_> = install.crds.values().map(|crd| crd.instances.resource().group).collect();
        let mut found = Vec::new();
        for object in others.chain(instances) {
            for name in owner::finalizers(&object) {
                let (owner, resource) = (owner::find(reader, &object, name).await, object.id.resource());
                let domain = name.split('/').next().unwrap_or_default();
                let is_in_a_group = groups.iter().any(|group| is_within(domain, group));
                let is_above_a_group = groups.iter().any(|group| is_within(group, domain));
                let has_no_other = owner.failure.is_none() && owner.workloads.iter().all(|it| self.is_own(it));
                let is_named_after_it = if is_instance(&object) {
                    groups.iter().any(|group| is_named_after(name, group))
                } else {
                    is_in_a_group || (is_above_a_group && !owner.workloads.is_empty())
                };
                if self.is_controller(&owner) || (has_no_other && is_named_after_it) {
                    let uids = BTreeSet::from([object.id.uid().to_owned()]);
                    found.push(Finalizer { resource: resource.into(), name: name.to_owned(), uids });
                }
            }
        }
        install.add_finalizers(found);
    }
}

/// Many programs implement an API such as Gateway API, and its objects belong to none of them.
fn is_shared_api(group: &str) -> bool {
    ["networking.k8s.io", "networking.x-k8s.io", "storage.k8s.io"].iter().any(|domain| is_within(group, domain))
}

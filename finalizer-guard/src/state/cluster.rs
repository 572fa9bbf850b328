//! What we have seen of the cluster.

use std::{collections::BTreeMap, sync::Arc};

use outrigger_common::{Context, Name, ObjectRef, Source, Store, Stored, WatchStatus};

use super::{
    guard::Guard,
    key::{Key, ObjectKey},
};
use crate::{
    api::{GUARDS, GroupResource, UnreadableGuard, Workload},
    objects::{Crd, Discovery, Finalizers, PodOwner, Served},
};

/// Whose guards count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GuardsFrom {
    #[default]
    Cluster,
    Files,
    /// Nobody's, so every hold is stale.
    Nowhere,
}

#[derive(Default)]
pub struct State {
    pub guards_from: GuardsFrom,
    pub guards: BTreeMap<Arc<str>, Guard>,
    pub unreadable_guards: BTreeMap<Arc<str>, (ObjectRef, UnreadableGuard)>,
    /// For `unhold`, the installed guards that have `hold: true`.
    pub holders: BTreeMap<Arc<str>, ObjectRef>,
    pub workloads: BTreeMap<Workload, Stored<Finalizers>>,
    /// The pods of Deployments and StatefulSets, in the operators' namespaces.
    pub pods: Store<PodOwner>,
    pub crds: Store<Crd>,
    pub discovery: Store<Discovery>,
    /// Also those without finalizers: an edit of a guard may list others, and causes no new list.
    pub objects: BTreeMap<Arc<GroupResource>, Store<Finalizers>>,
}

impl State {
    pub fn object(&self, key: &ObjectKey) -> Option<&Stored<Finalizers>> {
        self.objects.get(&key.resource)?.get(&key.name)
    }

    pub fn object_keys(&self) -> impl Iterator<Item = ObjectKey> {
        self.objects.iter().flat_map(|(resource, objects)| {
            objects.names().map(|name| ObjectKey { resource: resource.clone(), name: name.clone() })
        })
    }

    /// A guard that does not parse and may list `resource`. None of its objects is stripped while there is one.
    pub fn unreadable_guard(&self, resource: &GroupResource) -> Option<&Arc<str>> {
        self.unreadable_guards.iter().find_map(|(name, (_, unreadable))| unreadable.may_list(resource).then_some(name))
    }

    /// A pod that does not parse may be anybody's.
    pub fn has_pods(&self, workload: &Workload) -> bool {
        let is_its = |owner: &PodOwner| owner.kind == workload.kind && *owner.name == *workload.name;
        self.pods.in_namespace(&workload.namespace).any(|pod| pod.value.as_ref().map_or(true, is_its))
    }

    pub fn crd(&self, resource: &GroupResource) -> Option<&Crd> {
        self.crds.get(&resource.crd_name())?.value.as_ref().ok()
    }

    pub fn served(&self, resource: &GroupResource) -> Option<&Served> {
        match self.crds.get(&resource.crd_name()) {
            Some(crd) => crd.value.as_ref().ok()?.served.as_ref(),
            None => self
                .discovery
                .get(&Name::cluster(resource.group.clone()))?
                .value
                .as_ref()
                .ok()?
                .served(&resource.resource),
        }
    }

    /// The watch of a guarded resource, if it is served.
    pub fn source(&self, resource: &GroupResource) -> Option<Source> {
        Some(self.served(resource)?.source(resource))
    }

    /// How far our list of a resource's objects can be trusted.
    pub fn list_status<'a>(&self, resource: &GroupResource, context: &Context<'a>) -> &'a WatchStatus {
        let has_crd = self.crds.get(&resource.crd_name()).is_some();
        let crd = context.status(&resource.crd());
        let catalogue = if has_crd || !crd.is_current() { crd } else { context.status(&resource.discovery()) };
        match self.source(resource) {
            Some(source) => context.status(&source),
            None if catalogue.is_current() => &WatchStatus::Absent,
            None => catalogue,
        }
    }

    /// Whether the guard's counts are complete.
    pub fn sees_all(&self, guard: &Guard, context: &Context) -> bool {
        guard.resources().iter().all(|resource| self.list_status(resource, context).is_current())
    }

    /// The installed guards, unless there can be none to read.
    pub fn guard_source(&self, context: &Context) -> Option<Source> {
        Some(Source::all(GUARDS))
            .filter(|all| self.guards_from != GuardsFrom::Nowhere && *context.status(all) != WatchStatus::Absent)
    }

    pub fn keys(&self) -> Vec<Key> {
        let guards = self.guards.keys().chain(self.unreadable_guards.keys()).chain(self.holders.keys());
        let mut keys: Vec<_> =
            guards.flat_map(|name| [Key::Operator(name.clone()), Key::Report(name.clone())]).collect();
        keys.extend(self.object_keys().map(Key::Object));
        keys.extend(self.workloads.keys().cloned().map(Arc::new).map(Key::Workload));
        keys
    }
}

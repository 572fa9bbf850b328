//! What we have seen of the cluster.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use outrigger_common::{
    Context, Name, Namespaces, ObjectRef, Source, Store, Stored, WatchStatus,
    kinds::webhook::{CONFIGURATIONS, Operation, Required},
};

use super::{
    guard::Guard,
    key::{Key, ObjectKey},
    related::{RelatedObjects, service_source},
};
use crate::{
    api::{GUARDS, GroupResource, UnreadableGuard, Workload},
    objects::{Crd, Discovery, Finalizers, NAMESPACES, PodOwner, Served},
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
    /// From `--namespace`.
    pub scope: Namespaces,
    /// From `--ignore-workload`.
    pub ignored_workloads: Vec<Name>,
    /// From `--ignore-user`.
    pub ignored_users: Vec<String>,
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
    pub related: RelatedObjects,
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
        Some(Source::all(self.served(resource)?.resource(resource)))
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

    /// Whether no object that the guard lists is terminating, in any namespace.
    pub fn has_no_terminating_objects(&self, guard: &Guard, context: &Context) -> bool {
        guard.counts.terminating() == 0 && self.scope.is_all() && self.sees_all(guard, context)
    }

    /// Whether `--namespace` lets us change the object.
    pub fn is_in_scope(&self, name: &Name) -> bool {
        name.namespace.as_ref().map_or(self.scope.is_all(), |namespace| self.scope.includes(namespace))
    }

    /// The Services of the webhooks that a strip or a delete of the guard's objects has to pass.
    pub fn webhook_services(&self, guard: &Guard) -> BTreeSet<Source> {
        let mut addresses = Vec::new();
        for resource in guard.resources() {
            let Some(served) = self.served(&resource) else { continue };
            let kind = served.resource(&resource);
            let requests = [Operation::Update, Operation::Delete].map(|operation| served.request(operation, &kind));
            let webhooks = self.related.webhooks().map(|(_, webhook)| webhook);
            let required =
                webhooks.filter(|webhook| requests.iter().any(|it| webhook.is_required_for(*it) != Required::No));
            addresses.extend(required.map(|webhook| &webhook.client_config));
            addresses.extend(self.crd(&resource).and_then(|crd| crd.converter.as_ref()));
        }
        addresses.into_iter().filter_map(|it| it.service.as_ref()).map(service_source).collect()
    }

    /// The watches of the related objects that the guard's report rests on.
    pub fn related_sources(&self, guard: &Guard) -> Vec<Source> {
        if !guard.needs_related() {
            return Vec::new();
        }
        let lists = [NAMESPACES].into_iter().chain(CONFIGURATIONS).map(Source::all);
        lists.chain(self.webhook_services(guard)).collect()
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

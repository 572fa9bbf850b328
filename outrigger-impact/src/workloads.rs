//! Groups pods by the workload that they belong to.
//!
//! A workload is described by its running pods or, while it has none, by its template.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    net::IpAddr,
    sync::Arc,
};

use outrigger_common::ObjectRef;
use serde::Serialize;

use super::{
    added_labels,
    objects::{Controller, Owner, Pod, Shape, Template},
    roles,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct WorkloadName {
    pub namespace: Arc<str>,
    pub name: String,
    pub kind: String,
}

#[derive(Default)]
pub struct Workload {
    /// The pods of each shape. A template's shape has none, unless its pods are numbered.
    pub shapes: BTreeMap<Shape, Vec<Replica>>,
    /// What each shape becomes, if the files change it.
    pub updates: BTreeMap<Shape, Shape>,
    template: Option<Shape>,
    /// Whether the shapes come from a template, because no pod has been seen.
    is_template: bool,
    /// Whether it is only in the files.
    pub is_new: bool,
    /// Whether it has, or is meant to have, several pods at one time.
    pub has_replicas: bool,
    pub service_account: String,
    /// The addresses of its `hostNetwork` pods, which are those of their nodes.
    pub node_addresses: BTreeSet<IpAddr>,
}

pub struct Replica {
    pub name: String,
    pub addresses: Vec<IpAddr>,
}

impl Workload {
    fn of(name: &WorkloadName, template: Template) -> Self {
        let unscheduled =
            |names: Vec<_>| names.into_iter().map(|name| Replica { name, addresses: Vec::new() }).collect();
        let shapes = added_labels::shapes(&name.kind, &name.name, &template);
        Self {
            shapes: shapes.into_iter().map(|(shape, pods)| (shape, unscheduled(pods))).collect(),
            is_template: true,
            has_replicas: template.replicas > 1 || name.kind == "DaemonSet",
            service_account: template.service_account,
            template: Some(template.shape),
            ..Self::default()
        }
    }

    /// A pod keeps what it does not have from the old template, such as an operator's label or an injected sidecar. If
    /// that template is unknown, it keeps the labels that Kubernetes adds.
    fn update(&mut self, new: Self) {
        let Some((template, generated)) = new.template.as_ref().zip(new.shapes.keys().next()) else { return };
        for shape in self.shapes.keys() {
            let (mut updated, old) = (shape.clone(), self.template.as_ref());
            updated
                .labels
                .retain(|key, _| old.map_or(generated.labels.contains_key(key), |it| !it.labels.contains_key(key)));
            updated.named_ports.retain(|name, _| old.is_some_and(|it| !it.named_ports.contains_key(name)));
            updated.labels.extend(template.labels.clone());
            updated.named_ports.extend(template.named_ports.clone());
            updated.host_network = template.host_network;
            self.updates.extend((updated != *shape).then(|| (shape.clone(), updated)));
        }
        self.has_replicas |= new.has_replicas;
        self.service_account = new.service_account;
    }
}

#[derive(Default)]
pub struct Workloads {
    pub by_name: BTreeMap<WorkloadName, Workload>,
    /// The addresses of the pods that are on the pod network.
    pub pod_addresses: BTreeSet<IpAddr>,
    /// The workload that each controller belongs to, which may be itself.
    roots: BTreeMap<WorkloadName, WorkloadName>,
}

impl Workloads {
    /// Add a controller before those that it owns, and all of them before the pods.
    pub fn add_controller(&mut self, object: &ObjectRef, controller: Controller) {
        let own = WorkloadName::of(object);
        // An operator's StatefulSet counts as a workload, but a Deployment's ReplicaSet does not.
        let owner = controller.metadata.controller().filter(|owner| {
            matches!(own.kind.as_str(), "ReplicaSet" | "ReplicationController") || owner.kind == "CronJob"
        });
        let root = owner.map_or_else(|| own.clone(), |owner| own.sibling(owner));
        let is_owned = root != own;
        self.roots.insert(own.clone(), root.clone());
        // A ReplicaSet with no replicas is an earlier revision.
        let template = controller.into_template().filter(|template| !is_owned || template.replicas > 0);
        if let Some(template) = template {
            self.by_name.entry(root).or_insert_with(|| Workload::of(&own, template));
        }
    }

    /// Adds or updates a workload from the files, once the cluster's have been added.
    pub fn apply(&mut self, object: &ObjectRef, template: Template) {
        let name = WorkloadName::of(object);
        let new = Workload::of(&name, template);
        match self.by_name.entry(name) {
            Entry::Occupied(old) => old.into_mut().update(new),
            Entry::Vacant(place) => _ = place.insert(Workload { is_new: true, ..new }),
        }
    }

    pub fn add_pod(&mut self, object: &ObjectRef, pod: Pod) {
        if pod.has_ended() {
            return;
        }
        let (root, addresses) = (self.root_of(WorkloadName::of(object), &pod), pod.addresses());
        let workload = self.by_name.entry(root).or_default();
        workload.service_account = pod.service_account();
        let shape = pod.into_shape();
        if shape.host_network { &mut workload.node_addresses } else { &mut self.pod_addresses }.extend(&addresses);
        if std::mem::take(&mut workload.is_template) {
            workload.shapes.clear();
        }
        workload.has_replicas |= !workload.shapes.is_empty();
        workload.shapes.entry(shape).or_default().push(Replica { name: object.name().to_owned(), addresses });
    }

    fn root_of(&self, own: WorkloadName, pod: &Pod) -> WorkloadName {
        let Some(owner) = pod.metadata.controller().map(|owner| own.sibling(owner)) else { return own };
        // A snapshot may have the pods alone. A Deployment names its ReplicaSet after itself and this label.
        let deployment = || {
            let hash = pod.metadata.labels.get("pod-template-hash").filter(|_| owner.kind == "ReplicaSet")?;
            let name = owner.name.strip_suffix(hash.as_str())?.strip_suffix('-')?.to_owned();
            Some(WorkloadName { name, kind: "Deployment".to_owned(), ..own })
        };
        self.roots.get(&owner).cloned().or_else(deployment).unwrap_or(owner)
    }

    /// Cilium never matches a pod by its address.
    pub fn has_cilium(&self) -> bool {
        self.by_name.iter().any(|(name, it)| it.shapes.keys().any(|shape| roles::is_cilium(&name.name, &shape.labels)))
    }

    pub fn in_namespace<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = (&'a WorkloadName, &'a Workload)> {
        let first = WorkloadName { namespace: namespace.into(), name: String::new(), kind: String::new() };
        self.by_name.range(first..).take_while(move |(name, _)| *name.namespace == *namespace)
    }
}

impl WorkloadName {
    fn of(object: &ObjectRef) -> Self {
        let namespace = object.key().namespace.clone().unwrap_or_else(|| "default".into());
        Self { namespace, name: object.name().to_owned(), kind: object.resource().kind.to_string() }
    }

    fn sibling(&self, owner: Owner) -> Self {
        Self { namespace: self.namespace.clone(), name: owner.name, kind: owner.kind }
    }

    pub fn pod(&self, name: &str) -> Self {
        Self { namespace: self.namespace.clone(), name: name.to_owned(), kind: "Pod".to_owned() }
    }
}

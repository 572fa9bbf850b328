//! Groups pods by the workload that they belong to.
//!
//! A workload is described by its running pods or, while it has none, by its template.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
    sync::Arc,
};

use outrigger_common::ObjectRef;
use serde::Serialize;

use super::{
    added_labels,
    objects::{Controller, Owner, Pod, Shape},
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct WorkloadName {
    pub namespace: Arc<str>,
    pub name: String,
    pub kind: String,
}

#[derive(Default)]
pub struct Workload {
    /// The names of the pods of each shape. A template's shape has none, unless its pods are numbered.
    pub shapes: BTreeMap<Shape, Vec<String>>,
    /// Whether the shapes come from a template, because no pod has been seen.
    is_template: bool,
    /// Whether it has, or is meant to have, several pods at one time.
    pub has_replicas: bool,
    /// The addresses of its `hostNetwork` pods, which are those of their nodes.
    pub node_addresses: BTreeSet<IpAddr>,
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
            let has_replicas = template.replicas > 1 || root.kind == "DaemonSet";
            self.by_name.entry(root).or_insert_with(|| Workload {
                shapes: added_labels::shapes(&own.kind, &own.name, &template),
                is_template: true,
                has_replicas,
                node_addresses: BTreeSet::new(),
            });
        }
    }

    pub fn add_pod(&mut self, object: &ObjectRef, pod: Pod) {
        if pod.has_ended() {
            return;
        }
        let (root, addresses) = (self.root_of(WorkloadName::of(object), &pod), pod.addresses());
        let (workload, shape) = (self.by_name.entry(root).or_default(), pod.into_shape());
        if shape.host_network { &mut workload.node_addresses } else { &mut self.pod_addresses }.extend(addresses);
        if std::mem::take(&mut workload.is_template) {
            workload.shapes.clear();
        }
        workload.has_replicas |= !workload.shapes.is_empty();
        workload.shapes.entry(shape).or_default().push(object.name().to_owned());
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

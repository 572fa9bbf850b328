//! A deletion as it would go if nothing hung. The rules ask it what goes, and what stays.

use std::{
    collections::{BTreeSet, HashSet},
    rc::Rc,
};

use olm_csv_ctl::CSVS;
use outrigger_common::{
    Name, ObjectRef, Resource, Source,
    kinds::{CLAIMS, CRDS, NAMESPACES, PODS, REPLICA_SETS, VOLUMES},
};

use super::graph::{Cascade, Deleted, Graph, Id, Obstacles, Via};
use crate::{
    deletion::storage::Volume,
    lookup::Lookup,
    reader::{Object, Place, place},
};

#[derive(Default)]
pub struct Request {
    pub objects: Vec<Rc<Object>>,
    pub cascade: Cascade,
    /// The objects that will not need their controller or their webhook once those have gone.
    pub provided_for: HashSet<Place>,
    /// The objects whose dependents will have lost their references to them.
    pub orphaning: Vec<ObjectRef>,
    /// The objects that will have lost their owner references.
    pub detached: Vec<ObjectRef>,
    /// Whether the operators' finalizers will be removed without them.
    pub skips_cleanups: bool,
}

pub struct Scene<'a> {
    pub lookup: &'a Lookup<'a>,
    pub request: &'a Request,
    pub graph: Graph,
    pub named: Vec<Id>,
    pub deleted: Deleted,
    /// The volume of each claim that has one.
    pub volumes: Vec<(Id, Rc<Object<Volume>>)>,
}

impl Request {
    pub fn of(objects: impl IntoIterator<Item = Rc<Object>>) -> Self {
        Self { objects: objects.into_iter().collect(), ..Self::default() }
    }
}

impl<'a> Scene<'a> {
    pub async fn read(lookup: &'a Lookup<'a>, request: &'a Request) -> Self {
        let inventory = lookup.everything(None).await;
        let mut objects = inventory.objects.clone();
        // A user who may not list the cluster may still list the namespace.
        let homes = request
            .objects
            .iter()
            .filter(|_| !inventory.is_complete())
            .filter_map(|it| it.id.namespace().or(it.id.resource().is(&NAMESPACES).then(|| it.id.name())));
        for home in homes.collect::<BTreeSet<_>>() {
            objects.extend_from_slice(&lookup.reader.inventory(Some(home)).await.objects);
        }
        let mut graph = Graph::new(objects.into_iter().chain(request.objects.iter().cloned()));
        let named: Vec<_> = request.objects.iter().filter_map(|it| Some(graph.find(&it.id)?.0)).collect();
        add_parts_of_csvs(&mut graph);
        request.orphaning.iter().for_each(|owner| graph.orphan_dependents(owner));
        request.detached.iter().for_each(|object| graph.detach(object));
        let (deleted, _) = graph.delete(&named, request.cascade, &Obstacles::default());
        let mut scene = Self { lookup, request, graph, named, deleted, volumes: Vec::new() };
        if scene.deletes_any(&CLAIMS) || scene.deletes_any(&VOLUMES) {
            scene.add_volumes().await;
        }
        scene
    }

    async fn add_volumes(&mut self) {
        for volume in self.lookup.list::<Volume>(Source::all(VOLUMES)).await {
            let claim = volume.fields.claim().and_then(|claim| self.graph.find(&claim));
            let Some((claim, _)) = claim.filter(|(_, claim)| volume.fields.is_bound_to(&claim.id)) else { continue };
            if let Some((id, _)) = self.graph.find(&volume.id).filter(|_| volume.fields.is_erased_with_claim()) {
                self.graph.add_follower(claim, id);
            }
            self.volumes.push((claim, volume));
        }
        self.deleted = self.despite(&Obstacles::default()).0;
    }

    pub fn despite(&self, obstacles: &Obstacles) -> (Deleted, HashSet<Id>) {
        self.graph.delete(&self.named, self.request.cascade, obstacles)
    }

    pub fn going(&self) -> impl Iterator<Item = (Id, &Rc<Object>)> {
        self.graph.objects().filter(|(id, _)| self.deleted.contains_key(id))
    }

    pub fn staying(&self) -> impl Iterator<Item = &Rc<Object>> {
        self.graph.objects().filter(|(id, _)| !self.deleted.contains_key(id)).map(|(_, object)| object)
    }

    pub fn is_named(&self, id: Id) -> bool {
        self.deleted.get(&id).is_some_and(|(via, _)| *via == Via::Request)
    }

    /// Whether it goes only because its owners do.
    pub fn is_collected(&self, object: &ObjectRef) -> bool {
        self.graph.find(object).and_then(|(id, _)| self.deleted.get(&id)).is_some_and(|(via, _)| *via == Via::Owner)
    }

    pub fn deletes_any(&self, resource: &Resource) -> bool {
        self.going().any(|(_, object)| object.id.resource().is(resource))
    }

    pub fn deletes(&self, object: &ObjectRef) -> bool {
        self.graph.find(object).is_some_and(|(id, _)| self.deleted.contains_key(&id))
    }

    /// Whether it is deleted, and no workload that stays creates it again.
    pub fn ends(&self, object: &ObjectRef) -> bool {
        let is_replaced = |id| {
            let mut owners = self.graph.ancestors(id).into_iter().filter(|owner| !self.deleted.contains_key(owner));
            owners.any(|owner| self.graph.object(owner).is_some_and(|it| it.id.resource().group == "apps"))
        };
        let is_replaceable = object.resource().is(&PODS) || object.resource().is(&REPLICA_SETS);
        self.graph
            .find(object)
            .is_some_and(|(id, _)| self.deleted.contains_key(&id) && !(is_replaceable && is_replaced(id)))
    }

    /// False for a workload whose pods are orphaned, and so go on running.
    pub fn stops(&self, workload: &ObjectRef) -> bool {
        let orphans = self
            .graph
            .find(workload)
            .and_then(|(id, _)| self.deleted.get(&id))
            .is_some_and(|(_, cascade)| *cascade == Cascade::Orphan);
        !orphans
            || workload.resource().group != "apps"
            || workload.namespace().is_some_and(|it| self.deletes_namespace(it))
    }

    pub fn deletes_namespace(&self, name: &str) -> bool {
        self.deletes(&ObjectRef::named(NAMESPACES, Name::cluster(name)))
    }

    pub fn deletes_crd_of(&self, object: &ObjectRef) -> bool {
        self.deletes(&ObjectRef::named(CRDS, Name::cluster(object.resource().to_string())))
    }

    pub fn provides_for(&self, object: &ObjectRef) -> bool {
        self.request.provided_for.contains(&place(object))
    }

    /// Whether `later` is deleted only once `object` has gone, as the dependent of a deletion in the background is.
    pub fn comes_after(&self, later: &ObjectRef, object: Id) -> bool {
        self.graph.find(later).is_some_and(|(later, _)| {
            let held = Obstacles { held: HashSet::from([object]), ..Obstacles::default() };
            self.graph.ancestors(later).contains(&object) && !self.despite(&held).0.contains_key(&later)
        })
    }
}

/// OLM deletes a CSV's cluster-scoped objects by their labels, because they can't have it as an owner.
fn add_parts_of_csvs(graph: &mut Graph) {
    let groups = ["rbac.authorization.k8s.io", "admissionregistration.k8s.io", "apiregistration.k8s.io"];
    let parts =
        graph.objects().filter(|(_, it)| it.id.namespace().is_none() && groups.contains(&&*it.id.resource().group));
    let pairs = parts.filter_map(|(id, part)| Some((graph.find(&ObjectRef::named(CSVS, part.metadata.csv()?))?.0, id)));
    for (csv, part) in pairs.collect::<Vec<_>>() {
        graph.add_follower(csv, part);
    }
}

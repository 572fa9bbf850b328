//! What goes when some objects are deleted, by the rules of the garbage collector, the namespace controller and the API
//! server's finalizer for CRDs.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    rc::Rc,
};

use clap::ValueEnum;
use outrigger_common::{
    Name, ObjectRef,
    kinds::{CRDS, NAMESPACES},
};

use crate::reader::{Object, Place, place};

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Cascade {
    #[default]
    Background,
    Foreground,
    Orphan,
}

/// An object's position in the graph.
pub type Id = usize;

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    by_place: HashMap<Place, Id>,
}

struct Node {
    object: Rc<Object>,
    owners: Vec<Id>,
    /// Each with its `blockOwnerDeletion`.
    dependents: Vec<(Id, bool)>,
    /// What a namespace or a CRD contains.
    contents: Vec<Id>,
    /// What a controller deletes once this has gone, although no owner reference says so.
    followers: Vec<Id>,
    /// The garbage collector never deletes a cluster-scoped object that has a namespaced owner.
    is_collectable: bool,
}

/// How each object that is deleted came to be.
pub type Deleted = HashMap<Id, (Via, Cascade)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Via {
    Request,
    Namespace,
    /// This bypasses admission.
    Crd,
    Owner,
    Controller,
}

/// What does not go as planned.
#[derive(Default)]
pub struct Obstacles {
    /// These stay terminating.
    pub held: HashSet<Id>,
    /// These are not even marked for deletion, unless their CRD is deleted.
    pub refused: HashSet<Id>,
}

impl Graph {
    pub fn new(objects: impl IntoIterator<Item = Rc<Object>>) -> Self {
        let mut graph = Self::default();
        for object in objects {
            if *graph.by_place.entry(place(&object.id)).or_insert(graph.nodes.len()) == graph.nodes.len() {
                let (owners, dependents, contents, followers) = Default::default();
                graph.nodes.push(Node { object, owners, dependents, contents, followers, is_collectable: true });
            }
        }
        let objects: Vec<_> = graph.nodes.iter().map(|node| node.object.clone()).collect();
        let by_uid: HashMap<_, _> = objects.iter().enumerate().map(|(id, it)| (it.id.uid(), (id, &it.id))).collect();
        for (id, object) in objects.iter().enumerate() {
            for reference in object.metadata.owner_references.iter().filter(|it| !it.uid.is_empty()) {
                let Some(&(owner, named)) = by_uid.get(&*reference.uid) else { continue };
                // An owner in another namespace counts as absent.
                if named.namespace().is_none() || named.namespace() == object.id.namespace() {
                    graph.edit(id, |node| node.owners.push(owner));
                    graph.edit(owner, |node| node.dependents.push((id, reference.block_owner_deletion == Some(true))));
                } else if object.id.namespace().is_none() {
                    graph.edit(id, |node| node.is_collectable = false);
                }
            }
            let namespace = object.id.namespace().map(|name| (NAMESPACES.to_string(), Name::cluster(name)));
            let crd = (CRDS.to_string(), Name::cluster(object.id.resource().to_string()));
            for container in namespace.into_iter().chain([crd]) {
                if let Some(&container) = graph.by_place.get(&container) {
                    graph.edit(container, |node| node.contents.push(id));
                }
            }
        }
        graph
    }

    fn edit(&mut self, id: Id, change: impl FnOnce(&mut Node)) {
        self.nodes.get_mut(id).map(change);
    }

    pub fn add_follower(&mut self, leader: Id, follower: Id) {
        self.edit(leader, |node| node.followers.push(follower));
    }

    pub fn orphan_dependents(&mut self, owner: &ObjectRef) {
        if let Some((id, _)) = self.find(owner) {
            self.edit(id, |node| node.dependents.clear());
        }
    }

    pub fn detach(&mut self, object: &ObjectRef) {
        if let Some((id, _)) = self.find(object) {
            self.edit(id, |node| node.is_collectable = false);
        }
    }

    pub fn find(&self, object: &ObjectRef) -> Option<(Id, &Rc<Object>)> {
        let id = *self.by_place.get(&place(object))?;
        Some((id, self.object(id)?))
    }

    pub fn object(&self, id: Id) -> Option<&Rc<Object>> {
        self.nodes.get(id).map(|node| &node.object)
    }

    pub fn objects(&self) -> impl Iterator<Item = (Id, &Rc<Object>)> {
        self.nodes.iter().map(|node| &node.object).enumerate()
    }

    pub fn owners(&self, id: Id) -> &[Id] {
        self.nodes.get(id).map_or(&[], |node| &node.owners)
    }

    /// Its owners, their owners, and so on.
    pub fn ancestors(&self, id: Id) -> HashSet<Id> {
        let (mut found, mut waiting) = (HashSet::new(), vec![id]);
        while let Some(id) = waiting.pop() {
            waiting.extend(self.owners(id).iter().filter(|owner| found.insert(**owner)));
        }
        found
    }

    /// Also returns the objects whose deletion is tried and refused.
    pub fn delete(&self, named: &[Id], cascade: Cascade, obstacles: &Obstacles) -> (Deleted, HashSet<Id>) {
        let (mut deleted, mut refused, mut released) = (Deleted::new(), HashSet::new(), HashMap::<Id, usize>::new());
        let mut waiting: VecDeque<_> = named.iter().map(|id| (*id, Via::Request, cascade)).collect();
        while let Some((id, via, cascade)) = waiting.pop_front() {
            let Some(node) = self.nodes.get(id).filter(|_| !deleted.contains_key(&id)) else { continue };
            if obstacles.refused.contains(&id) && via != Via::Crd {
                refused.insert(id);
                continue;
            }
            let is_crd = node.object.id.resource().is(&CRDS);
            // The API server ignores the propagation policy of a CRD's deletion.
            let cascade = if is_crd { Cascade::Background } else { cascade };
            deleted.insert(id, (via, cascade));
            let inside = if is_crd { Via::Crd } else { Via::Namespace };
            waiting.extend(node.contents.iter().map(|id| (*id, inside, Cascade::Background)));
            let goes = !obstacles.held.contains(&id);
            waiting
                .extend(node.followers.iter().filter(|_| goes).map(|id| (*id, Via::Controller, Cascade::Background)));
            let frees_dependents = cascade == Cascade::Foreground || (cascade == Cascade::Background && goes);
            for (dependent, _) in node.dependents.iter().filter(|_| frees_dependents) {
                let count = released.entry(*dependent).or_default();
                *count += 1;
                if self.nodes.get(*dependent).is_some_and(|it| it.is_collectable && it.owners.len() == *count) {
                    waiting.push_back((*dependent, Via::Owner, cascade));
                }
            }
        }
        refused.retain(|id| !deleted.contains_key(id));
        (deleted, refused)
    }

    /// The namespaces, the CRDs and the owners in the foreground that wait for one of `stuck`, each with what it waits for.
    pub fn waiting_for(&self, deleted: &Deleted, stuck: impl IntoIterator<Item = Id>) -> HashMap<Id, Id> {
        let mut waiters = HashMap::<_, Vec<_>>::new();
        for (id, node) in self.nodes.iter().enumerate() {
            let Some((_, cascade)) = deleted.get(&id) else { continue };
            let blocking = node.dependents.iter().filter(|(_, blocks)| *blocks && *cascade == Cascade::Foreground);
            for awaited in node.contents.iter().chain(blocking.map(|(dependent, _)| dependent)) {
                waiters.entry(*awaited).or_default().push(id);
            }
        }
        let (mut found, mut waiting) = (HashMap::new(), stuck.into_iter().collect::<VecDeque<_>>());
        while let Some(awaited) = waiting.pop_front() {
            for waiter in waiters.remove(&awaited).unwrap_or_default() {
                found.entry(waiter).or_insert(awaited);
                waiting.push_back(waiter);
            }
        }
        found
    }
}

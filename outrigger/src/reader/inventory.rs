//! The metadata of every object that can be deleted.

use std::{
    cell::OnceCell,
    collections::{BTreeSet, HashMap, HashSet, VecDeque},
    rc::Rc,
};

use futures::{StreamExt, stream};
use outrigger_common::{
    Cause, Error, ObjectRef, Resource, Source, discovery::REQUESTS_AT_ONCE, kinds::is_built_in, text::counted,
};

use super::{Listing, Object, Place, Reader, place};

#[derive(Default)]
pub struct Inventory {
    pub objects: Vec<Rc<Object>>,
    /// The lists that the cluster fails to answer, for its own controllers too.
    pub failed: Vec<(Resource, Error)>,
    /// What this user or this snapshot can't show. Each is a clause, such as `no permission to list pods`.
    pub gaps: Vec<String>,
    /// The resources that this user may not list, and that [may be skipped](may_be_skipped).
    pub skipped: BTreeSet<String>,
    /// Every resource of which some objects may be missing.
    unread: HashSet<String>,
    by_place: OnceCell<HashMap<Place, Rc<Object>>>,
    /// The objects that have an owner reference to each UID.
    dependents: HashMap<String, Vec<Rc<Object>>>,
}

impl Inventory {
    pub fn dependents_of(&self, owner: &ObjectRef) -> &[Rc<Object>] {
        self.dependents.get(owner.uid()).map_or(&[], Vec::as_slice)
    }

    /// What the garbage collector deletes once `owner` is gone: each object that has no other owner left.
    pub fn collected_after<'a>(&'a self, owner: &'a ObjectRef) -> Vec<&'a Rc<Object>> {
        let (mut gone, mut waiting, mut collected) =
            (HashSet::from([owner.uid()]), VecDeque::from([owner]), Vec::new());
        while let Some(owner) = waiting.pop_front() {
            for dependent in self.dependents_of(owner) {
                let mut owners = dependent.metadata.owner_references.iter();
                if owners.all(|owner| gone.contains(&*owner.uid)) && gone.insert(dependent.id.uid()) {
                    waiting.push_back(&dependent.id);
                    collected.push(dependent);
                }
            }
        }
        collected
    }

    pub fn find(&self, object: &ObjectRef) -> Option<&Rc<Object>> {
        let index = || self.objects.iter().map(|object| (place(&object.id), object.clone())).collect();
        self.by_place.get_or_init(index).get(&place(object))
    }

    pub fn of(&self, resource: Resource) -> impl Iterator<Item = &Rc<Object>> {
        self.objects.iter().filter(move |object| object.id.resource().is(&resource))
    }

    /// Whether it has every object of the resource, which is named as its CRD is.
    pub fn has_all(&self, resource: &impl ToString) -> bool {
        !self.unread.contains(&resource.to_string())
    }

    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty() && self.failed.is_empty() && self.skipped.is_empty()
    }
}

/// Secrets hold credentials, and any custom or aggregated resource may. A user should not need to read those.
pub fn may_be_skipped(resource: &Resource) -> bool {
    resource.to_string() == "secrets" || !is_built_in(&resource.group)
}

/// Names the resources that were skipped, if there are any.
pub fn skipped(resources: &BTreeSet<String>) -> Option<String> {
    let custom = resources.iter().filter(|name| *name != "secrets").cloned();
    let names: Vec<_> = resources.contains("secrets").then(|| "Secrets".to_owned()).into_iter().chain(custom).collect();
    summary(&names, 8).map(|names| format!("skipped {names}, because there is no permission to list them"))
}

impl Reader {
    /// `None` is for the whole cluster.
    pub async fn inventory(&self, namespace: Option<&str>) -> Rc<Inventory> {
        let cell = self.inventories.borrow_mut().entry(namespace.map(str::to_owned)).or_default().clone();
        cell.get_or_init(|| self.list_everything(namespace)).await.clone()
    }

    async fn list_everything(&self, namespace: Option<&str>) -> Rc<Inventory> {
        // Events are many, and nothing waits for one.
        let wanted = self.discovery.resources.iter().filter(|served| {
            let is_event = served.resource.plural == "events" && is_built_in(&served.resource.group);
            served.supports("list")
                && served.supports("delete")
                && !is_event
                && (served.namespaced || namespace.is_none())
        });
        let lists = stream::iter(wanted).map(async |served| {
            (&served.resource, self.metadata_of(served.resource.clone().metadata_only(), namespace).await)
        });
        Rc::new(self.merge(&lists.buffered(REQUESTS_AT_ONCE).collect::<Vec<_>>().await))
    }

    /// Once the whole cluster is listed, a namespace takes no further request.
    async fn metadata_of(&self, resource: Resource, namespace: Option<&str>) -> Rc<Listing> {
        if self.inventories.borrow().get(&None).is_some_and(|cell| cell.initialized()) {
            let all = self.index(Source::all(resource.clone()), by_namespace).await;
            if all.error.is_none() {
                return Rc::new(Listing { objects: all.get(namespace.unwrap_or_default()).to_vec(), error: None });
            }
        }
        self.list(Source::within(resource, namespace)).await
    }

    fn merge(&self, lists: &[(&Resource, Rc<Listing>)]) -> Inventory {
        let mut inventory = Inventory::default();
        let (mut uids, mut forbidden, mut missing) = (HashSet::new(), Vec::new(), Vec::new());
        for (resource, listing) in lists {
            // One object can be served as two resources, as OpenShift serves a Namespace as a Project.
            let new =
                listing.objects.iter().filter(|object| object.id.uid().is_empty() || uids.insert(object.id.uid()));
            inventory.objects.extend(new.cloned());
            let Some(error) = &listing.error else { continue };
            inventory.unread.insert(resource.to_string());
            match error.cause {
                Cause::Forbidden if may_be_skipped(resource) => _ = inventory.skipped.insert(resource.to_string()),
                Cause::Forbidden => forbidden.push(resource.to_string()),
                Cause::NotCaptured if !error.to_string().starts_with("cannot parse") => {
                    missing.push(resource.to_string());
                }
                Cause::NotCaptured | Cause::Unreachable => inventory.gaps.push(error.to_string()),
                _ => inventory.failed.push(((*resource).clone(), error.clone())),
            }
        }
        for object in &inventory.objects {
            for owner in object.metadata.owner_references.iter().filter(|owner| !owner.uid.is_empty()) {
                inventory.dependents.entry(owner.uid.clone()).or_default().push(object.clone());
            }
        }
        inventory.gaps.dedup();
        inventory.gaps.extend(summary(&forbidden, 2).map(|resources| format!("no permission to list {resources}")));
        inventory
            .gaps
            .extend(summary(&missing, 2).map(|resources| format!("the snapshot has no complete list of {resources}")));
        if self.origin.snapshot.as_ref().is_some_and(|(snapshot, _)| !snapshot.has_every_definition()) {
            inventory
                .gaps
                .push("some kinds may be missing from the snapshot (pass --assume-complete if none is)".to_owned());
        }
        inventory
    }
}

fn by_namespace(object: &Object) -> Vec<String> {
    Vec::from_iter(object.id.namespace().map(Into::into))
}

/// Names the first `most`, and counts the rest.
fn summary(resources: &[String], most: usize) -> Option<String> {
    let (first, rest) = resources.split_at(most.min(resources.len()));
    let others = (!rest.is_empty()).then(|| counted(rest.len(), "other resource", "other resources"));
    let mut names: Vec<_> = first.iter().cloned().chain(others).collect();
    let last = names.pop()?;
    Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) })
}

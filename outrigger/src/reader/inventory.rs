//! The metadata of every object that can be deleted.

use std::{collections::HashSet, rc::Rc};

use futures::{StreamExt, stream};
use outrigger_common::{Cause, Error, Resource, text::counted};

use super::{Listing, Object, Reader, within};
use crate::discovery::REQUESTS_AT_ONCE;

#[derive(Default)]
pub struct Inventory {
    pub objects: Vec<Rc<Object>>,
    /// The lists that the cluster fails to answer, for its own controllers too.
    pub failed: Vec<(Resource, Error)>,
    /// What this user or this snapshot can't show. Each is a clause, such as `no permission to list pods`.
    pub gaps: Vec<String>,
    /// Few users may list Secrets, so skipping them does not make a check incomplete.
    pub skipped_secrets: bool,
}

impl Reader {
    /// `None` is for the whole cluster.
    pub async fn inventory(&self, namespace: Option<&str>) -> Rc<Inventory> {
        let key = namespace.map(str::to_owned);
        if let Some(inventory) = self.inventories.borrow().get(&key) {
            return inventory.clone();
        }
        // Events are many, and nothing waits for one.
        let wanted = self.discovery.resources.iter().filter(|served| {
            let is_event = served.resource.plural == "events" && served.is_built_in();
            served.supports("list") && served.supports("delete") && !is_event && (served.namespaced || key.is_none())
        });
        let lists = stream::iter(wanted).map(async |served| {
            (&served.resource, self.metadata_of(served.resource.clone().metadata_only(), namespace).await)
        });
        let inventory = Rc::new(self.merge(&lists.buffered(REQUESTS_AT_ONCE).collect::<Vec<_>>().await));
        self.inventories.borrow_mut().insert(key, inventory.clone());
        inventory
    }

    /// Once the whole cluster is listed, a namespace takes no further request.
    async fn metadata_of(&self, resource: Resource, namespace: Option<&str>) -> Rc<Listing> {
        if self.inventories.borrow().contains_key(&None) {
            let all: Rc<Listing> = self.list(within(resource.clone(), None)).await;
            if all.error.is_none() {
                let objects = all.objects.iter().filter(|object| object.id.namespace() == namespace).cloned().collect();
                return Rc::new(Listing { objects, error: None });
            }
        }
        self.list(within(resource, namespace)).await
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
            match error.cause {
                Cause::MissingRight if resource.to_string() == "secrets" => inventory.skipped_secrets = true,
                Cause::MissingRight => forbidden.push(resource.to_string()),
                Cause::NotCaptured if !error.to_string().starts_with("cannot parse") => {
                    missing.push(resource.to_string());
                }
                Cause::NotCaptured | Cause::Unreachable => inventory.gaps.push(error.to_string()),
                _ => inventory.failed.push(((*resource).clone(), error.clone())),
            }
        }
        inventory.gaps.dedup();
        inventory.gaps.extend(summary(&forbidden).map(|resources| format!("no permission to list {resources}")));
        inventory
            .gaps
            .extend(summary(&missing).map(|resources| format!("the snapshot has no complete list of {resources}")));
        if self.origin.snapshot.as_ref().is_some_and(|(snapshot, _)| !snapshot.has_every_definition()) {
            inventory
                .gaps
                .push("some kinds may be missing from the snapshot (pass --assume-complete if none is)".to_owned());
        }
        inventory
    }
}

fn summary(resources: &[String]) -> Option<String> {
    match resources {
        [] => None,
        [first, second, rest @ ..] if !rest.is_empty() => {
            Some(format!("{first}, {second} and {}", counted(rest.len(), "other resource", "other resources")))
        }
        few => Some(few.join(" and ")),
    }
}

//! The reads behind one diagnosis. A read that fails is recorded, so that the diagnosis says what it could not check.

mod probes;
mod warnings;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    rc::Rc,
    sync::LazyLock,
};

use futures::future::LocalBoxFuture;
use outrigger_common::{
    Cause, Diagnosis, Error, Name, ObjectRef, Resource, Source,
    kinds::{NAMESPACES, SECRETS},
    text::printable,
};
use serde::de::{DeserializeOwned, IgnoredAny};

use self::warnings::Warnings;
pub use self::{probes::Probes, warnings::Event};
use crate::{
    fix,
    reader::{self, Index, Inventory, Listing, Object, Reader},
};

/// Owner references can form a graph in which the paths multiply.
const MOST_FOLLOWED: usize = 50_000;
const DEEPEST: usize = 32;

pub struct Lookup<'a> {
    pub reader: &'a Reader,
    /// The object that the user asked about.
    pub root: &'a ObjectRef,
    /// `why` sets this. The other commands stop at a controller or a server that is down.
    pub workloads: Option<Workloads>,
    pub probes: Probes,
    pub warnings: Warnings,
    /// Errors that the API server returned for writes. They show failures that a read can't reveal.
    pub refusals: RefCell<Vec<String>>,
    pub not_checked: RefCell<Vec<String>>,
    /// The resources that were skipped. Unlike `not_checked`, they do not make a check incomplete.
    pub skipped: RefCell<BTreeSet<String>>,
    /// The objects from the root down to the one at hand.
    path: RefCell<Vec<ObjectRef>>,
    followed: Cell<usize>,
    /// Whether `not_checked` already says that some resources are forbidden or missing.
    has_summed_up_gaps: Cell<bool>,
}

/// How to go on from a workload or a Service to the pods that are at fault.
#[derive(Clone, Copy)]
pub struct Workloads {
    pub cause: Follow<Option<Diagnosis>>,
    pub behind_service: Follow<Vec<Diagnosis>>,
}

type Follow<T> = for<'a> fn(&'a Lookup, &'a ObjectRef) -> LocalBoxFuture<'a, T>;

/// Why an object was not followed.
pub enum Limit {
    Cycle,
    TooLarge,
}

impl<'a> Lookup<'a> {
    pub fn new(reader: &'a Reader, root: &'a ObjectRef) -> Self {
        let (probes, warnings, refusals, not_checked, skipped, path, followed) = Default::default();
        Self {
            reader,
            root,
            workloads: None,
            probes,
            warnings,
            refusals,
            not_checked,
            skipped,
            path,
            followed,
            has_summed_up_gaps: Cell::default(),
        }
    }

    /// For a survey that is about no single object.
    pub fn of_cluster(reader: &'a Reader) -> Self {
        static NOTHING: LazyLock<ObjectRef> = LazyLock::new(|| ObjectRef::named(NAMESPACES, Name::cluster("")));
        Self::new(reader, &NOTHING)
    }

    /// Runs `explain` for an object that another one waits for.
    pub async fn follow<T>(&self, id: &ObjectRef, explain: impl Future<Output = T>) -> Result<T, Limit> {
        let is_same = |above: &ObjectRef| {
            (above.uid(), above.key()) == (id.uid(), id.key()) && above.resource().is(id.resource())
        };
        if self.path.borrow().iter().any(is_same) {
            return Err(Limit::Cycle);
        }
        self.followed.set(self.followed.get() + 1);
        if self.path.borrow().len() >= DEEPEST || self.followed.get() > MOST_FOLLOWED {
            if self.workloads.is_some() {
                self.note("some objects were not examined, because the tree is too large");
            }
            return Err(Limit::TooLarge);
        }
        self.path.borrow_mut().push(id.clone());
        let explained = explain.await;
        self.path.borrow_mut().pop();
        Ok(explained)
    }

    /// Completes the diagnosis of the root with what could not be read, and with the cluster's flags.
    pub fn finish(self, mut root: Diagnosis) -> Diagnosis {
        root.not_checked = self.not_checked.take();
        root.not_checked.extend(reader::skipped(&self.skipped.take()).as_deref().map(printable));
        fix::all_on_cluster(&mut root, &self.reader.origin.cluster_flags);
        root
    }

    /// `Some(None)` is proof that the object does not exist.
    pub async fn get<T: DeserializeOwned + 'static>(
        &self,
        resource: &Resource,
        name: Name,
    ) -> Option<Option<Rc<Object<T>>>> {
        self.noted(self.reader.get(resource, name).await)
    }

    /// `None` if it is gone or can't be read.
    pub async fn whole<T: DeserializeOwned + 'static>(&self, id: &ObjectRef) -> Option<Rc<Object<T>>> {
        self.get(id.resource(), id.key().clone()).await.flatten()
    }

    /// Reads only the metadata. `None` if that does not show it.
    pub async fn exists(&self, id: &ObjectRef) -> Option<bool> {
        let source = Source::one(id.resource().clone().metadata_only(), id.key().clone());
        let listing = self.listing::<IgnoredAny>(source).await;
        // People leave Secrets out of a dump that they call complete.
        let may_be_left_out = id.resource().is(&SECRETS) && self.reader.origin.snapshot.is_some();
        let is_found = !listing.objects.is_empty();
        (is_found || (listing.error.is_none() && !may_be_left_out)).then_some(is_found)
    }

    pub async fn list<T: DeserializeOwned + 'static>(&self, source: Source) -> Vec<Rc<Object<T>>> {
        self.listing(source).await.objects.clone()
    }

    /// For a caller that has to know whether the list is complete.
    pub async fn listing<T: DeserializeOwned + 'static>(&self, source: Source) -> Rc<Listing<T>> {
        let listing = self.reader.list(source).await;
        listing.error.iter().for_each(|error| self.note_failure(error));
        listing
    }

    /// See [`Reader::index`].
    pub async fn index<T: DeserializeOwned + 'static>(
        &self,
        source: Source,
        keys: impl Fn(&Object<T>) -> Vec<String> + 'static,
    ) -> Rc<Index<T>> {
        let index = self.reader.index(source, keys).await;
        index.error.iter().for_each(|error| self.note_failure(error));
        index
    }

    pub async fn inventory(&self, namespace: Option<&str>) -> Rc<Inventory> {
        let inventory = self.reader.inventory(namespace).await;
        inventory.gaps.iter().for_each(|gap| self.note(gap));
        self.skipped.borrow_mut().extend(inventory.skipped.iter().cloned());
        inventory
    }

    /// The same, and also notes the lists and the discovery that fail.
    pub async fn everything(&self, namespace: Option<&str>) -> Rc<Inventory> {
        let inventory = self.inventory(namespace).await;
        self.has_summed_up_gaps.set(self.has_summed_up_gaps.get() || !inventory.gaps.is_empty());
        inventory.failed.iter().for_each(|(resource, error)| self.note(&format!("cannot list {resource}: {error}")));
        self.reader.discovery.failures.iter().for_each(|failure| self.note(&failure.to_string()));
        inventory
    }

    pub fn noted<T>(&self, read: Result<T, Error>) -> Option<T> {
        read.inspect_err(|error| self.note_failure(error)).ok()
    }

    pub fn note_failure(&self, error: &Error) {
        if !self.has_summed_up_gaps.get() || !matches!(error.cause, Cause::Forbidden | Cause::NotCaptured) {
            self.note(&error.to_string());
        }
    }

    pub fn note(&self, gap: &str) {
        let (mut not_checked, gap) = (self.not_checked.borrow_mut(), printable(gap));
        if !not_checked.contains(&gap) {
            not_checked.push(gap);
        }
    }

    pub fn has_read_all(&self) -> bool {
        self.not_checked.borrow().is_empty()
    }
}

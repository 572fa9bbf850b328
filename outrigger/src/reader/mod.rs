//! Reads a cluster or a snapshot, and caches every response. Create a new reader to see newer data.
//!
//! A read that fails is never an empty list: [`Listing::error`] says why, and the caller decides
//! what it can still claim.

mod inventory;
mod object;

use std::{
    any::{Any, TypeId},
    cell::RefCell,
    collections::BTreeMap,
    rc::Rc,
    sync::Arc,
};

use jiff::Timestamp;
use outrigger_common::{
    Cause, Connection, Error, Name, ObjectRef, Resource, Source, discovery::Discovery, duration, text,
};
use outrigger_snapshot::{Snapshot, TakenAt};
use serde::de::DeserializeOwned;

pub use self::{
    inventory::{Inventory, may_be_skipped, skipped},
    object::{Conditions, Listing, Object, WithConditions},
};

/// What a reader reads.
#[derive(Clone)]
pub struct Origin {
    pub connection: Connection,
    /// A snapshot, and when it was taken.
    pub snapshot: Option<(Arc<Snapshot>, TakenAt)>,
    /// Such as `--context=prod-eu`, for the commands in a fix.
    pub cluster_flags: Vec<String>,
}

pub struct Reader {
    pub origin: Origin,
    pub discovery: Rc<Discovery>,
    pub now: Timestamp,
    listings: RefCell<BTreeMap<(Source, TypeId), Rc<dyn Any>>>,
    inventories: RefCell<BTreeMap<Option<String>, Rc<Inventory>>>,
    answers: RefCell<BTreeMap<String, Box<dyn Any>>>,
}

impl Origin {
    pub fn of_snapshot(snapshot: &Arc<Snapshot>, taken_at: TakenAt) -> Self {
        Self {
            connection: snapshot.connect(None),
            snapshot: Some((snapshot.clone(), taken_at)),
            cluster_flags: Vec::new(),
        }
    }

    /// For a snapshot, a connection that shows whatever it holds, however incomplete.
    fn partial(&self) -> Option<Connection> {
        self.snapshot.as_ref().map(|(snapshot, _)| snapshot.connect_to_contents())
    }
}

impl Reader {
    pub async fn open(origin: &Origin) -> Result<Self, Error> {
        let discovery = origin.partial().as_ref().unwrap_or(&origin.connection).discovery(None).await?;
        Ok(Self::new(origin, Rc::new(discovery)))
    }

    /// Forgets every object, and keeps discovery.
    pub fn again(&self) -> Self {
        Self::new(&self.origin, self.discovery.clone())
    }

    fn new(origin: &Origin, discovery: Rc<Discovery>) -> Self {
        let now = origin.snapshot.as_ref().map_or_else(|| origin.connection.now(), |(_, time)| time.earliest());
        let (listings, inventories, answers) = Default::default();
        Self { origin: origin.clone(), discovery, now, listings, inventories, answers }
    }

    /// A resource that is not served has no objects.
    pub async fn list<T: DeserializeOwned + 'static>(&self, source: Source) -> Rc<Listing<T>> {
        let key = (source, TypeId::of::<T>());
        if let Some(listing) = self.listings.borrow().get(&key).and_then(|listing| listing.clone().downcast().ok()) {
            return listing;
        }
        let mut listing = read(&self.origin.connection, &key.0).await;
        if let Some(partial) = listing.error.as_ref().and_then(|_| self.origin.partial()) {
            listing.objects = read(&partial, &key.0).await.objects;
        }
        let listing = Rc::new(listing);
        self.listings.borrow_mut().insert(key, listing.clone());
        listing
    }

    /// The whole object. `None` is proof that it does not exist.
    pub async fn get<T: DeserializeOwned + 'static>(
        &self,
        resource: &Resource,
        name: Name,
    ) -> Result<Option<Rc<Object<T>>>, Error> {
        let whole = Resource::discovered(&resource.group, &resource.version, &resource.kind, &resource.plural);
        let listing = self.list(Source::one(whole, name)).await;
        listing.error.clone().map_or_else(|| Ok(listing.objects.first().cloned()), Err)
    }

    /// Runs `work` only the first time that this reader is asked `question`.
    pub async fn remembered<T: Clone + 'static>(&self, question: String, work: impl Future<Output = T>) -> T {
        if let Some(answer) = self.answers.borrow().get(&question).and_then(|answer| answer.downcast_ref::<T>()) {
            return answer.clone();
        }
        let answer = work.await;
        self.answers.borrow_mut().insert(question, Box::new(answer.clone()));
        answer
    }

    /// Whether the real time may be later than `now`, so that every age is a lower bound.
    pub fn may_be_later(&self) -> bool {
        matches!(self.origin.snapshot, Some((_, TakenAt::NotBefore(_))))
    }

    /// The same snapshot at a much later time, if it may have been taken then.
    pub fn much_later(&self) -> Option<Self> {
        let (snapshot, taken_at) = self.origin.snapshot.as_ref()?;
        let origin = Origin::of_snapshot(snapshot, TakenAt::Known(taken_at.much_later()?));
        Some(Self::new(&origin, self.discovery.clone()))
    }

    /// Such as `3d`, or `at least 3d`.
    pub fn since(&self, time: Timestamp) -> String {
        let age = duration::human(duration::between(time, self.now));
        if self.may_be_later() { format!("at least {age}") } else { age }
    }
}

async fn read<T: DeserializeOwned>(connection: &Connection, source: &Source) -> Listing<T> {
    let mut listing = Listing { objects: Vec::new(), error: None };
    let each = |id: ObjectRef, json: &str| match Object::parse(id.clone(), json) {
        Ok(object) => listing.objects.push(Rc::new(object)),
        Err(why) => {
            let why = text::without_value(&why.to_string());
            listing.error = Some(Error::new(Cause::Refused, format!("{id} does not parse: {why}")));
        }
    };
    let failure = connection.read_json(source, each).await.err().filter(|error| error.cause != Cause::NotServed);
    Listing { error: failure.or(listing.error), ..listing }
}

/// `None` is for the whole cluster.
pub fn within(resource: Resource, namespace: Option<&str>) -> Source {
    match namespace {
        Some(namespace) => Source::in_namespace(resource, namespace),
        None => Source::all(resource),
    }
}

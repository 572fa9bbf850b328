//! Reads a cluster or a snapshot, and caches every response. Create a new reader to see newer data.
//!
//! A read that fails is never an empty list: [`Listing::error`] says why, and the caller decides
//! what it can still claim.

mod gets;
mod index;
mod inventory;
mod object;

use std::{cell::RefCell, collections::BTreeMap, rc::Rc, sync::Arc, time::Duration};

use finalizer_guard::owner::Owners;
use jiff::Timestamp;
use outrigger_common::{CachedReads, Connection, Error, Resource, Source, discovery::Discovery, duration};
use outrigger_snapshot::{Snapshot, TakenAt};
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;

use self::{gets::Gets, index::Indexes};
pub use self::{
    index::Index,
    inventory::{Inventory, may_be_skipped, skipped},
    object::{Conditions, Listing, Metadata, Object, Place, WithConditions, place},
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
    pub reads: Rc<CachedReads>,
    pub owners: Owners,
    inventories: RefCell<BTreeMap<Option<String>, Rc<Pending>>>,
    indexes: Indexes,
    gets: Gets,
}

/// Checks that run side by side wait for the same lists.
type Pending = OnceCell<Rc<Inventory>>;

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

    /// The same, but it keeps the lists of the kinds that are known not to have changed.
    pub fn keeping(&self, unchanged: &[Resource]) -> Self {
        Self::with_reads(&self.origin, self.discovery.clone(), self.reads.keeping(unchanged).into())
    }

    pub fn with_discovery(&self, discovery: Discovery) -> Self {
        Self::with_reads(&self.origin, discovery.into(), self.reads.clone())
    }

    fn new(origin: &Origin, discovery: Rc<Discovery>) -> Self {
        Self::with_reads(origin, discovery, CachedReads::new(origin.connection.clone(), origin.partial()).into())
    }

    fn with_reads(origin: &Origin, discovery: Rc<Discovery>, reads: Rc<CachedReads>) -> Self {
        let now = origin.snapshot.as_ref().map_or_else(|| origin.connection.now(), |(_, time)| time.earliest());
        let (owners, (inventories, indexes, gets)) = (Owners::new(reads.clone(), now), Default::default());
        Self { origin: origin.clone(), discovery, now, reads, owners, inventories, indexes, gets }
    }

    /// A resource that is not served has no objects.
    pub async fn list<T: DeserializeOwned + 'static>(&self, source: Source) -> Rc<Listing<T>> {
        // A diagnosis of what is already cached would otherwise hold up the other checks, and outlast --timeout.
        tokio::task::coop::consume_budget().await;
        self.reads.list(source, Object::parse).await
    }

    /// Whether the real time may be later than `now`, so that every age is a lower bound.
    pub fn may_be_later(&self) -> bool {
        matches!(self.origin.snapshot, Some((_, TakenAt::NotBefore(_))))
    }

    /// The same snapshot at a much later time, if it may have been taken then.
    pub fn much_later(&self) -> Option<Self> {
        let (snapshot, taken_at) = self.origin.snapshot.as_ref()?;
        let origin = Origin::of_snapshot(snapshot, TakenAt::Known(taken_at.much_later()?));
        Some(Self::with_reads(&origin, self.discovery.clone(), self.reads.clone()))
    }

    /// Whether `time` was less than `span` ago. An object that records no time is not recent.
    pub fn is_within(&self, span: Duration, time: Option<Timestamp>) -> bool {
        time.is_some_and(|time| duration::between(time, self.now) < span)
    }

    /// Such as `3d`, or `at least 3d`.
    pub fn since(&self, time: Timestamp) -> String {
        let age = duration::human(duration::between(time, self.now));
        if self.may_be_later() { format!("at least {age}") } else { age }
    }
}

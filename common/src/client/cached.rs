//! One-off reads of what no watch covers. Each is sent once, so create a new value to see newer data.

use std::{
    any::{Any, TypeId},
    cell::RefCell,
    collections::BTreeMap,
    rc::Rc,
};

use super::Connection;
use crate::{Cause, Error, ObjectRef, Source, text};

/// As in client-go.
const RETRIES_AFTER_THROTTLING: usize = 10;

pub struct CachedReads {
    connection: Connection,
    /// For a snapshot, a connection that shows whatever it holds, however incomplete.
    partial: Option<Connection>,
    listings: RefCell<BTreeMap<(Source, TypeId), Rc<dyn Any>>>,
    is_hidden: Box<dyn Fn(&ObjectRef) -> bool>,
}

/// The objects that could be read, and why there may be more. A resource that is not served has no objects.
pub struct Listing<T> {
    pub objects: Vec<Rc<T>>,
    pub error: Option<Error>,
}

/// Takes each object of a read, or `None` when the read starts again.
type Collect<'a> = dyn FnMut(Option<(ObjectRef, &str)>) -> serde_json::Result<()> + 'a;

impl CachedReads {
    pub fn new(connection: Connection, partial: Option<Connection>) -> Self {
        Self { connection, partial, listings: RefCell::default(), is_hidden: Box::new(|_| false) }
    }

    /// Lists the cluster as it would be without some objects.
    #[must_use]
    pub fn without(&self, is_hidden: impl Fn(&ObjectRef) -> bool + 'static) -> Self {
        Self { is_hidden: Box::new(is_hidden), ..Self::new(self.connection.clone(), self.partial.clone()) }
    }

    pub async fn list<T: 'static>(
        &self,
        source: Source,
        parse: fn(ObjectRef, &str) -> serde_json::Result<T>,
    ) -> Rc<Listing<T>> {
        let key = (source, TypeId::of::<T>());
        if let Some(listing) = self.listings.borrow().get(&key).and_then(|listing| listing.clone().downcast().ok()) {
            return listing;
        }
        let mut objects = Vec::new();
        let mut collect = |object: Option<(ObjectRef, &str)>| {
            match object {
                Some((id, _)) if (self.is_hidden)(&id) => {}
                Some((id, json)) => objects.push(Rc::new(parse(id, json)?)),
                None => objects.clear(),
            }
            Ok(())
        };
        let error = Box::pin(self.read(&key.0, &mut collect)).await;
        let listing = Rc::new(Listing { objects, error });
        self.listings.borrow_mut().insert(key, listing.clone());
        listing
    }

    /// Whether discovery, or a snapshot's contents, show that no resource of this API group exists.
    pub async fn lacks_group(&self, group: &str) -> bool {
        let (connection, mut is_served) = (self.partial.as_ref().unwrap_or(&self.connection), false);
        connection.read_json(&Source::discovery(group), |_, _| is_served = true).await.is_ok() && !is_served
    }

    /// Reads without keeping anything, for a list that is too long to hold.
    pub async fn read(&self, source: &Source, collect: &mut Collect<'_>) -> Option<Error> {
        let mut error = read_from(&self.connection, source, collect).await?;
        for _ in 0..RETRIES_AFTER_THROTTLING {
            let Some(until) = error.throttled_until() else { break };
            tokio::time::sleep_until(until).await;
            error = read_from(&self.connection, source, collect).await?;
        }
        if let Some(partial) = &self.partial {
            read_from(partial, source, collect).await;
        }
        Some(error)
    }
}

async fn read_from(connection: &Connection, source: &Source, collect: &mut Collect<'_>) -> Option<Error> {
    let mut unreadable = collect(None).err().map(Error::from);
    let mut each = |id: ObjectRef, json: &str| {
        if let Err(why) = collect(Some((id.clone(), json))) {
            let why = text::without_value(&why.to_string());
            unreadable = Some(Error::new(Cause::Refused, format!("{id} does not parse: {why}")));
        }
    };
    let failure = connection.read_json(source, &mut each).await.err();
    failure.filter(|error| error.cause != Cause::NotServed).or(unreadable)
}

//! One-off reads of what no watch covers. Each is sent once, so create a new value to see newer data.

use std::{
    any::{Any, TypeId},
    cell::RefCell,
    collections::BTreeMap,
    rc::Rc,
};

use super::Connection;
use crate::{Cause, Error, ObjectRef, Resource, Source, text};

pub struct CachedReads {
    connection: Connection,
    /// For a snapshot, a connection that shows whatever it holds, however incomplete.
    partial: Option<Connection>,
    listings: Rc<Listings>,
    view: Option<View>,
}

type Listings = RefCell<BTreeMap<(Source, TypeId), Entry>>;

/// A [`Listing`], with the identities of its objects.
#[derive(Clone)]
struct Entry {
    listing: Rc<dyn Any>,
    ids: Rc<[ObjectRef]>,
    is_complete: bool,
}

impl Entry {
    fn new<T: 'static>(listing: &Rc<Listing<T>>, ids: &Rc<[ObjectRef]>) -> Self {
        Self { listing: listing.clone(), ids: ids.clone(), is_complete: listing.error.is_none() }
    }
}

struct View {
    is_hidden: Box<dyn Fn(&ObjectRef) -> bool>,
    listings: Listings,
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
        Self { connection: connection.with_retries(), partial, listings: Rc::default(), view: None }
    }

    /// Shows the same responses without some objects, so that nothing else differs between the two.
    #[must_use]
    pub fn without(&self, is_hidden: impl Fn(&ObjectRef) -> bool + 'static) -> Self {
        let view = Some(View { is_hidden: Box::new(is_hidden), listings: RefCell::default() });
        Self {
            connection: self.connection.clone(),
            partial: self.partial.clone(),
            listings: self.listings.clone(),
            view,
        }
    }

    /// Forgets every response, except the complete lists of the kinds that are known not to have changed.
    /// Single objects and lists of metadata are read again, so that they show the caller's own writes at once.
    #[must_use]
    pub fn keeping(&self, unchanged: &[Resource]) -> Self {
        let mut listings = self.listings.borrow().clone();
        listings.retain(|(Source { resource, name, .. }, _), entry| {
            entry.is_complete && name.is_none() && !resource.metadata_only && unchanged.iter().any(|it| it.is(resource))
        });
        Self { listings: RefCell::new(listings).into(), ..Self::new(self.connection.clone(), self.partial.clone()) }
    }

    pub async fn list<T: 'static>(
        &self,
        source: Source,
        parse: fn(ObjectRef, &str) -> serde_json::Result<T>,
    ) -> Rc<Listing<T>> {
        let key = (source, TypeId::of::<T>());
        let cached = |listings: &Listings| {
            let Entry { listing, ids, .. } = listings.borrow().get(&key)?.clone();
            Some((listing.downcast::<Listing<T>>().ok()?, ids))
        };
        if let Some((listing, _)) = cached(self.view.as_ref().map_or(&self.listings, |view| &view.listings)) {
            return listing;
        }
        let (listing, ids) = if let Some(found) = cached(&self.listings) {
            found
        } else {
            let (mut objects, mut ids) = (Vec::new(), Vec::new());
            let mut collect = |object: Option<(ObjectRef, &str)>| {
                if let Some((id, json)) = object {
                    objects.push(Rc::new(parse(id.clone(), json)?));
                    ids.push(id);
                } else {
                    (objects, ids) = Default::default();
                }
                Ok(())
            };
            let error = Box::pin(self.read(&key.0, &mut collect)).await;
            let (listing, ids) = (Rc::new(Listing { objects, error }), Rc::<[_]>::from(ids));
            self.listings.borrow_mut().insert(key.clone(), Entry::new(&listing, &ids));
            (listing, ids)
        };
        let Some(View { is_hidden, listings }) = &self.view else { return listing };
        let shown = listing.objects.iter().zip(&*ids).filter(|(_, id)| !is_hidden(id));
        let listing =
            Rc::new(Listing { objects: shown.map(|(it, _)| it.clone()).collect(), error: listing.error.clone() });
        listings.borrow_mut().insert(key, Entry::new(&listing, &ids));
        listing
    }

    /// Whether discovery, or a snapshot's contents, show that no resource of this API group exists.
    pub async fn lacks_group(&self, group: &str) -> bool {
        let (connection, mut is_served) = (self.partial.as_ref().unwrap_or(&self.connection), false);
        connection.read_json(&Source::discovery(group), |_, _| is_served = true).await.is_ok() && !is_served
    }

    /// Reads without keeping anything, for a list that is too long to hold.
    pub async fn read(&self, source: &Source, collect: &mut Collect<'_>) -> Option<Error> {
        let error = read_from(&self.connection, source, collect).await?;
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

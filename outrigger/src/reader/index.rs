//! Finds the objects of a list by a key, as the indexer of client-go does.

use std::{
    any::{Any, TypeId},
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use outrigger_common::{Error, Source};
use serde::de::DeserializeOwned;

use super::{Object, Reader};

/// By the list, and by the type of the function that gives the keys.
#[derive(Default)]
pub(super) struct Indexes(RefCell<BTreeMap<(Source, TypeId), Rc<dyn Any>>>);

pub struct Index<T> {
    by_key: HashMap<String, Vec<Rc<Object<T>>>>,
    /// Why there may be more objects.
    pub error: Option<Error>,
}

impl<T> Index<T> {
    /// They are in the order of the list.
    pub fn get(&self, key: &str) -> &[Rc<Object<T>>] {
        self.by_key.get(key).map_or(&[], Vec::as_slice)
    }
}

impl Reader {
    /// `keys` is a named function, because its type identifies the index.
    pub async fn index<T, Keys>(&self, source: Source, keys: Keys) -> Rc<Index<T>>
    where
        T: DeserializeOwned + 'static,
        Keys: Fn(&Object<T>) -> Vec<String> + 'static,
    {
        const { assert!(size_of::<Keys>() == 0, "a function that captures values has no single index") };
        let id = (source, TypeId::of::<Keys>());
        if let Some(index) = self.indexes.0.borrow().get(&id).and_then(|index| index.clone().downcast().ok()) {
            return index;
        }
        let (listing, mut by_key) = (self.list(id.0.clone()).await, HashMap::<_, Vec<Rc<Object<T>>>>::new());
        for object in &listing.objects {
            for key in keys(object) {
                let alike = by_key.entry(key).or_default();
                if !alike.last().is_some_and(|last| Rc::ptr_eq(last, object)) {
                    alike.push(object.clone());
                }
            }
        }
        let index = Rc::new(Index { by_key, error: listing.error.clone() });
        self.indexes.0.borrow_mut().insert(id, index.clone());
        index
    }
}

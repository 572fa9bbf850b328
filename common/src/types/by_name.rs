//! Sorts values by the name of their object, so that a collection needs no second copy of it.

use std::{borrow::Borrow, cmp::Ordering};

use crate::Name;

pub(crate) trait Named {
    fn key(&self) -> &Name;
}

/// A member of a `BTreeSet`, which can be looked up by [`Name`].
#[derive(Debug)]
pub(crate) struct ByName<T>(pub T);

impl<T: Named> Borrow<Name> for ByName<T> {
    fn borrow(&self) -> &Name {
        self.0.key()
    }
}

impl<T: Named> Ord for ByName<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.key().cmp(other.0.key())
    }
}

impl<T: Named> PartialOrd for ByName<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Named> PartialEq for ByName<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.key() == other.0.key()
    }
}

impl<T: Named> Eq for ByName<T> {}

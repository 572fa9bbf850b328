//! Decides whether a version of an object is newer than the one that we have.
//!
//! One object reaches us through its watch, through live reads and through the responses to our own
//! writes, in any order. Two rules keep the state from going backwards:
//!
//! 1. The response to a request wins over all that we observed before we sent the request.
//! 2. Otherwise the higher resourceVersion wins.
//!
//! The first rule is what corrects the state after an etcd restore, when versions start lower.

use std::{cell::Cell, cmp::Ordering, collections::BTreeSet};

use crate::{
    Name, ObjectRef, Source,
    object::compare_versions,
    types::{ByName, Named, Sequence},
};

#[derive(Default)]
pub(super) struct VersionTracker {
    entries: BTreeSet<ByName<Entry>>,
    /// The last deletion that the watch reported. It stands in for a tombstone for each.
    last_deletion: Option<(ObjectRef, Sequence)>,
}

/// A set gives no mutable access, so what can change without affecting the order is in cells.
struct Entry {
    object: ObjectRef,
    observed_at: Cell<Sequence>,
    /// We know that it is gone, and the watch has yet to say so.
    tombstoned: Cell<bool>,
    listed: Cell<bool>,
}

impl VersionTracker {
    pub fn knows(&self, name: &Name) -> bool {
        self.entries.contains(name)
    }

    /// The watch shows `object`. Returns whether that changes the state.
    pub fn event(&mut self, object: &ObjectRef) -> bool {
        let entry = self.entry(object);
        let is_new = entry.is_none_or(|entry| entry.is_superseded_by(object));
        if is_new {
            self.keep(object, entry.is_some_and(|entry| entry.listed.get()));
        }
        is_new
    }

    /// A request sent at `sent_at` shows `object`. Returns whether that changes the state.
    pub fn answer(&mut self, object: &ObjectRef, sent_at: Sequence) -> bool {
        self.responded(object, sent_at, false)
    }

    /// A list that started at `sent_at` shows `object`. Returns whether that changes the state.
    pub fn listed(&mut self, object: &ObjectRef, sent_at: Sequence) -> bool {
        self.responded(object, sent_at, true)
    }

    fn responded(&mut self, object: &ObjectRef, sent_at: Sequence, in_list: bool) -> bool {
        let entry = self.entry(object);
        let listed = in_list || entry.is_some_and(|entry| entry.listed.get());
        let is_new = match entry.inspect(|entry| entry.listed.set(listed)) {
            Some(entry) if entry.observed_at.get() < sent_at => {
                entry.observed_at.set(Sequence::next());
                entry.tombstoned.get() || entry.object != *object
            }
            Some(entry) => entry.is_superseded_by(object),
            // If the watch has since passed this version and we don't have the object, it was deleted.
            None => self
                .last_deletion
                .as_ref()
                .is_none_or(|(last, observed_at)| *observed_at < sent_at || is_newer(object, last)),
        };
        if is_new {
            self.keep(object, listed);
        }
        is_new
    }

    /// The watch says that `object` is gone. Returns whether that changes the state.
    pub fn deleted(&mut self, object: &ObjectRef) -> bool {
        self.last_deletion = Some((object.clone(), Sequence::next()));
        let outdated = self
            .entry(object)
            .is_some_and(|entry| entry.object.version() != object.version() && !is_newer(object, &entry.object));
        !outdated && self.entries.take(object.key()).is_some_and(|ByName(entry)| !entry.tombstoned.get())
    }

    /// Our own write removed `object`. Returns whether that changes the state.
    pub fn tombstone(&mut self, object: &ObjectRef) -> bool {
        self.entry(object).filter(|entry| entry.object.uid() == object.uid()).is_some_and(Entry::tombstone)
    }

    /// Ends a live read of `scope`. Returns the objects that it proves gone, or `None` if it lacks one
    /// that we observed while it was under way.
    pub fn tombstone_unshown(
        &mut self,
        scope: &Source,
        sent_at: Sequence,
        shown: &BTreeSet<Name>,
    ) -> Option<Vec<ObjectRef>> {
        let first = Name { namespace: scope.namespace.clone(), name: scope.name.clone().unwrap_or_default() };
        let in_scope =
            self.entries.range(first..).map(|ByName(entry)| entry).take_while(|entry| scope.includes(entry.key()));
        let unshown: Vec<_> =
            in_scope.filter(|entry| !entry.tombstoned.get() && !shown.contains(entry.key())).collect();
        if unshown.iter().any(|entry| entry.observed_at.get() >= sent_at) {
            return None;
        }
        Some(unshown.into_iter().filter(|entry| entry.tombstone()).map(|entry| entry.object.clone()).collect())
    }

    pub fn start_list(&mut self) {
        self.last_deletion = None;
        for ByName(entry) in &self.entries {
            entry.listed.set(false);
        }
    }

    /// Returns the objects that the list did not show. A relist reports no deletions by itself.
    ///
    /// One that we created during the list goes too, until the watch shows it. At worst that costs a
    /// refused create, while an object that was wrongly kept would never be corrected.
    pub fn end_list(&mut self) -> Vec<ObjectRef> {
        let unlisted = self.entries.extract_if(.., |ByName(entry)| !entry.listed.get());
        unlisted.filter(|ByName(entry)| !entry.tombstoned.get()).map(|ByName(entry)| entry.object).collect()
    }

    fn entry(&self, object: &ObjectRef) -> Option<&Entry> {
        self.entries.get(object.key()).map(|ByName(entry)| entry)
    }

    fn keep(&mut self, object: &ObjectRef, listed: bool) {
        self.entries.replace(ByName(Entry {
            object: object.clone(),
            observed_at: Sequence::next().into(),
            tombstoned: false.into(),
            listed: listed.into(),
        }));
    }
}

impl Named for Entry {
    fn key(&self) -> &Name {
        self.object.key()
    }
}

impl Entry {
    fn is_superseded_by(&self, object: &ObjectRef) -> bool {
        is_newer(object, &self.object) && !(self.tombstoned.get() && self.object.uid() == object.uid())
    }

    fn tombstone(&self) -> bool {
        self.observed_at.set(Sequence::next());
        !self.tombstoned.replace(true)
    }
}

/// If the versions have no order, all we can do is trust the order of arrival.
fn is_newer(object: &ObjectRef, than: &ObjectRef) -> bool {
    compare_versions(object.version(), than.version()).map_or(object.version() != than.version(), Ordering::is_gt)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Resource;

    const THINGS: Resource = Resource::new("", "v1", "Thing", "things");

    fn thing(uid: &str, version: u32) -> ObjectRef {
        ObjectRef::stored(THINGS, Name::namespaced("a", "x"), uid, &version.to_string())
    }

    #[test]
    fn a_lagging_watch_does_not_undo_our_write() {
        let mut versions = VersionTracker::default();
        assert!(versions.event(&thing("u", 9)));
        assert!(versions.answer(&thing("u", 12), Sequence::next()));
        assert!(!versions.event(&thing("u", 10)));
        assert!(!versions.event(&thing("u", 12)));
        assert!(versions.event(&thing("u", 13)));
    }

    #[test]
    fn a_slow_answer_does_not_undo_an_event() {
        let (mut versions, sent_at) = (VersionTracker::default(), Sequence::next());
        assert!(versions.event(&thing("u", 20)));
        assert!(!versions.answer(&thing("u", 19), sent_at));
        assert!(versions.deleted(&thing("u", 21)));
        assert!(!versions.answer(&thing("u", 20), sent_at));
        assert!(versions.answer(&thing("new", 22), sent_at));
    }

    #[test]
    fn what_we_deleted_stays_gone_until_it_is_created_again() {
        let mut versions = VersionTracker::default();
        versions.event(&thing("u", 5));
        assert!(versions.tombstone(&thing("u", 5)));
        assert!(!versions.event(&thing("u", 6)));
        assert!(!versions.deleted(&thing("u", 7)));
        assert!(versions.event(&thing("new", 8)));
        assert!(!versions.tombstone(&thing("u", 5)));
    }

    #[test]
    fn an_old_deletion_does_not_remove_a_successor() {
        let mut versions = VersionTracker::default();
        versions.event(&thing("old", 5));
        assert!(versions.answer(&thing("new", 9), Sequence::next()));
        assert!(!versions.deleted(&thing("old", 7)));
        assert!(versions.deleted(&thing("new", 10)));
    }

    #[test]
    fn a_live_read_proves_absence_only_of_what_came_before_it() {
        let (mut versions, sent_at) = (VersionTracker::default(), Sequence::next());
        versions.event(&thing("u", 5));
        let (nothing, it) = (BTreeSet::new(), BTreeSet::from([thing("u", 5).key().clone()]));
        assert_eq!(versions.tombstone_unshown(&Source::all(THINGS), sent_at, &nothing), None);
        assert_eq!(versions.tombstone_unshown(&Source::all(THINGS), sent_at, &it), Some(vec![]));
        assert_eq!(
            versions.tombstone_unshown(&Source::in_namespace(THINGS, "b"), Sequence::next(), &nothing),
            Some(vec![])
        );
        assert_eq!(
            versions.tombstone_unshown(&Source::in_namespace(THINGS, "a"), Sequence::next(), &nothing),
            Some(vec![thing("u", 5)])
        );
    }

    #[test]
    fn a_relist_wins_after_an_etcd_restore_and_sweeps_the_rest() {
        let mut versions = VersionTracker::default();
        versions.event(&thing("u", 500));
        versions.start_list();
        assert!(versions.listed(&thing("u", 40), Sequence::next()));
        assert_eq!(versions.end_list(), []);
        versions.start_list();
        assert_eq!(versions.end_list(), [thing("u", 40)]);
    }
}

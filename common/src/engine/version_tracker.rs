//! Decides whether a version of an object is newer than the one that we have.
//!
//! One object reaches us through its watch, through live reads and through the responses to our own
//! writes, in any order. Two rules keep the state from going backwards:
//!
//! 1. The response to a request wins over all that we observed before we sent the request.
//! 2. Otherwise the higher resourceVersion wins.
//!
//! The first rule is what corrects the state after an etcd restore, when versions start lower.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Name, ObjectRef, Source, types::Sequence};

#[derive(Default)]
pub(super) struct VersionTracker {
    entries: BTreeMap<Name, Entry>,
    /// The last deletion that the watch reported. It stands in for a tombstone for each.
    last_deletion: Option<(ObjectRef, Sequence)>,
}

struct Entry {
    object: ObjectRef,
    observed_at: Sequence,
    /// We know that it is gone, and the watch has yet to say so.
    tombstoned: bool,
    listed: bool,
}

impl VersionTracker {
    pub fn knows(&self, name: &Name) -> bool {
        self.entries.contains_key(name)
    }

    /// The watch shows `object`. Returns whether that changes the state.
    pub fn event(&mut self, object: &ObjectRef) -> bool {
        let is_new = self.entries.get(object.key()).is_none_or(|entry| entry.is_superseded_by(object));
        if is_new {
            self.keep(object);
        }
        is_new
    }

    /// A request sent at `asked` shows `object`. Returns whether that changes the state.
    pub fn answer(&mut self, object: &ObjectRef, sent_at: Sequence) -> bool {
        let is_new = match self.entries.get_mut(object.key()) {
            Some(entry) if entry.observed_at < sent_at => {
                entry.observed_at = Sequence::next();
                entry.tombstoned || entry.object != *object
            }
            Some(entry) => entry.is_superseded_by(object),
            // If the watch has since passed this version and we don't have the object, it was deleted.
            None => self
                .last_deletion
                .as_ref()
                .is_none_or(|(last, observed_at)| *observed_at < sent_at || is_newer(object, last)),
        };
        if is_new {
            self.keep(object);
        }
        is_new
    }

    /// The watch says that `object` is gone. Returns whether that changes the state.
    pub fn deleted(&mut self, object: &ObjectRef) -> bool {
        self.last_deletion = Some((object.clone(), Sequence::next()));
        let outdated = self
            .entries
            .get(object.key())
            .is_some_and(|entry| entry.object.version() != object.version() && !is_newer(object, &entry.object));
        !outdated && self.entries.remove(object.key()).is_some_and(|entry| !entry.tombstoned)
    }

    /// Our own write removed `object`. Returns whether that changes the state.
    pub fn tombstone(&mut self, object: &ObjectRef) -> bool {
        let entry = self.entries.get_mut(object.key());
        entry.filter(|entry| entry.object.uid() == object.uid()).is_some_and(Entry::tombstone)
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
        let in_scope = self.entries.range_mut(first..).take_while(|(name, _)| scope.includes(name));
        let unshown: Vec<_> = in_scope.filter(|(name, entry)| !entry.tombstoned && !shown.contains(name)).collect();
        if unshown.iter().any(|(_, entry)| entry.observed_at >= sent_at) {
            return None;
        }
        Some(unshown.into_iter().filter_map(|(_, entry)| entry.tombstone().then(|| entry.object.clone())).collect())
    }

    pub fn start_list(&mut self) {
        self.last_deletion = None;
        for entry in self.entries.values_mut() {
            entry.listed = false;
        }
    }

    /// A list that started at `asked` shows `object`. Returns whether that changes the state.
    pub fn listed(&mut self, object: &ObjectRef, sent_at: Sequence) -> bool {
        let is_new = self.answer(object, sent_at);
        if let Some(entry) = self.entries.get_mut(object.key()) {
            entry.listed = true;
        }
        is_new
    }

    /// Returns the objects that the list did not show. A relist reports no deletions by itself.
    ///
    /// One that we created during the list goes too, until the watch shows it. At worst that costs a
    /// refused create, while an object that was wrongly kept would never be corrected.
    pub fn end_list(&mut self) -> Vec<ObjectRef> {
        let unlisted = self.entries.extract_if(.., |_, entry| !entry.listed);
        unlisted.filter(|(_, entry)| !entry.tombstoned).map(|(_, entry)| entry.object).collect()
    }

    fn keep(&mut self, object: &ObjectRef) {
        let listed = self.entries.get(object.key()).is_some_and(|entry| entry.listed);
        let entry = Entry { object: object.clone(), observed_at: Sequence::next(), tombstoned: false, listed };
        self.entries.insert(object.key().clone(), entry);
    }
}

impl Entry {
    fn is_superseded_by(&self, object: &ObjectRef) -> bool {
        is_newer(object, &self.object) && !(self.tombstoned && self.object.uid() == object.uid())
    }

    fn tombstone(&mut self) -> bool {
        self.observed_at = Sequence::next();
        !std::mem::replace(&mut self.tombstoned, true)
    }
}

/// kube-apiserver's resourceVersions are integers that grow. An aggregated API's may be anything,
/// and then all we can do is trust the order of arrival.
fn is_newer(object: &ObjectRef, than: &ObjectRef) -> bool {
    match (object.version().parse::<u128>(), than.version().parse::<u128>()) {
        (Ok(version), Ok(other)) => version > other,
        _ => object.version() != than.version(),
    }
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

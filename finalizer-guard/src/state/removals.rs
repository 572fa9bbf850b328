//! The removals that a guard has made, and has yet to tell of in its status and in Events.

use std::{collections::BTreeMap, sync::Arc};

use outrigger_common::ObjectRef;

use crate::api::Removal;

/// How many removals a status lists.
const MOST_RECORDED: usize = 20;
/// How many objects an Event names. Its note holds 1 kB.
pub const MOST_NAMED: usize = 10;

#[derive(Debug, Default)]
pub struct Removals {
    /// Since the controller started.
    pub total: usize,
    /// The latest first.
    unrecorded: Vec<Removal>,
    unannounced: BTreeMap<Option<Arc<str>>, Batch>,
}

/// The removals in one namespace.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    namespace: Option<Arc<str>>,
    pub count: usize,
    pub first_objects: Vec<ObjectRef>,
}

impl Removals {
    pub fn add(&mut self, object: &ObjectRef, removal: Removal) {
        self.total += 1;
        self.unrecorded.insert(0, removal);
        self.unrecorded.truncate(MOST_RECORDED);
        let namespace = object.key().namespace.clone();
        let batch = self.unannounced.entry(namespace.clone()).or_insert(Batch { namespace, ..Batch::default() });
        batch.count += 1;
        batch.first_objects.extend((batch.first_objects.len() < MOST_NAMED).then(|| object.clone()));
    }

    /// The list for the status, which has `recorded` so far.
    pub fn latest(&self, recorded: &[Removal]) -> Vec<Removal> {
        let earlier = recorded.iter().filter(|removal| !self.unrecorded.contains(removal));
        self.unrecorded.iter().chain(earlier).take(MOST_RECORDED).cloned().collect()
    }

    /// They are not written again, even if an older CRD has dropped them.
    pub fn recorded(&mut self, written: &[Removal]) {
        self.unrecorded.retain(|removal| !written.contains(removal));
    }

    pub fn has_unannounced(&self) -> bool {
        !self.unannounced.is_empty()
    }

    pub fn unannounced(&self) -> Vec<Batch> {
        self.unannounced.values().cloned().collect()
    }

    pub fn announced(&mut self, batches: &[Batch]) {
        for Batch { namespace, count, first_objects } in batches {
            // More may have been removed while the Events were sent.
            if let Some(mut rest) = self.unannounced.remove(namespace).filter(|batch| batch.count > *count) {
                rest.count -= count;
                rest.first_objects.retain(|object| !first_objects.contains(object));
                self.unannounced.insert(namespace.clone(), rest);
            }
        }
    }
}

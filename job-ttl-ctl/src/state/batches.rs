//! Collects the Jobs and pods that become overdue together.

use std::collections::BTreeSet;

use jiff::Timestamp;
use outrigger_common::{Context, ObjectRef, duration};

use super::key::Key;
use crate::{action::Delete, flags::BulkLimit, objects::finish::Kind};

/// Oldest first. None is empty, and an object is in at most one.
#[derive(Default)]
pub struct Batches(Vec<Batch>);

pub struct Batch {
    pub members: BTreeSet<Key>,
    /// The object that opened it.
    pub first: ObjectRef,
    pub opened: Timestamp,
    /// Until then, the next object that becomes overdue joins this batch and extends it.
    pub closes: Timestamp,
    /// It has had more objects than the threshold. Undoing part of a mistake does not release the rest.
    pub is_bulk: bool,
}

impl Batch {
    pub fn count(&self, kind: Kind) -> usize {
        self.members.iter().filter(|key| key.kind() == Some(kind)).count()
    }
}

impl Batches {
    pub fn of(&self, key: &Key) -> Option<&Batch> {
        self.0.iter().find(|batch| batch.members.contains(key))
    }

    pub fn bulk(&self) -> impl Iterator<Item = &Batch> {
        self.0.iter().filter(|batch| batch.is_bulk)
    }

    pub fn members(&self) -> impl Iterator<Item = &Key> {
        self.0.iter().flat_map(|batch| &batch.members)
    }

    /// Returns whether the object was in no batch before.
    pub fn add(&mut self, delete: &Delete, limit: BulkLimit, context: &Context) -> bool {
        let (key, now) = (Key::of(delete), context.now);
        if self.of(&key).is_some() {
            return false;
        }
        let open = self.0.pop_if(|batch| now < batch.closes);
        let mut batch = open.unwrap_or_else(|| Batch {
            members: BTreeSet::new(),
            first: delete.object.clone(),
            opened: now,
            closes: now,
            is_bulk: false,
        });
        batch.members.insert(key);
        batch.closes = if context.is_once() { Timestamp::MAX } else { duration::later(now, limit.window()) };
        batch.is_bulk |= batch.members.len() > limit.threshold;
        self.0.push(batch);
        true
    }

    /// Returns whether the object was in a batch.
    pub fn remove(&mut self, key: &Key) -> bool {
        let removed = self.0.iter_mut().any(|batch| batch.members.remove(key));
        self.0.retain(|batch| !batch.members.is_empty());
        removed
    }
}

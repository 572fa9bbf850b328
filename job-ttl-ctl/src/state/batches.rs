//! Groups the Jobs that become overdue together. It stays empty without `--bulk-threshold`.

use std::collections::BTreeSet;

use jiff::Timestamp;
use outrigger_common::{Name, ObjectRef, duration};

use crate::flags::BulkLimit;

/// Oldest first. None is empty, and a Job is in at most one.
#[derive(Default)]
pub struct Batches(Vec<Batch>);

pub struct Batch {
    pub jobs: BTreeSet<Name>,
    /// The Job that opened it.
    pub first: ObjectRef,
    pub opened: Timestamp,
    /// Until then, the next Job that becomes overdue joins this batch and extends it.
    pub closes: Timestamp,
    /// It has had more Jobs than the threshold. Undoing part of a mistake does not release the rest.
    pub is_bulk: bool,
}

impl Batches {
    pub fn of(&self, job: &Name) -> Option<&Batch> {
        self.0.iter().find(|batch| batch.jobs.contains(job))
    }

    pub fn bulk(&self) -> impl Iterator<Item = &Batch> {
        self.0.iter().filter(|batch| batch.is_bulk)
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Name> {
        self.0.iter().flat_map(|batch| &batch.jobs)
    }

    /// Returns whether the Job was in no batch before.
    pub fn add(&mut self, job: &ObjectRef, now: Timestamp, limit: BulkLimit) -> bool {
        if self.of(job.key()).is_some() {
            return false;
        }
        let open = self.0.pop_if(|batch| now < batch.closes);
        let mut batch = open.unwrap_or_else(|| Batch {
            jobs: BTreeSet::new(),
            first: job.clone(),
            opened: now,
            closes: now,
            is_bulk: false,
        });
        batch.jobs.insert(job.key().clone());
        batch.closes = duration::later(now, limit.window());
        batch.is_bulk |= batch.jobs.len() > limit.threshold;
        self.0.push(batch);
        true
    }

    /// Returns whether the Job was in a batch.
    pub fn remove(&mut self, job: &Name) -> bool {
        let removed = self.0.iter_mut().any(|batch| batch.jobs.remove(job));
        self.0.retain(|batch| !batch.jobs.is_empty());
        removed
    }
}

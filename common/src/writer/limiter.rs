//! Whether this process may write, and how often it may write to one object.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    time::Duration,
};

use tokio::{sync::watch, time::Instant};

use super::loops::Repairs;
use crate::{Cause, Error, leader::Leadership};

const STATUS_INTERVAL: Duration = Duration::from_secs(1);

/// What all the writers of a process share. An object is identified by a hash of its kind and name.
pub(crate) struct WriteLimiter {
    pub leadership: Leadership,
    pub(super) repairs: RefCell<Repairs>,
    pub(super) events_failing: Cell<bool>,
    statuses_written: RefCell<BTreeMap<u64, Instant>>,
    stopping: watch::Sender<bool>,
}

impl WriteLimiter {
    pub fn new(leadership: Leadership) -> Self {
        let (repairs, events_failing, statuses_written, stopping) = Default::default();
        Self { leadership, repairs, events_failing, statuses_written, stopping }
    }

    /// Ends every wait in [`unless_stopping`](Self::unless_stopping).
    pub fn stop(&self) {
        self.stopping.send_replace(true);
    }

    pub async fn unless_stopping<T>(&self, wait: impl Future<Output = T>) -> Option<T> {
        let mut stopping = self.stopping.subscribe();
        tokio::select! {
            biased;
            _ = stopping.wait_for(|stopping| *stopping) => None,
            waited = wait => Some(waited),
        }
    }

    pub(super) fn permit_status(&self, object: u64) -> Result<(), Error> {
        let mut written = self.statuses_written.borrow_mut();
        written.retain(|_, at| at.elapsed() < STATUS_INTERVAL);
        match written.get(&object) {
            Some(at) => Err(Error::new(Cause::Postponed, "the status was just written").until(*at + STATUS_INTERVAL)),
            None => Ok(()),
        }
    }

    pub(super) fn count_status(&self, object: u64) {
        self.statuses_written.borrow_mut().insert(object, Instant::now());
    }
}

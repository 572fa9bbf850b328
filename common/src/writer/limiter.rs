//! Whether this process may write, and how often it may write to one object.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    time::Duration,
};

use tokio::time::Instant;

use super::loops::Repairs;
use crate::{Cause, Error, leader::Leadership};

const STATUS_INTERVAL: Duration = Duration::from_secs(1);

/// What all the writers of a process share. An object is identified by a hash of its kind and name.
pub(crate) struct WriteLimiter {
    pub leadership: Leadership,
    pub(super) repairs: RefCell<Repairs>,
    pub(super) events_failing: Cell<bool>,
    statuses_written: RefCell<BTreeMap<u64, Instant>>,
}

impl WriteLimiter {
    pub fn new(leadership: Leadership) -> Self {
        let (repairs, events_failing, statuses_written) = Default::default();
        Self { leadership, repairs, events_failing, statuses_written }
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

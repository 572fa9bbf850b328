//! Live reads, shared between actions that fall due together.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    time::Duration,
};

use tokio::{sync::Mutex, time::Instant};

use super::{Engine, queue::Priority};
use crate::{Cause, Controller, Error, Source, types::Sequence};

/// How long a finished read goes on confirming the actions that were due when it began.
const SHELF_LIFE: Duration = Duration::from_secs(1);
const READS: usize = 5;

#[derive(Default)]
pub(super) struct Readings(RefCell<BTreeMap<Source, Rc<Mutex<Option<Reading>>>>>);

#[derive(Clone, Copy)]
struct Reading {
    sent_at: Sequence,
    answered: Instant,
}

impl Reading {
    fn is_fresh(self) -> bool {
        self.answered.elapsed() < SHELF_LIFE
    }
}

impl Readings {
    fn of(&self, scope: &Source) -> Rc<Mutex<Option<Reading>>> {
        let mut readings = self.0.borrow_mut();
        if let Some(reading) = readings.get(scope) {
            return reading.clone();
        }
        readings.retain(|_, slot| {
            Rc::strong_count(slot) > 1 || slot.try_lock().is_ok_and(|last| last.is_some_and(Reading::is_fresh))
        });
        readings.entry(scope.clone()).or_default().clone()
    }
}

impl<C: Controller> Engine<'_, C> {
    /// Brings the state up to date with a read of each source that began after `not_before`.
    pub(super) async fn confirm(&self, evidence: &[Source], not_before: Sequence) -> Result<(), Error> {
        for wanted in evidence {
            if !self.refresh(wanted, not_before).await? {
                return Err(Error::new(
                    Cause::Unavailable,
                    format!("cannot read {wanted} before the write, because it is not watched"),
                ));
            }
        }
        Ok(())
    }

    /// Returns whether any watch covers `wanted`.
    pub(super) async fn refresh(&self, wanted: &Source, not_before: Sequence) -> Result<bool, Error> {
        let reads = self.model.borrow().cache.reads_for(wanted);
        for (watched, scope) in &reads {
            let slot = self.readings.of(scope);
            let mut last = slot.lock().await;
            if last.is_some_and(|last| last.sent_at > not_before && last.is_fresh()) {
                continue;
            }
            let read = self.read(watched, scope).await;
            *last = Some(read.map_err(|error| error.context(format_args!("cannot read {scope} before the write")))?);
        }
        self.poke.notify_one();
        Ok(!reads.is_empty())
    }

    /// Reads again if, meanwhile, the watch showed an object that the read does not. It may be new,
    /// or it may be gone and the watch lagging.
    async fn read(&self, watched: &Source, scope: &Source) -> Result<Reading, Error> {
        for _ in 0..READS {
            let (sent_at, mut shown) = (Sequence::next(), BTreeSet::new());
            let read = self.connection.read(scope, |raw| {
                let mut model = self.model.borrow_mut();
                shown.insert(raw.metadata.name());
                model.cache.read(watched, &raw, sent_at);
                model.observe(Priority::Bulk);
            });
            read.await?;
            let mut model = self.model.borrow_mut();
            let conclusive = model.cache.end_read(watched, scope, sent_at, &shown);
            model.observe(Priority::Bulk);
            if conclusive {
                return Ok(Reading { sent_at, answered: Instant::now() });
            }
        }
        Err(Error::new(Cause::Unavailable, "objects keep appearing while they are read"))
    }
}

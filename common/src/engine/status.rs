//! What the engine tells the outside about itself.

use std::{collections::BTreeMap, time::Duration};

use super::{Engine, scheduler::Scheduler};
use crate::{
    Cause, Controller, Error, FailedWatch, Fatal, Mode, ObjectRef, Reason, WatchStatus,
    metrics::{
        ACTIVE_WORKERS, API_AVAILABLE, BUILD_INFO, CLOCK_SKEW, FINDINGS, Findings, Gauges, MAX_CONCURRENT, READY,
        WorkQueue,
    },
};

impl<C: Controller> Engine<'_, C> {
    /// Why `/readyz` fails, if it does.
    pub fn unready(&self) -> Option<String> {
        match self.model.borrow().cache.required_failure() {
            Some(watch) => Some(watch.to_string()),
            None => (!self.has_synced.get()).then(|| "the caches have not synced yet".to_owned()),
        }
    }

    pub fn scrape(&self) -> prometheus::Result<String> {
        let (model, name) = (self.model.borrow(), self.connection.program.name);
        let leading = self.limiter.leadership.holds();
        let mut gauges = Gauges::new(leading.then_some(&model.scheduler));
        gauges.add(&BUILD_INFO, [name, self.connection.program.version], 1);
        gauges.add(&READY, [name], self.unready().is_none());
        gauges.count(&ACTIVE_WORKERS, [name], model.processing().len());
        gauges.count(&MAX_CONCURRENT, [name], self.settings.concurrency);
        gauges.add(&CLOCK_SKEW, [name], self.connection.clock_skew().as_secs_f64());
        gauges.count(&WorkQueue::DEPTH, [name; 2], model.queue_depth());
        gauges.add(&WorkQueue::UNFINISHED_WORK, [name; 2], model.processing().sum::<Duration>().as_secs_f64());
        gauges.add(&WorkQueue::LONGEST_RUNNING, [name; 2], model.processing().max().unwrap_or_default().as_secs_f64());
        let mut available = BTreeMap::new();
        for (source, status) in &model.cache.statuses {
            *available.entry([&*source.resource.group, &*source.resource.plural]).or_insert(true) &= status.is_synced();
        }
        for (resource, available) in available {
            gauges.add(&API_AVAILABLE, resource, available);
        }
        if leading {
            for (reason, count) in model.scheduler.counts().iter().filter(|(_, count)| **count > 0) {
                gauges.count(&FINDINGS, [name, reason], *count);
            }
            self.controller.measure(&model.state, &mut gauges);
        }
        gauges.encode()
    }

    /// A required watch whose failure ends the run instead of being waited for.
    pub(super) fn fatal_failure(&self) -> Option<FailedWatch> {
        let model = self.model.borrow();
        // A report must not depend on which list was answered first.
        let is_listing = || model.cache.required().any(|(_, status)| *status == WatchStatus::Syncing);
        if self.settings.mode == Mode::Check && is_listing() {
            return None;
        }
        // Before the first sync, a refusal means that the flags made a bad request.
        let is_fatal = |error: &Error| model.fails_fast || (error.cause == Cause::Refused && !self.has_synced.get());
        model
            .cache
            .required()
            .filter_map(|(source, _)| model.cache.failure(source))
            .find(|watch| is_fatal(&watch.error))
    }

    /// Whether `run --once` did all that there was to do.
    pub fn succeeded(&self) -> Result<bool, Fatal> {
        let model = self.model.borrow();
        let blocked = model.scheduler.tracked().any(|tracked| tracked.blocked);
        let failures = || model.scheduler.tracked().filter_map(|tracked| tracked.failure());
        match failures().find(|error| error.cause == Cause::Forbidden) {
            Some(error) if blocked => {
                tracing::error!("{error}");
                Ok(false)
            }
            Some(error) => Err(error.clone().into()),
            None => Ok(!blocked && failures().next().is_none()),
        }
    }

    /// How many keys are being worked on or waited for.
    pub fn unfinished(&self) -> usize {
        let model = self.model.borrow();
        model.scheduler.awaited() + model.processing().len()
    }
}

impl<Key: Clone + Ord> Findings for Scheduler<Key> {
    fn all(&self) -> Vec<(&ObjectRef, Reason)> {
        self.tracked().filter(|tracked| tracked.counts).map(|tracked| (&tracked.object, tracked.reason)).collect()
    }

    fn count(&self, reason: Reason) -> usize {
        self.counts().get(reason.as_str()).copied().unwrap_or_default()
    }
}

//! What the engine tells the outside about itself.

use std::collections::{BTreeMap, BTreeSet};

use super::Engine;
use crate::{
    Cause, Controller, Fatal, Resource, Source, WatchStatus,
    metrics::{ACTIVE_WORKERS, API_AVAILABLE, BUILD_INFO, FINDINGS, Gauges, READY},
    text,
};

impl<C: Controller> Engine<'_, C> {
    /// Why `/readyz` fails, if it does.
    pub fn unready(&self) -> Option<String> {
        match self.model.borrow().cache.first_failure() {
            Some((source, error)) => Some(format!("cannot read {source}: {error}")),
            None => (!self.has_synced.get()).then(|| "the first lists are under way".to_owned()),
        }
    }

    pub fn scrape(&self, version: &str) -> prometheus::Result<String> {
        let (model, name) = (self.model.borrow(), self.desk.name);
        let leading = self.desk.leadership.holds();
        let mut gauges = Gauges::new(model.scheduler.tracked().filter(|tracked| leading && tracked.counts).collect());
        gauges.add(&BUILD_INFO, [name, version], 1);
        gauges.add(&READY, [name], self.unready().is_none());
        gauges.count(&ACTIVE_WORKERS, [name], model.processing());
        let mut available = BTreeMap::new();
        for (source, status) in &model.cache.statuses {
            *available.entry([&*source.resource.group, &*source.resource.plural]).or_insert(true) &= status.is_synced();
        }
        for (resource, available) in available {
            gauges.add(&API_AVAILABLE, resource, available);
        }
        for (_, reason) in gauges.findings() {
            gauges.add(&FINDINGS, [name, reason], 1);
        }
        if leading {
            self.controller.measure(&model.state, &mut gauges);
        }
        gauges.encode()
    }

    /// A required watch whose failure ends the process instead of being waited out.
    pub(super) fn fatal_failure(&self) -> Option<Fatal> {
        let model = self.model.borrow();
        model.cache.required().find_map(|(source, status)| match status {
            // Before the first sync, a refusal means that the flags made a bad request.
            WatchStatus::Failing(error)
                if model.fails_fast || (error.cause == Cause::Refused && !self.has_synced.get()) =>
            {
                Some(format!("cannot read {source}: {error}").into())
            }
            _ => None,
        })
    }

    /// A list in a namespace that does not exist is empty, so a typo would look like good health.
    pub async fn warn_of_missing_namespaces(&self) {
        let watched: BTreeSet<_> =
            self.model.borrow().cache.required().filter_map(|(source, _)| source.namespace.clone()).collect();
        for namespace in watched {
            if self.desk.connection.get(&Source::all(Resource::NAMESPACES), &namespace).await == Ok(None) {
                tracing::warn!("there is no namespace {}", text::quoted(&namespace));
            }
        }
    }

    /// Whether `run --once` did all that there was to do.
    pub fn succeeded(&self) -> Result<bool, Fatal> {
        let model = self.model.borrow();
        let blocked = model.scheduler.tracked().any(|tracked| tracked.blocked);
        let failures = || model.scheduler.tracked().filter_map(|tracked| tracked.failure());
        match failures().find(|error| error.cause == Cause::MissingRight) {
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
        model.scheduler.awaited() + model.processing()
    }
}

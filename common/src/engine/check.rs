//! One read-only pass.

use std::{collections::BTreeSet, future::pending};

use jiff::Timestamp;

use super::{Engine, Settings};
use crate::{Connection, Context, Controller, Mode, Report, Source, WatchStatus, kinds, leader::Leadership};

/// Lists what `controller` watches, and plans every key. It only reads.
///
/// The plans take `now` for the present. Pass `None` for the API server's time.
pub async fn check<C: Controller>(
    controller: &C,
    connection: &Connection,
    now: impl Into<Option<Timestamp>>,
) -> Report {
    let engine = Engine::listed(controller, connection, now.into(), false).await;
    let mut report = engine.report();
    if report.required_failure().is_none() {
        report.missing_namespaces = engine.missing_namespaces().await;
    }
    report
}

/// Like [`check`], but also lets `read` look at the state. No watch is required, because a partial answer is still of
/// use when the report says what it lacks.
pub async fn load<C: Controller, T>(
    controller: &C,
    connection: &Connection,
    now: Timestamp,
    read: impl FnOnce(&C::State, &Context) -> T,
) -> (T, Report) {
    let engine = Engine::listed(controller, connection, Some(now), true).await;
    let model = engine.model.borrow();
    (read(&model.state, &Context::at(now).with_watches(&model.cache.statuses)), engine.report())
}

impl<'c, C: Controller> Engine<'c, C> {
    async fn listed(controller: &'c C, connection: &Connection, now: Option<Timestamp>, is_partial: bool) -> Self {
        let settings = Settings { mode: Mode::Check, once: true, concurrency: 0, now };
        let engine = Self::new(controller, settings, connection.clone(), Leadership::new(false));
        engine.model.borrow_mut().requires_no_watch = is_partial;
        engine.run(pending()).await;
        engine
    }

    fn report(&self) -> Report {
        let model = self.model.borrow();
        let now = model.now();
        let mut report = Report::new(if model.can_plan() { model.explain(now) } else { Vec::new() }, now);
        report.nothing_to_check = self.controller.nothing_to_check(&model.state);
        report.failed_reads = self.controller.failed_reads(&model.state);
        for (source, status) in &model.cache.statuses {
            report.failed_watches.extend(model.cache.failure(source));
            report.not_installed.extend((*status == WatchStatus::Absent).then(|| source.clone()));
        }
        report
    }

    async fn missing_namespaces(&self) -> Vec<String> {
        let watched: BTreeSet<_> =
            self.model.borrow().cache.required().filter_map(|(source, _)| source.namespace.clone()).collect();
        let (connection, mut missing) = (self.connection.clone().with_retries(), Vec::new());
        for namespace in watched {
            if connection
                .get(&Source::all(kinds::NAMESPACES.metadata_only()), &namespace)
                .await
                .is_ok_and(|found| found.is_none())
            {
                missing.push(namespace.to_string());
            }
        }
        missing
    }
}

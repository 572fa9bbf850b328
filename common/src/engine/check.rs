//! One read-only pass.

use std::{collections::BTreeSet, future::pending};

use jiff::Timestamp;

use super::{Engine, Settings};
use crate::{Connection, Controller, Mode, Report, Resource, Source, WatchStatus, leader::Leadership};

/// Lists what `controller` watches, and plans every key. It only reads.
///
/// The plans take `now` for the present. Pass `None` for the API server's time.
pub async fn check<C: Controller>(
    controller: &C,
    connection: &Connection,
    now: impl Into<Option<Timestamp>>,
) -> Report {
    let settings = Settings { mode: Mode::Check, once: true, concurrency: 0, now: now.into() };
    let engine = Engine::new(controller, settings, connection.clone(), Leadership::new(false));
    engine.run(pending()).await;
    let mut report = engine.report();
    if report.required_failure().is_none() {
        report.missing_namespaces = engine.missing_namespaces().await;
    }
    report
}

impl<C: Controller> Engine<'_, C> {
    fn report(&self) -> Report {
        let model = self.model.borrow();
        let now = model.now();
        let mut report = Report::new(if model.can_plan() { model.explain(now) } else { Vec::new() }, now);
        report.nothing_to_check = self.controller.nothing_to_check(&model.state);
        for (source, status) in &model.cache.statuses {
            report.failed_watches.extend(model.cache.failure(source));
            report.not_installed.extend((*status == WatchStatus::Absent).then(|| source.clone()));
        }
        report
    }

    async fn missing_namespaces(&self) -> Vec<String> {
        let watched: BTreeSet<_> =
            self.model.borrow().cache.required().filter_map(|(source, _)| source.namespace.clone()).collect();
        let mut missing = Vec::new();
        for namespace in watched {
            if self
                .connection
                .get(&Source::all(Resource::NAMESPACES), &namespace)
                .await
                .is_ok_and(|found| found.is_none())
            {
                missing.push(namespace.to_string());
            }
        }
        missing
    }
}

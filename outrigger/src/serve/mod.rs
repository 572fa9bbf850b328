//! Runs the checks on a schedule, and serves the last result.

mod child;
mod metrics;
mod run;

use std::{cell::RefCell, time::Duration};

use http::StatusCode;
use jiff::Timestamp;
use outrigger_common::{Fatal, PortFlags, duration, termination, text};
use tokio::time::{Instant, MissedTickBehavior};

use self::metrics::Latest;
pub use self::{child::CHILD_FLAG, run::Run};
use crate::report::Check;

pub struct Schedule {
    pub interval: Duration,
    pub checks: Vec<Check>,
    pub serves_report: bool,
}

pub async fn until_terminated(schedule: &Schedule, ports: &PortFlags) -> Result<(), Fatal> {
    let (terminated, ports) = (termination()?, ports.listen().await?);
    tracing::info!(
        version = env!("CARGO_PKG_VERSION"),
        interval = duration::human(schedule.interval),
        "outrigger started"
    );
    let latest = RefCell::new(None::<Latest>);
    let scrape = || metrics::gauges(latest.borrow().as_ref(), schedule.interval).encode();
    let unready = || latest.borrow().is_none().then(|| "the first run has not finished".to_owned());
    let report = |path: &str| {
        (schedule.serves_report && path == "/report.json").then(|| {
            match latest.borrow().as_ref().and_then(|latest| latest.run.report.clone()) {
                Some(json) => (StatusCode::OK, json),
                None => (StatusCode::SERVICE_UNAVAILABLE, "there is no report; see the log\n".to_owned()),
            }
        })
    };
    tokio::select! {
        () = terminated => {}
        () = ports.serve(&scrape, &unready, &report) => {}
        () = run_for_ever(schedule, &latest) => {}
    }
    Ok(())
}

async fn run_for_ever(schedule: &Schedule, latest: &RefCell<Option<Latest>>) {
    let mut ticks = tokio::time::interval(schedule.interval);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        let started = Instant::now();
        let run = child::run()
            .await
            .unwrap_or_else(|error| Run::failed(&schedule.checks, &text::printable(&error.to_string())));
        run.log();
        latest.replace(Some(Latest { run, ended: Timestamp::now(), took: started.elapsed() }));
    }
}

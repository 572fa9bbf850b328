//! `check`, `run --once` and `run`: three ways to start and end the same engine.

use std::{
    future::pending,
    io::{self, IsTerminal},
    process::ExitCode,
    rc::Rc,
    time::{Duration, Instant},
};

use http::StatusCode;
use jiff::Timestamp;
use tokio::signal::unix::{SignalKind, signal};

use super::{CheckOptions, RunOptions, Shell, flags::Output, print, report::Report, serve};
use crate::{
    Controller, Fatal, Mode, duration,
    engine::{End, Engine, Settings},
    leader::{LeaderElector, Leadership},
    metrics::SHARED,
    text,
    writer::Desk,
};

impl Shell {
    /// One read-only pass. Exits 1 if there are findings.
    pub async fn check<C: Controller>(self, controller: C, options: CheckOptions) -> Result<ExitCode, Fatal> {
        let desk = Rc::new(Desk::new(self.program.name, self.connect().await?, Leadership::new(false)));
        let engine = Engine::new(&controller, Settings { mode: Mode::Check, once: true, concurrency: 0 }, desk);
        engine.run(pending()).await?;
        engine.warn_of_missing_namespaces().await;
        let now = Timestamp::now();
        let report = Report::new(engine.explain(now), options.verbose, now);
        print(&match options.output {
            Output::Table => report.table(),
            Output::Json => report.json()?,
        })?;
        Ok(exit_code(report.is_clean()))
    }

    /// Repairs until SIGTERM or, with `--once`, until nothing is left to wait for.
    pub async fn run<C: Controller>(self, controller: C, options: RunOptions) -> Result<ExitCode, Fatal> {
        let terminated = termination()?;
        let elected = options.leader_elect && !options.once && !options.dry_run;
        let desk = Rc::new(Desk::new(self.program.name, self.connect().await?, Leadership::new(elected)));
        let mode = if options.dry_run { Mode::DryRun } else { Mode::Run };
        let settings = Settings { mode, once: options.once, concurrency: options.concurrency.into() };
        let engine = Engine::new(&controller, settings, desk.clone());
        if options.once {
            return once(&engine, options.timeout, terminated).await;
        }
        let elector = elected.then(|| {
            let namespace =
                options.leader_election_namespace.as_deref().unwrap_or(desk.connection.client().default_namespace());
            let name = options.leader_election_id.as_deref().unwrap_or(desk.name);
            LeaderElector::new(&desk, namespace.to_owned(), name.to_owned())
        });
        self.forever(&engine, &options, elector, terminated).await
    }

    async fn forever<C: Controller>(
        &self,
        engine: &Engine<'_, C>,
        options: &RunOptions,
        mut elector: Option<LeaderElector<'_>>,
        terminated: impl Future<Output = ()>,
    ) -> Result<ExitCode, Fatal> {
        SHARED.start_at_zero(self.program.name);
        let metrics_port = serve::listen(options.metrics_bind_address, "--metrics-bind-address").await?;
        let probes_port = serve::listen(options.health_probe_bind_address, "--health-probe-bind-address").await?;
        tracing::info!(version = self.program.version, dry_run = options.dry_run, "{} started", self.program.name);
        let metrics = |path: &str| {
            (path == "/metrics").then(|| match engine.scrape(self.program.version) {
                Ok(text) => (StatusCode::OK, text),
                Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
            })
        };
        let probes = |path: &str| match (path, engine.unready()) {
            ("/readyz", Some(why)) => Some((StatusCode::SERVICE_UNAVAILABLE, why + "\n")),
            ("/readyz" | "/healthz", _) => Some((StatusCode::OK, "ok\n".to_owned())),
            _ => None,
        };
        let election = async {
            if let Some(elector) = &mut elector {
                elector.run().await;
            }
        };
        let background = async {
            tokio::join!(serve::serve(metrics_port, &metrics), serve::serve(probes_port, &probes), election);
            pending().await
        };
        let end = tokio::select! {
            end = engine.run(terminated) => end,
            never = background => never,
        };
        if let Some(elector) = &mut elector {
            elector.release().await;
        }
        end.map(|_| ExitCode::SUCCESS)
    }
}

async fn once<C: Controller>(
    engine: &Engine<'_, C>,
    timeout: Duration,
    terminated: impl Future<Output = ()>,
) -> Result<ExitCode, Fatal> {
    let stop = async {
        tokio::select! {
            () = terminated => tracing::error!("interrupted before the work was done"),
            () = tokio::time::sleep(timeout) => tracing::error!("not done after {}; raise --timeout", duration::human(timeout)),
            () = show_progress(engine, timeout), if io::stderr().is_terminal() => {}
        }
    };
    let finished = engine.run(stop).await? == End::Finished;
    let succeeded = engine.succeeded()? && finished;
    if io::stderr().is_terminal() {
        tracing::info!("{}", if succeeded { "nothing is left to do now" } else { "some repairs were not made" });
    }
    Ok(exit_code(succeeded))
}

async fn show_progress<C: Controller>(engine: &Engine<'_, C>, timeout: Duration) {
    let started = Instant::now();
    tokio::time::sleep(Duration::from_secs(1)).await;
    loop {
        let left = duration::human(timeout.saturating_sub(started.elapsed()));
        let work = text::counted(engine.unfinished(), "repair is", "repairs are");
        tracing::info!("{work} under way or waiting to fall due; --timeout in {left}");
        tokio::time::sleep(Duration::from_secs(10)).await;
    }
}

/// Listens from now on, so that a signal during start-up is not fatal.
fn termination() -> io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

fn exit_code(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

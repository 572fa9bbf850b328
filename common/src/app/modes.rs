//! `check`, `run --once` and `run`: three ways to start and end the same engine.

use std::{
    future::pending,
    io::{self, IsTerminal},
    process::ExitCode,
    time::Duration,
};

use tokio::time::Instant;

use super::{App, CheckOptions, RunOptions, flags::Output};
use crate::{
    Controller, Fatal, Mode, check, duration,
    engine::{End, Engine, Settings},
    leader::{LeaderElector, Leadership},
    manifest::print_text,
    text,
};

impl App {
    /// One read-only pass. Exits 1 if there are findings.
    pub async fn check<C: Controller>(self, controller: C, options: CheckOptions) -> Result<ExitCode, Fatal> {
        for variable in &self.unknown_variables {
            tracing::warn!("{variable}");
        }
        let report = check(&controller, &self.connect()?, None).await;
        if let Some(watch) = report.required_failure() {
            return Err(watch.to_string().into());
        }
        for watch in &report.failed_watches {
            tracing::warn!("{watch}");
        }
        for source in &report.not_installed {
            tracing::info!("{} is not installed in this cluster", source.resource());
        }
        for namespace in &report.missing_namespaces {
            tracing::warn!("there is no namespace {}", text::quoted(namespace));
        }
        for finding in report.left_alone.iter().filter(|finding| finding.logged) {
            let (kind, name) = (&*finding.object.resource().kind, text::printable(finding.object.name()));
            tracing::info!(kind, name, reason = finding.reason.as_str(), "{}", finding.note());
        }
        print_text(&match options.output {
            Output::Table => report.table(options.verbose),
            Output::Json => {
                report.nothing_to_check.inspect(|why| tracing::info!("{why}"));
                report.json(options.verbose)?
            }
        })?;
        Ok(exit_code(report.findings.is_empty()))
    }

    /// Repairs until SIGTERM or, with `--once`, until nothing is left to wait for.
    pub async fn run<C: Controller>(self, controller: C, options: RunOptions) -> Result<ExitCode, Fatal> {
        // Ignoring `OUTRIGGER_DRYRUN` or `OUTRIGGER_SKIP_NAMESPACE` would write where the user meant to prevent it.
        if let Some(variable) = self.unknown_variables.first() {
            return Err(format!("{variable}; rename or unset it").into());
        }
        let terminated = termination()?;
        let elected = options.leader_elect && !options.once && !options.dry_run;
        let connection = self.connect()?;
        let mode = if options.dry_run { Mode::DryRun } else { Mode::Run };
        let settings = Settings { mode, once: options.once, concurrency: options.concurrency.into(), now: None };
        let engine = Engine::new(&controller, settings, connection.clone(), Leadership::new(elected));
        if options.once {
            return once(&engine, options.timeout, terminated).await;
        }
        connection.start_metrics_at_zero();
        let elector = elected.then(|| {
            let namespace = options.leader_election_namespace.as_deref().unwrap_or(connection.default_namespace());
            let name = options.leader_election_id.as_deref().unwrap_or(self.program.name);
            LeaderElector::new(&connection, engine.leadership(), namespace.to_owned(), name.to_owned())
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
        let ports = options.ports.listen().await?;
        tracing::info!(version = self.program.version, dry_run = options.dry_run, "{} started", self.program.name);
        let (scrape, unready) = (|| engine.scrape(), || engine.unready());
        let election = async {
            if let Some(elector) = &mut elector {
                elector.run().await;
            }
        };
        let background = async {
            tokio::join!(ports.serve(&scrape, &unready, &|_| None), election);
            pending().await
        };
        let end = tokio::select! {
            end = engine.run(terminated) => end,
            never = background => never,
        };
        if let Some(elector) = &mut elector {
            elector.release().await;
        }
        is_finished(end).map(|_| ExitCode::SUCCESS)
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
            () = tokio::time::sleep(timeout) => tracing::error!("not done after {}; raise --timeout", duration::of_flag(timeout)),
            () = show_progress(engine, timeout), if io::stderr().is_terminal() => {}
        }
    };
    let finished = is_finished(engine.run(stop).await)?;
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
        tracing::info!("{work} in progress or not due yet; --timeout expires in {left}");
        tokio::time::sleep(Duration::from_secs(10)).await;
    }
}

/// Listens from now on, so that a signal during start-up is not fatal.
#[cfg(unix)]
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

fn is_finished(end: End) -> Result<bool, Fatal> {
    match end {
        End::Finished => Ok(true),
        End::Stopped => Ok(false),
        End::Failed(watch) => Err(watch.to_string().into()),
    }
}

fn exit_code(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

//! The process around a controller: arguments, logging, the kubeconfig and exit codes.

mod flags;
mod modes;
mod report;
mod serve;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind};
use kube::{
    Config,
    config::{KubeConfigOptions, Kubeconfig},
};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{Layer, filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

pub use self::flags::{CheckOptions, Namespaces, RunOptions, enum_flag, namespace_name};
use self::flags::{GlobalFlags, LogFormat};
use crate::{Fatal, client::Connection, text};

/// Who is running. Make one with [`program!`](crate::program).
#[derive(Clone, Copy)]
pub struct Program {
    /// Also the field manager, the start of the User-Agent and the `controller` label.
    pub name: &'static str,
    pub version: &'static str,
    pub about: &'static str,
}

/// The [`Program`] that the calling package's manifest describes.
#[macro_export]
macro_rules! program {
    () => {
        $crate::Program {
            name: env!("CARGO_PKG_NAME"),
            version: env!("CARGO_PKG_VERSION"),
            about: env!("CARGO_PKG_DESCRIPTION"),
        }
    };
}

/// Runs a controller in one of the standard modes. It connects only when asked to.
pub struct Shell {
    program: Program,
    flags: GlobalFlags,
}

#[derive(Parser)]
struct Arguments<Command: Subcommand> {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: GlobalFlags,
}

/// Parses the arguments and calls `dispatch`. Any error becomes one line and exit code 2.
pub fn main<Command: Subcommand>(
    program: Program,
    dispatch: impl AsyncFnOnce(Command, Shell) -> Result<ExitCode, Fatal>,
) -> ExitCode {
    let grammar = grammar::<Command>(program);
    let strays = flags::stray_variables(&grammar);
    let outcome = parse(grammar).and_then(|Arguments { command, flags }| {
        start_logging(&flags);
        for variable in strays {
            tracing::warn!("{} is set, but {} has no such flag", text::printable(&variable), program.name);
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(dispatch(command, Shell { program, flags }));
        // A name lookup that hangs must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: {}", text::printable(&error.to_string()));
        ExitCode::from(2)
    })
}

fn grammar<Command: Subcommand>(program: Program) -> clap::Command {
    let command = Arguments::<Command>::command().name(program.name).bin_name(program.name).version(program.version);
    let variables = "Each flag is also a variable: --log-level is OUTRIGGER_LOG_LEVEL.";
    flags::with_conventions(command.about(program.about).long_about(None).after_help(variables))
}

fn parse<Command: Subcommand>(grammar: clap::Command) -> Result<Arguments<Command>, Fatal> {
    let matches = grammar.try_get_matches();
    matches.and_then(|matches| Arguments::from_arg_matches(&matches)).map_err(|error| {
        if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
            error.exit();
        }
        let text = error.to_string();
        let paragraphs = text.trim_start_matches("error: ").split("\n\n");
        let causes = paragraphs.take_while(|part| !part.starts_with("Usage:") && !part.starts_with("For more"));
        let causes: Vec<_> = causes.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        format!("{}; see --help", causes.join("; ")).into()
    })
}

fn start_logging(flags: &GlobalFlags) {
    // The libraries repeat, at every retry, what we say once.
    let libraries = if flags.log_level == LevelFilter::TRACE { LevelFilter::DEBUG } else { LevelFilter::OFF };
    let targets = ["hyper", "kube", "rustls", "tower"].map(|library| (library, libraries));
    let filter = Targets::new().with_default(flags.log_level).with_targets(targets);
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    let lines = match flags.log_format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed(),
    };
    tracing_subscriber::registry().with(filter).with(lines).init();
}

/// A reader that has seen enough, such as `head`, is no error.
pub(crate) fn print(text: &str) -> Result<(), Fatal> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

impl Shell {
    async fn connect(&self) -> Result<Connection, Fatal> {
        let config = self
            .config()
            .await
            .map_err(|error| format!("no cluster to talk to: {error}; check --kubeconfig, KUBECONFIG and --context"))?;
        Connection::connect(config, self.program, self.flags.kube_api_qps, self.flags.request_timeout)
    }

    /// A kubeconfig that was named and is broken never falls back to the pod's own cluster.
    async fn config(&self) -> Result<Config, Fatal> {
        let options = KubeConfigOptions { context: self.flags.context.clone(), ..KubeConfigOptions::default() };
        let is_set = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
        Ok(match &self.flags.kubeconfig {
            Some(path) => Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?,
            None if is_set("KUBECONFIG") || options.context.is_some() || !is_set("KUBERNETES_SERVICE_HOST") => {
                Config::from_kubeconfig(&options).await?
            }
            None => Config::infer().await?,
        })
    }
}

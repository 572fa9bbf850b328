//! The process around a controller: arguments, logging, the kubeconfig and exit codes.

mod flags;
mod modes;
mod serve;
mod variables;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{Layer, filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

pub use self::flags::{CheckOptions, Namespaces, RunOptions, enum_flag, namespace_name};
use self::{
    flags::{GlobalFlags, LogFormat},
    variables::StrayVariable,
};
use crate::{Connection, Fatal, Program, kubeconfig, text};

/// Runs a controller in one of the standard modes. It connects only when asked to.
pub struct Shell {
    program: Program,
    flags: GlobalFlags,
    strays: Vec<StrayVariable>,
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
    let strays = variables::strays(&grammar);
    let outcome = parse(&grammar).and_then(|(Arguments { command, flags }, warnings)| {
        start_logging(&flags);
        for StrayVariable { name, .. } in &strays {
            tracing::warn!("{} is set, but {} has no such flag", text::printable(name), program.name);
        }
        for warning in warnings {
            tracing::warn!("{warning}");
        }
        prefer_x25519();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(dispatch(command, Shell { program, flags, strays }));
        // A name lookup that hangs must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: {}", text::printable(&error.to_string()));
        ExitCode::from(2)
    })
}

/// rustls offers P-384 first, which costs both ends of a TLS handshake many times as much. Go prefers X25519 too.
#[expect(deprecated, reason = "ring is the provider that kube uses anyway; it lacks post-quantum key exchange")]
fn prefer_x25519() {
    let mut provider = rustls::crypto::ring::default_provider();
    provider.kx_groups.sort_by_key(|group| group.name() != rustls::NamedGroup::X25519);
    // It fails only if the program has chosen a provider itself.
    let _ = provider.install_default();
}

fn grammar<Command: Subcommand>(program: Program) -> clap::Command {
    let command = Arguments::<Command>::command().name(program.name).bin_name(program.name).version(program.version);
    let variables =
        "You can also set each flag with an environment variable, such as OUTRIGGER_LOG_LEVEL for --log-level.";
    flags::with_conventions(command.about(program.about).long_about(None).after_help(variables))
}

/// Also returns warnings, which have to wait until logging has started.
fn parse<Command: Subcommand>(grammar: &clap::Command) -> Result<(Arguments<Command>, Vec<String>), Fatal> {
    let matches = grammar.clone().try_get_matches();
    let parsed = matches.and_then(|matches| {
        Ok((Arguments::from_arg_matches(&matches)?, flags::ambiguous_durations(grammar, &matches)))
    });
    parsed.map_err(|error| {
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
    // The libraries would log an error at every retry, and we already log it once.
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

impl Shell {
    /// Ignoring `OUTRIGGER_DRYRUN` or `OUTRIGGER_NAMESPACES` would write where the user meant to prevent it.
    fn refuse_misspelt_variables(&self) -> Result<(), Fatal> {
        match self.strays.iter().find_map(|stray| Some((&stray.name, stray.meant.as_ref()?))) {
            Some((name, meant)) => Err(format!("{name} is probably meant to be {meant}; rename or unset it").into()),
            None => Ok(()),
        }
    }

    async fn connect(&self) -> Result<Connection, Fatal> {
        let GlobalFlags { kubeconfig: path, context, kube_api_qps, request_timeout, .. } = &self.flags;
        let config = kubeconfig::config(path.as_deref(), context.as_deref())
            .await
            .map_err(|error| format!("no cluster to talk to: {error}; check --kubeconfig, KUBECONFIG and --context"))?;
        Connection::new(config, self.program, *kube_api_qps, *request_timeout)
    }
}

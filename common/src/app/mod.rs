//! The process around a controller: arguments, logging, the kubeconfig and exit codes.

mod command_line;
mod flags;
mod logging;
mod modes;
mod serve;
mod variables;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Subcommand, error::ErrorKind};

use self::{
    command_line::{Arguments, CommandLine},
    flags::GlobalFlags,
    variables::UnknownVariable,
};
pub use self::{
    command_line::{causes, cumulative, parse_run},
    flags::{CheckOptions, Namespaces, RunOptions, enum_flag, namespace_name},
    logging::LogFlags,
    modes::termination,
    serve::{PortFlags, Ports},
    variables::Variables,
};
use crate::{Connection, Fatal, Program, kubeconfig, text};

/// Runs a controller in one of the standard modes. It connects only when asked to.
pub struct App {
    program: Program,
    flags: GlobalFlags,
    unknown_variables: Vec<UnknownVariable>,
}

/// Parses the arguments and calls `dispatch`. Any error becomes one line and exit code 2.
pub fn main<Command: Subcommand>(
    program: Program,
    dispatch: impl AsyncFnOnce(Command, App) -> Result<ExitCode, Fatal>,
) -> ExitCode {
    let outcome = parse::<Command>(program).and_then(|CommandLine { arguments, unknown, overridden }| {
        let Arguments { command, flags } = arguments;
        flags.log.start();
        for variable in overridden {
            tracing::warn!("{variable} is ignored, because its flag is set too");
        }
        prefer_x25519();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(dispatch(command, App { program, flags, unknown_variables: unknown }));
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

fn parse<Command: Subcommand>(program: Program) -> Result<CommandLine<Command>, Fatal> {
    let grammar = Arguments::<Command>::command().name(program.name).bin_name(program.name).version(program.version);
    let hint = "You can also set each flag with an environment variable, such as OUTRIGGER_LOG_LEVEL for --log-level.";
    let grammar = grammar.about(program.about).long_about(None).after_help(hint);
    CommandLine::parse(grammar, std::env::args_os().collect(), &variables::of_process()).map_err(|error| {
        if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
            error.exit();
        }
        format!("{}; see --help", command_line::causes(&error)).into()
    })
}

impl App {
    fn connect(&self) -> Result<Connection, Fatal> {
        let GlobalFlags { kubeconfig: path, context, kube_api_qps, request_timeout, .. } = &self.flags;
        let mut config = kubeconfig::config(path.as_deref(), context.as_deref())
            .map_err(|error| format!("no cluster to talk to: {error}; check --kubeconfig, KUBECONFIG and --context"))?;
        // The images have no gzip. A build beside the CLI has, and must behave as they do.
        config.disable_compression = true;
        Connection::new(config, self.program, *kube_api_qps, *request_timeout)
    }
}

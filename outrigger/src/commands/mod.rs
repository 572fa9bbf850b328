//! The command line.

mod check;
mod completion;
mod rbac;

use std::{
    env,
    io::{self, Write},
    path::Path,
    process::ExitCode,
    thread,
};

use clap::{CommandFactory, FromArgMatches, Parser};
use outrigger_common::{Fatal, text};

use crate::contexts::ConnectionFlags;

/// Room for the YAML parser at the limit on nesting. The main thread has only 1 MiB on Windows.
const STACK_SIZE: usize = 64 << 20;

const EXAMPLES: &str = "\
Examples:
  outrigger check                            # the current context
  outrigger check --all-contexts             # every cluster in the kubeconfig
  outrigger check --from must-gather.tar.gz  # a snapshot, with no cluster";

#[derive(Parser)]
#[command(name = "outrigger", version, about, long_about = None, after_help = EXAMPLES, args_override_self = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection: ConnectionFlags,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Report what is stuck, how to fix it, and what could not be checked. Changes nothing
    #[command(after_help = check::EXAMPLES)]
    Check(check::Flags),
    /// Print a read-only ClusterRole for this command, from the cluster's discovery. Changes nothing
    #[command(after_help = rbac::EXAMPLES)]
    Rbac,
    /// Print a completion script for a shell
    #[command(after_help = completion::EXAMPLES)]
    Completion { shell: clap_complete::Shell },
}

/// Any error that leaves nothing to report becomes one line and exit code 2.
pub fn main() -> ExitCode {
    let run = || dispatch().unwrap_or_else(|error| fail(&error.to_string()));
    match thread::Builder::new().stack_size(STACK_SIZE).spawn(run) {
        Ok(running) => running.join().unwrap_or(ExitCode::from(2)),
        Err(error) => fail(&error.to_string()),
    }
}

fn dispatch() -> Result<ExitCode, Fatal> {
    let matches = Arguments::command().bin_name(invoked_as()).get_matches();
    let Arguments { command, connection } = Arguments::from_arg_matches(&matches)?;
    match command {
        Command::Check(flags) => check::run(flags, &connection),
        Command::Rbac => rbac::run(&connection).map(|()| ExitCode::SUCCESS),
        Command::Completion { shell } => completion::run(shell, Arguments::command()).map(|()| ExitCode::SUCCESS),
    }
}

/// kubectl runs a program named `kubectl-outrigger` as its plugin.
fn invoked_as() -> &'static str {
    let program = env::args_os().next().unwrap_or_default();
    let is_plugin = Path::new(&program).file_stem().is_some_and(|name| name == "kubectl-outrigger");
    if is_plugin { "kubectl outrigger" } else { "outrigger" }
}

fn fail(why: &str) -> ExitCode {
    let _ = writeln!(io::stderr(), "error: {}", text::printable(why));
    ExitCode::from(2)
}

//! The command line.

mod check;
mod completion;
mod impact;
mod rbac;
mod resource_type;
mod serve;
mod subject;
mod uninstall;
mod unstick;
mod why;

use std::{
    io::{self, Write},
    process::ExitCode,
    thread,
    time::Duration,
};

use clap::{CommandFactory, FromArgMatches, Parser};
use outrigger_common::{Fatal, text};
use outrigger_snapshot::STACK_SIZE;

use crate::{contexts::ConnectionFlags, fix, reader::Origin};

const EXAMPLES: &str = "\
Examples:
  outrigger check                            # the current context
  outrigger check --all-contexts             # every cluster in the kubeconfig
  outrigger check --from must-gather.tar.gz  # a snapshot, with no cluster
  outrigger why namespace/shop               # what a deletion waits for
  outrigger why deployment/web               # why its pods are not ready";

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
    /// Run the checks again and again, and serve the results as Prometheus metrics. Changes nothing
    #[command(after_help = serve::EXAMPLES)]
    Serve(serve::Flags),
    /// Explain why an object is stuck, down to the root cause. Changes nothing
    #[command(after_help = why::EXAMPLES)]
    Why(why::Flags),
    /// Finish a stuck deletion by removing the blockers that uninstalled software left behind
    #[command(after_help = unstick::EXAMPLES)]
    Unstick(unstick::Flags),
    /// Remove an operator in an order that leaves nothing stuck
    #[command(after_help = uninstall::EXAMPLES)]
    Uninstall(uninstall::Flags),
    /// Preview a deletion, or the connections that a change to your manifests would open or close. Changes nothing
    #[command(after_help = impact::EXAMPLES)]
    Impact(impact::Flags),
    /// Print a read-only ClusterRole that lets outrigger check this cluster. Changes nothing
    #[command(after_help = rbac::EXAMPLES)]
    Rbac(rbac::Flags),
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
    let matches = Arguments::command().bin_name(fix::invoked_as()).get_matches();
    let Arguments { command, connection } = Arguments::from_arg_matches(&matches)?;
    match command {
        Command::Check(flags) => check::run(flags, &connection),
        Command::Serve(flags) => serve::run(flags, &connection).map(|()| ExitCode::SUCCESS),
        Command::Why(flags) => why::run(&flags, &connection).map(|()| ExitCode::SUCCESS),
        Command::Unstick(flags) => unstick::run(flags, &connection),
        Command::Uninstall(flags) => uninstall::run(flags, &connection),
        Command::Impact(flags) => impact::run(flags, &connection),
        Command::Rbac(flags) => rbac::run(&flags, &connection).map(|()| ExitCode::SUCCESS),
        Command::Completion { shell } => completion::run(shell, Arguments::command()).map(|()| ExitCode::SUCCESS),
    }
}

/// The one cluster that the flags select, and its default namespace.
fn connect(flags: &ConnectionFlags) -> Result<(Origin, String), Fatal> {
    let target = flags.one_target()?;
    // A webhook may take 30 s to fail.
    let connection = target.connect(Duration::from_secs(35))?;
    let namespace = target.default_namespace();
    Ok((Origin { connection, snapshot: None, cluster_flags: target.cluster_flags }, namespace))
}

/// The snapshot in `--from`, or else that cluster.
fn open(snapshot: &subject::SnapshotFlags, flags: &ConnectionFlags) -> Result<(Origin, String), Fatal> {
    let Some(path) = &snapshot.from else { return connect(flags) };
    let open = snapshot.open(path, flags)?;
    let _ = writeln!(io::stderr(), "{}", open.note);
    Ok((Origin::of_snapshot(&open.snapshot, open.taken_at), "default".to_owned()))
}

fn fail(why: &str) -> ExitCode {
    let _ = writeln!(io::stderr(), "error: {}", text::printable(why));
    ExitCode::from(2)
}

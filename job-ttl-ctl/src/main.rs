//! The job-ttl-ctl command.

use std::process::ExitCode;

use job_ttl_ctl::{Flags, JobTtl};
use outrigger_common::{CheckOptions, RunOptions, program};

#[derive(clap::Subcommand)]
enum Command {
    /// Delete finished Jobs when their retention period ends. Needs --namespace, --selector or --all-namespaces
    Run {
        #[command(flatten)]
        flags: Flags,
        #[command(flatten)]
        options: RunOptions,
    },
    /// List the Jobs and pods that would be deleted, and when. Changes nothing
    Check {
        #[command(flatten)]
        flags: Flags,
        #[command(flatten)]
        options: CheckOptions,
    },
}

fn main() -> ExitCode {
    outrigger_common::main(program!(), async |command, app| match command {
        Command::Run { flags, options } => app.run(JobTtl::new(flags.consistent()?.scoped()?), options).await,
        Command::Check { flags, options } => app.check(JobTtl::new(flags.consistent()?), options).await,
    })
}

//! scan-status-ctl keeps the status of compliance scans correct without racing the operator, and explains stuck scans.

use std::process::ExitCode;

use outrigger_common::{CheckOptions, RunOptions, program};
use scan_status_ctl::{Flags, ScanStatus};

#[derive(clap::Subcommand)]
enum Command {
    /// Repair the status of finished scans and suites, report stuck ones, and export their metrics
    Run {
        #[command(flatten)]
        flags: Flags,
        #[command(flatten)]
        options: RunOptions,
    },
    /// List the scans and suites that are wrong or stuck, and why. Changes nothing
    Check {
        #[command(flatten)]
        flags: Flags,
        #[command(flatten)]
        options: CheckOptions,
    },
}

fn main() -> ExitCode {
    outrigger_common::main(program!(), async |command, app| match command {
        Command::Run { flags, options } => app.run(ScanStatus::new(flags.consistent()?), options).await,
        Command::Check { flags, options } => app.check(ScanStatus::new(flags.consistent()?), options).await,
    })
}

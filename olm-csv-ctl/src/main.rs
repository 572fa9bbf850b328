//! olm-csv-ctl unsticks OLM Subscriptions that lost track of their ClusterServiceVersion (CSV).

use std::process::ExitCode;

use olm_csv_ctl::{Flags, OlmCsv};
use outrigger_common::{CheckOptions, RunOptions, program};

#[derive(clap::Subcommand)]
enum Command {
    /// Relink orphaned CSVs to their Subscriptions. With --remedy, also delete those that only a reinstall can fix
    Run {
        #[command(flatten)]
        flags: Flags,
        #[command(flatten)]
        options: RunOptions,
    },
    /// List the stuck Subscriptions, with the cause and the fix for each. Changes nothing
    Check {
        #[command(flatten)]
        flags: Flags,
        #[command(flatten)]
        options: CheckOptions,
    },
}

fn main() -> ExitCode {
    outrigger_common::main(program!(), async |command, app| match command {
        Command::Run { flags, options } => app.run(OlmCsv::new(flags), options).await,
        Command::Check { flags, options } => app.check(OlmCsv::new(flags), options).await,
    })
}

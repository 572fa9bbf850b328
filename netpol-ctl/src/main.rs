//! The netpol-ctl command.

use std::{path::PathBuf, process::ExitCode};

use netpol_ctl::{Flags, Netpol, crd};
use outrigger_common::{CheckOptions, RunOptions, manifest, program};

#[derive(clap::Subcommand)]
enum Command {
    /// Create, restore and delete the policies of every NetworkPolicySet
    Run {
        #[command(flatten)]
        flags: Flags,
        #[command(flatten)]
        options: RunOptions,
    },
    /// List the policies that would change, with a diff of each. Changes nothing
    Check {
        /// Preview the sets in this file or directory, or - for standard input. Can be repeated
        #[arg(short, long, value_name = "FILE")]
        filename: Vec<PathBuf>,
        #[command(flatten)]
        flags: Flags,
        #[command(flatten)]
        options: CheckOptions,
    },
    /// Print the CustomResourceDefinition of NetworkPolicySet
    Crd,
}

fn main() -> ExitCode {
    outrigger_common::main(program!(), async |command, app| match command {
        Command::Run { flags, options } => app.run(Netpol::new(flags), options).await,
        Command::Check { filename, flags, options } => {
            app.check(Netpol::new(flags).previewing(&filename)?, options).await
        }
        Command::Crd => manifest::print(&crd()).map(|()| ExitCode::SUCCESS),
    })
}

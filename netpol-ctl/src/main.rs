//! netpol-ctl keeps declared NetworkPolicies in place, with no write unless something differs.

mod api;
mod controller;
mod counts;
mod diff;
mod events;
mod metrics;
mod plan;
mod policy;
mod pool;
mod preview;
mod set;
mod state;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use outrigger_common::{CheckOptions, RunOptions, manifest, namespace_name, program};

use crate::controller::Netpol;

#[derive(clap::Subcommand)]
enum Command {
    /// Create, restore and prune the policies of every NetworkPolicySet
    Run {
        #[command(flatten)]
        flags: Flags,
        #[command(flatten)]
        options: RunOptions,
    },
    /// List the policies that would change, with a diff of each. Changes nothing
    Check {
        /// Preview the sets in this file, or - for standard input; repeatable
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

#[derive(clap::Args)]
struct Flags {
    /// Where the controller is deployed. Only a selector that names this namespace selects it
    #[arg(long, default_value = "outrigger-netpol-ctl", value_parser = namespace_name, value_name = "NAMESPACE")]
    own_namespace: Arc<str>,
}

fn main() -> ExitCode {
    outrigger_common::main(program!(), async |command, shell| match command {
        Command::Run { flags, options } => shell.run(Netpol::new(flags.own_namespace, Vec::new()), options).await,
        Command::Check { filename, flags, options } => {
            shell.check(Netpol::new(flags.own_namespace, preview::read(&filename)?), options).await
        }
        Command::Crd => manifest::print(&api::crd()).map(|()| ExitCode::SUCCESS),
    })
}

//! The command line of finalizer-guard.

use std::process::ExitCode;

use finalizer_guard::{Files, Flags, Guards, print_crd, print_roles};
use outrigger_common::{CheckOptions, RunOptions, program};

#[derive(clap::Subcommand)]
enum Command {
    /// Remove the finalizers of operators that are gone, as the FinalizerGuards say
    Run {
        #[command(flatten)]
        flags: Flags,
        #[command(flatten)]
        options: RunOptions,
    },
    /// List the stuck objects, and the finalizers that would be removed. This changes nothing
    Check {
        #[command(flatten)]
        flags: Flags,
        #[command(flatten)]
        options: CheckOptions,
    },
    /// Remove finalizer-guard's own finalizers from every workload. Use this after uninstalling the controller
    Unhold {
        #[command(flatten)]
        options: RunOptions,
    },
    /// Print the ClusterRole that each guard in a file needs
    #[command(mut_arg("filename", |flag| flag.required(true)))]
    Rbac {
        #[command(flatten)]
        files: Files,
    },
    /// Print the CustomResourceDefinition of FinalizerGuard
    Crd,
}

fn main() -> ExitCode {
    outrigger_common::main(program!(), async |command, app| match command {
        Command::Run { flags, options } => app.run(Guards::new(&flags)?, options).await,
        Command::Check { flags, options } => app.check(Guards::new(&flags)?, options).await,
        Command::Unhold { mut options } => {
            options.once = true;
            app.run(Guards::none(), options).await
        }
        Command::Rbac { files } => print_roles(&files).map(|()| ExitCode::SUCCESS),
        Command::Crd => print_crd().map(|()| ExitCode::SUCCESS),
    })
}

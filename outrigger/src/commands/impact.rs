//! `outrigger impact`

use std::{path::PathBuf, process::ExitCode, sync::Arc, time::Duration};

use clap::ValueEnum;
use outrigger_common::{Fatal, Namespaces, namespace_name};
use outrigger_impact::{Effect, Files, Inputs};

use super::subject::open_snapshot;
use crate::{
    checks::policies,
    contexts::ConnectionFlags,
    fleet,
    installed::Installed,
    output::{self, Format},
};

pub const EXAMPLES: &str = "\
Examples:
  outrigger impact -f default-deny.yaml
  kustomize build policies/ | outrigger impact -f - --fail-on any -o markdown
  outrigger impact -f default-deny.yaml --from must-gather.local.5421/

Exit codes:
  1  There is a change of the kind in --fail-on
  2  There is no such change, but something could not be read
  0  There is no such change, and everything could be read";

const ASSUMED_COMPLETE: &str = "The snapshot is assumed to be complete. If it lacks a workload, rows are missing, and \
    if it lacks a Namespace or a policy, rows may be wrong.";

#[derive(clap::Args)]
#[group(skip)]
pub struct Flags {
    /// A file or directory with NetworkPolicySets or NetworkPolicies, or - for standard input. Can be repeated
    #[arg(short, long, required = true, value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// Also read the subdirectories of each directory that -f names
    #[arg(short = 'R', long)]
    recursive: bool,
    /// The namespace for policies that do not specify one [default: the context's]
    #[arg(short, long, value_parser = namespace_name)]
    namespace: Option<Arc<str>>,
    /// How to print the changes
    #[arg(short, long, default_value = "table", value_name = "FORMAT")]
    output: Format,
    /// Print every row, and list the workloads in each row
    #[arg(short, long)]
    verbose: bool,
    /// Exit with code 1 if there is a change of this kind
    #[arg(long, default_value = "closes", value_name = "CHANGES")]
    fail_on: FailOn,
    #[command(flatten)]
    netpol: netpol_ctl::Flags,
    /// Read a must-gather, a support bundle or kubectl's output instead of a cluster: a directory, a file, a .tar.gz or - for standard input
    #[arg(long, value_name = "PATH", help_heading = "Snapshots")]
    from: Option<PathBuf>,
    /// Confirm that the snapshot is complete, so that the report does not warn about missing objects
    #[arg(long, requires = "from", help_heading = "Snapshots")]
    assume_complete: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Opens,
    Closes,
    Any,
    Never,
}

pub fn run(flags: Flags, connection: &ConnectionFlags) -> Result<ExitCode, Fatal> {
    if flags.from.as_ref().is_some_and(|path| path.as_os_str() == "-" && flags.filename.contains(path)) {
        return Err("-f and --from can't both read standard input".into());
    }
    let (inputs, own_namespace) = fleet::block_on(async {
        let connection = match &flags.from {
            Some(path) => {
                let snapshot = open_snapshot(path, true, connection)?;
                if let Some(error) = snapshot.unidentified_files().next() {
                    return Err(error.into());
                }
                snapshot.connect(None)
            }
            None => connection.one_target()?.connect(Duration::from_mins(1)).await?,
        };
        let namespace = flags.namespace.as_deref().unwrap_or(connection.default_namespace());
        let mut netpol = flags.netpol;
        if netpol.own_namespace == netpol_ctl::Flags::default().own_namespace {
            let installs = Installed::find(&connection, None, &Namespaces::default()).await.of("netpol-ctl");
            netpol.own_namespace = policies::own_namespace(&installs).unwrap_or(netpol.own_namespace);
        }
        let own_namespace = netpol.own_namespace.clone();
        let files = Files::read(&flags.filename, flags.recursive, namespace, netpol)?;
        Ok((Inputs::read(&connection, files).await?, own_namespace))
    })?;
    let mut report = inputs.analyse(&own_namespace);
    report.notes.extend((flags.from.is_some() && !flags.assume_complete).then(|| ASSUMED_COMPLETE.to_owned()));
    output::print(&output::impact::render(&report, flags.output, flags.verbose)?)?;
    let fails = match flags.fail_on {
        FailOn::Opens => report.has(Effect::Opens),
        FailOn::Closes => report.has(Effect::Closes),
        FailOn::Any => !report.rows.is_empty(),
        FailOn::Never => false,
    };
    Ok(ExitCode::from(if fails { 1 } else { 2 * u8::from(!report.gaps.is_empty()) }))
}

//! `outrigger check`

use std::{num::NonZeroUsize, process::ExitCode, sync::Arc, time::Duration};

use clap::ValueEnum;
use futures::{StreamExt, stream};
use outrigger_common::{Fatal, Namespaces, Severity, namespace_name};

use super::subject::{OpenSnapshot, SnapshotFlags, deadline};
use crate::{
    checks::{self, Options, Shared},
    contexts::ConnectionFlags,
    fleet::{self, Limits},
    output::{self, Format},
    reader::Origin,
    report::{Check, ClusterReport, Report},
};

pub const EXAMPLES: &str = "\
Examples:
  outrigger check --context prod-eu --context prod-us
  outrigger check --all-contexts --fail-on error -o markdown
  outrigger check -n shop --only jobs,olm -v
  outrigger check --from must-gather.local.5421/
  kubectl get ns,jobs,pods,deploy,sts,ds,cj,cm -A -o yaml --show-managed-fields > dump.yaml
  outrigger check --from dump.yaml --assume-complete --only jobs

Exit codes:
  1  A finding has the severity in --fail-on, or a higher one
  2  There is no such finding, but something could not be checked
  0  There is no such finding, and everything was checked";

#[derive(clap::Args)]
pub struct Flags {
    /// Check every context in the kubeconfig
    #[arg(long, conflicts_with = "from")]
    all_contexts: bool,
    #[command(flatten)]
    namespaces: Namespaces,
    /// Check every namespace, which is the default
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// Run only these checks
    #[arg(long, value_delimiter = ',', ignore_case = true, value_name = "CHECKS")]
    only: Vec<Check>,
    /// How to print the report
    #[arg(short, long, default_value = "table", value_name = "FORMAT")]
    output: Format,
    /// Show each finding in its own row, with its details
    #[arg(short, long)]
    verbose: bool,
    /// Exit with code 1 if a finding has this severity or a higher one
    #[arg(long, default_value = "warning", value_name = "SEVERITY")]
    fail_on: FailOn,
    /// How long the checks of one cluster may take
    #[arg(long, default_value = "30s", value_parser = deadline, value_name = "DURATION")]
    timeout: Duration,
    /// How many clusters to check at one time
    #[arg(long, default_value = "40", value_name = "N")]
    concurrency: NonZeroUsize,
    /// The namespace of compliance-operator [default: the one that its scans name]
    #[arg(long, value_parser = namespace_name, value_name = "NAMESPACE")]
    operator_namespace: Option<Arc<str>>,
    /// The namespace in which olm-csv-ctl backs up CSVs [default: that of the installed controller]
    #[arg(long, value_parser = namespace_name, value_name = "NAMESPACE")]
    backup_namespace: Option<Arc<str>>,
    #[command(flatten)]
    snapshot: SnapshotFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Info,
    Never,
}

pub fn run(flags: Flags, connection: &ConnectionFlags) -> Result<ExitCode, Fatal> {
    let only = Check::value_variants().iter().filter(|check| flags.only.is_empty() || flags.only.contains(check));
    let Flags { mut namespaces, operator_namespace, backup_namespace, .. } = flags;
    namespaces.only.sort();
    namespaces.only.dedup();
    let options = Arc::new(Options {
        only: only.copied().collect(),
        namespaces,
        operator_namespace,
        backup_namespace,
        surveys_deletions: true,
    });
    let mut report = Report { clusters: Vec::new(), notes: options.notes() };
    if let Some(open) = flags.snapshot.open(connection)? {
        add_snapshot(&mut report, open, flags.snapshot.assume_complete, &options)?;
    } else {
        let limits = Limits { deadline: flags.timeout, clusters_at_once: flags.concurrency.get() };
        report.clusters = fleet::check(connection.targets(flags.all_contexts)?, &options, &limits);
    }
    fleet::show_status("");
    output::print(&output::render(&report, flags.output, flags.verbose)?)?;
    let threshold = match flags.fail_on {
        FailOn::Error => Some(Severity::Error),
        FailOn::Warning => Some(Severity::Warning),
        FailOn::Info => Some(Severity::Info),
        FailOn::Never => None,
    };
    Ok(report.exit_code(threshold).into())
}

fn add_snapshot(
    report: &mut Report,
    open: OpenSnapshot,
    assume_complete: bool,
    options: &Options,
) -> Result<(), Fatal> {
    let OpenSnapshot { name, snapshot, taken_at, note } = open;
    fleet::show_status("Checking the snapshot...");
    if options.only.iter().any(|check| [Check::Deletions, Check::Leftovers].contains(check)) {
        snapshot.parse_all();
    }
    let outcomes = fleet::block_on(async {
        let shared = Shared::new(Origin::of_snapshot(&snapshot, taken_at));
        Ok(stream::iter(&options.only).then(|check| checks::run(*check, &shared, options)).collect().await)
    })?;
    let cluster = ClusterReport::new(name, outcomes);
    report.clusters.push(ClusterReport { as_of: Some(taken_at.earliest()), ..cluster });
    report.notes.push(note);
    if assume_complete {
        report
            .notes
            .push("With --assume-complete, an object that is not in the snapshot is assumed not to exist.".into());
    }
    Ok(())
}

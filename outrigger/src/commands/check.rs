//! `outrigger check`

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use clap::ValueEnum;
use jiff::Timestamp;
use outrigger_common::{Fatal, Namespaces, duration, namespace_name};

use crate::{
    checks::{self, Options},
    contexts::ConnectionFlags,
    fleet::{self, Limits},
    output::{self, Format},
    report::{Check, ClusterReport, Report, Severity},
    snapshot::Snapshot,
};

pub const EXAMPLES: &str = "\
Examples:
  outrigger check --context prod-eu --context prod-us
  outrigger check --all-contexts --fail-on error -o markdown
  outrigger check -n shop --only jobs,olm -v
  outrigger check --from must-gather.local.5421/
  kubectl get namespaces,jobs -A -o yaml --show-managed-fields > dump.yaml
  outrigger check --from dump.yaml --assume-complete --only jobs

Exit codes:
  1  A finding reached --fail-on
  2  No finding did, but something was not checked
  0  Neither";

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent flags")]
pub struct Flags {
    /// Check every context in the kubeconfig
    #[arg(long)]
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
    /// Give each finding its own row, with its detail
    #[arg(short, long)]
    verbose: bool,
    /// The least severity that makes the exit code 1
    #[arg(long, default_value = "warning", value_name = "SEVERITY")]
    fail_on: FailOn,
    /// How long each cluster may take
    #[arg(long, default_value = "30s", value_parser = deadline, value_name = "DURATION")]
    timeout: Duration,
    /// How many clusters to check at one time
    #[arg(long, default_value = "40", value_name = "N")]
    concurrency: NonZeroUsize,
    /// Where compliance-operator runs [default: openshift-compliance]
    #[arg(long, value_parser = namespace_name, value_name = "NAMESPACE")]
    operator_namespace: Option<Arc<str>>,
    /// Where olm-csv-ctl saves CSVs [default: each Subscription's namespace]
    #[arg(long, value_parser = namespace_name, value_name = "NAMESPACE")]
    backup_namespace: Option<Arc<str>>,
    /// Read a must-gather, a support bundle or kubectl's output: a folder, a file or a .tar.gz
    #[arg(long, conflicts_with = "all_contexts", value_name = "PATH", help_heading = "Snapshots")]
    from: Option<PathBuf>,
    /// Take it that an object which is not in the snapshot did not exist
    #[arg(long, requires = "from", help_heading = "Snapshots")]
    assume_complete: bool,
    /// When the snapshot was taken, such as 2026-03-01T12:00:00Z [default: what the snapshot says]
    #[arg(long, requires = "from", value_parser = time, value_name = "TIME", help_heading = "Snapshots")]
    as_of: Option<Timestamp>,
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
    let options = Arc::new(Options { only: only.copied().collect(), namespaces, operator_namespace, backup_namespace });
    let mut report = Report { clusters: Vec::new(), notes: options.notes() };
    let checked = match &flags.from {
        Some(_) if connection.selects_a_cluster() => {
            Err("--from reads no cluster, so it contradicts --context, --cluster, --server and --as".into())
        }
        Some(path) => add_snapshot(&mut report, path, flags.assume_complete, flags.as_of, &options),
        None => connection.targets(flags.all_contexts).map(|targets| {
            let limits = Limits { deadline: flags.timeout, clusters_at_once: flags.concurrency.get() };
            report.clusters = fleet::check(targets, &options, &limits);
        }),
    };
    fleet::show_status("");
    checked?;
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
    path: &Path,
    assume_complete: bool,
    as_of: Option<Timestamp>,
    options: &Options,
) -> Result<(), Fatal> {
    fleet::show_status("Reading the snapshot...");
    let snapshot = Arc::new(Snapshot::open(path, assume_complete, &checks::plurals())?);
    let (now, origin) = as_of.map_or_else(|| snapshot.taken_at(), |time| (time, "--as-of"));
    let outcomes = options
        .only
        .iter()
        .map(|check| fleet::block_on(async { Ok(checks::on_snapshot(*check, &snapshot, now, options).await) }));
    let cluster = ClusterReport::new(path.display().to_string(), outcomes.collect::<Result<_, _>>()?);
    report.clusters.push(ClusterReport { as_of: Some(now), ..cluster });
    report.notes.push(format!("The snapshot is checked as of {now:.0}, from {origin}."));
    if assume_complete {
        report
            .notes
            .push("With --assume-complete, an object that is not in the snapshot is taken not to exist.".into());
    }
    Ok(())
}

fn deadline(typed: &str) -> Result<Duration, String> {
    let deadline = duration::parse(typed).map_err(|error| error.to_string())?;
    let is_sensible = !deadline.is_zero() && deadline <= Duration::from_hours(24);
    is_sensible.then_some(deadline).ok_or_else(|| "it must be longer than 0s, and at most 1d".to_owned())
}

fn time(typed: &str) -> Result<Timestamp, &'static str> {
    typed.trim().parse().map_err(|_| "write a time with its zone, such as 2026-03-01T12:00:00Z")
}

//! `outrigger check`

use std::{num::NonZeroUsize, process::ExitCode, sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use outrigger_common::Fatal;

use super::subject::{OpenSnapshot, SnapshotFlags};
use crate::{
    checks::{self, Options, Shared},
    contexts::ConnectionFlags,
    fleet::{self, Limits},
    output::{self, Format},
    reader::Origin,
    report::{Check, ClusterReport, Report},
    settings::{self, Reporting, Settings},
};

pub const EXAMPLES: &str = "\
Examples:
  outrigger check --context prod-eu --context prod-us
  outrigger check --context 'prod-*' --exclude-namespace 'ci-*'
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
    settings: settings::Flags,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    snapshot: SnapshotFlags,
}

pub fn run(flags: Flags, connection: &ConnectionFlags) -> Result<ExitCode, Fatal> {
    let settings = Settings::load(flags.settings, &flags.reporting)?;
    let (options, reporting, mut report) = (Arc::new(settings.options()), &settings.reporting, Report::now());
    if let Some(open) = flags.snapshot.open(connection)? {
        add_snapshot(&mut report, open, flags.snapshot.assume_complete, &options)?;
    } else {
        let limits = Limits {
            deadline: settings.scope.timeout.unwrap_or(Duration::from_secs(30)),
            clusters_at_once: reporting.concurrency.map_or(40, NonZeroUsize::get),
        };
        report.clusters = fleet::check(connection.fleet(flags.all_contexts)?, &options, &limits);
    }
    settings.apply(&mut report);
    fleet::show_status("");
    output::print(&output::render(&report, reporting.output.unwrap_or(Format::Table), reporting.verbose)?)?;
    Ok(report.exit_code(reporting.threshold()).into())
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

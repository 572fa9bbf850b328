//! `outrigger check`

use std::{
    num::NonZeroUsize,
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use outrigger_common::{Fatal, duration};
use outrigger_snapshot::STACK_SIZE;

use super::subject::{OpenSnapshot, SnapshotFlags};
use crate::{
    checks::Options,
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
  kubectl get ns,jobs,pods,deploy,sts,ds,cj,cm -A -o json --show-managed-fields > dump.json
  outrigger check --from dump.json --assume-complete --only jobs

Exit codes:
  0  Everything was checked, and no finding is as severe as --fail-on
  1  A finding is that severe
  2  No finding is that severe, but something could not be read or checked";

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
    if let Some(path) = flags.snapshot.from.clone() {
        add_snapshot(
            &mut report,
            path,
            flags.snapshot,
            connection,
            &options,
            settings.scope.timeout.unwrap_or(Duration::MAX),
        )?;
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
    path: PathBuf,
    flags: SnapshotFlags,
    connection: &ConnectionFlags,
    options: &Arc<Options>,
    deadline: Duration,
) -> Result<(), Fatal> {
    let (started, assume_complete, connection) = (Instant::now(), flags.assume_complete, connection.clone());
    let late = format!("timed out after {}; raise --timeout", duration::of_flag(deadline));
    let (sender, opened) = mpsc::channel();
    thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(move || sender.send(flags.open(&path, &connection).map_err(|error| error.to_string())).is_ok())?;
    let OpenSnapshot { name, snapshot, taken_at, note } =
        opened.recv_timeout(deadline).map_err(|_| format!("reading the snapshot {late}"))??;
    fleet::show_status("Checking the snapshot...");
    let reads_all = options.only.iter().any(|check| [Check::Deletions, Check::Leftovers].contains(check));
    let open = move || {
        if reads_all {
            snapshot.parse_all();
        }
        Ok(Origin::of_snapshot(&snapshot, taken_at))
    };
    let outcomes = fleet::run_checks(open, options, deadline.saturating_sub(started.elapsed()), &late);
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

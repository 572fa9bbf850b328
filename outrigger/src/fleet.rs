//! Checks many clusters at once, each on a thread of its own and with a deadline.
//!
//! A credential plugin or a name lookup can block a thread for ever, so the deadline is kept by
//! another thread, which stops waiting and keeps the checks that have finished.

use std::{
    io::{self, IsTerminal, Write},
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use futures::{StreamExt, stream};
use outrigger_common::{Fatal, duration, text};
use outrigger_snapshot::STACK_SIZE;

use crate::{
    checks::{self, Options, Shared},
    contexts::Target,
    reader::Origin,
    report::{ClusterReport, Outcome, Status},
};

pub struct Limits {
    /// It starts when the checks of that cluster start.
    pub deadline: Duration,
    pub clusters_at_once: usize,
}

/// The reports are in the order of `targets`.
pub fn check(targets: Vec<Target>, options: &Arc<Options>, limits: &Limits) -> Vec<ClusterReport> {
    let progress = Progress::start(targets.len());
    let workers = targets.len().min(limits.clusters_at_once);
    let queue = Mutex::new(targets.into_iter().enumerate());
    let (finished, reports) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                while let Some((place, target)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
                    let report = check_one(target, options, limits.deadline);
                    progress.finish(&report.name);
                    let _ = finished.send((place, report));
                }
            });
        }
    });
    let mut reports: Vec<_> = reports.try_iter().collect();
    reports.sort_by_key(|(place, _)| *place);
    reports.into_iter().map(|(_, report)| report).collect()
}

fn check_one(target: Target, options: &Arc<Options>, deadline: Duration) -> ClusterReport {
    let name = target.name.clone();
    let open = move || {
        // Longer than the deadline, so that the report names `--timeout` as the cause.
        let connection = target.connect(deadline.saturating_mul(2))?;
        Ok(Origin { connection, snapshot: None, cluster_flags: target.cluster_flags.clone() })
    };
    let why = format!(
        "timed out after {}; check the network and the credentials, or raise --timeout",
        duration::of_flag(deadline)
    );
    ClusterReport::new(name, run_checks(open, options, deadline, &why))
}

/// The checks have a thread of their own, so that nothing that they do can hold up the report.
pub fn run_checks(
    open: impl FnOnce() -> Result<Origin, Fatal> + Send + 'static,
    options: &Arc<Options>,
    deadline: Duration,
    if_late: &str,
) -> Vec<Outcome> {
    let (started, (sender, receiver), shared) = (Instant::now(), mpsc::channel(), options.clone());
    let _ = thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        let checked = block_on(async {
            let origin = open()?;
            // On a snapshot no check waits, so running them side by side would only add up their memory.
            let at_once = origin.snapshot.is_some().then_some(1);
            let cluster = Shared::new(origin);
            let all = stream::iter(&shared.only).for_each_concurrent(at_once, async |check| {
                let _ = sender.send(Ok(checks::run(*check, &cluster, &shared).await));
            });
            let _ = tokio::time::timeout(deadline.saturating_add(Duration::from_secs(1)), all).await;
            Ok(())
        });
        let _ = checked.map_err(|error| sender.send(Err(error.to_string())));
    });
    let mut outcomes: Vec<Outcome> = Vec::new();
    while outcomes.len() < options.only.len() {
        let why = match receiver.recv_timeout(deadline.saturating_sub(started.elapsed())) {
            Ok(Ok(outcome)) => {
                outcomes.push(outcome);
                continue;
            }
            Ok(Err(error)) => error,
            Err(RecvTimeoutError::Timeout) => if_late.to_owned(),
            Err(RecvTimeoutError::Disconnected) => "the check ended without a result".to_owned(),
        };
        let unfinished = options.only.iter().filter(|check| outcomes.iter().all(|done| done.coverage.name != **check));
        let unfinished: Vec<_> = unfinished.map(|check| Outcome::new(*check, Status::NotChecked, &why)).collect();
        outcomes.extend(unfinished);
    }
    outcomes
}

/// Runs `work` on this thread.
pub fn block_on<T>(work: impl Future<Output = Result<T, Fatal>>) -> Result<T, Fatal> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    result
}

/// On a terminal, one line that is rewritten. In the log of a fleet's run, a line for each cluster.
struct Progress {
    total: usize,
    finished: AtomicUsize,
}

impl Progress {
    fn start(total: usize) -> Self {
        show_status(&format!("Checking {}...", text::counted(total, "cluster", "clusters")));
        Self { total, finished: AtomicUsize::new(0) }
    }

    fn finish(&self, name: &str) {
        let (finished, total) = (self.finished.fetch_add(1, Ordering::Relaxed) + 1, self.total);
        show_status(&format!("Finished {finished} of {total} clusters..."));
        if total > 1 && !io::stderr().is_terminal() {
            let _ = writeln!(io::stderr(), "Finished {finished} of {total}: {}", text::printable(name));
        }
    }
}

/// Replaces the line of progress on a terminal. An empty `status` removes it.
pub fn show_status(status: &str) {
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr(), "\r{status:40}\r");
    }
}

//! Why a scan or a suite is stuck or never starts, and how to fix it. No finding here has an action.
//!
//! [`progress`] decides whether a scan makes no progress, whatever the cause. The other modules look for causes.
//! Each stall is dated by the objects' own timestamps, so `check` need not wait and a restart loses nothing.

mod deletion;
mod ended;
mod nodes;
mod pods;
mod progress;
mod result_server;
mod settings;
pub(super) mod setup;
pub(super) mod suite;
mod trouble;

use std::collections::BTreeMap;

use jiff::Timestamp;
use outrigger_common::{Due, Fix, IfAbsent, NotSynced, Reason, Resource, Source, text::valid_name};

use super::{
    Finding,
    blocker::Blocker,
    reason,
    run::Run,
    stall,
    stall::{Onset, Stall},
};
use crate::objects::{CLAIMS, DEPLOYMENTS, NODES, PODS, RAW_RESULTS};

pub(super) fn of_scan(run: Run) -> Vec<Finding> {
    let sources = [PODS, RAW_RESULTS, CLAIMS, DEPLOYMENTS].map(|kind| run.view.source(kind));
    let sources = sources.into_iter().chain([Source::all(NODES)]);
    let watches: Vec<_> = sources.map(|source| run.view.context.require(&source, IfAbsent::Empty)).collect();
    // An Event is sent once, so it must not give advice that is based on an incomplete list.
    let mut findings = if watches.contains(&Err(NotSynced::Syncing)) { Vec::new() } else { report(run) };
    // A broken watch does not mean that the stall is over. To drop a stall for it would repeat the Event and reset the alert.
    // A missing permission is not a break, as it may be meant to stay.
    if watches.into_iter().any(|watch| watch.is_err_and(|why| !why.is_forbidden()))
        && let Some(history) = run.view.state.histories.get(run.object.key())
    {
        let may_persist = |reason: Reason| {
            reason == reason::RESULTS_VOLUME_PENDING
                || reason::FAILURES.contains(&reason) == run.scan.is_settled(run.object)
        };
        let known: Vec<_> = history.stalls.iter().filter(|(reason, _)| may_persist(**reason)).collect();
        if !known.is_empty() {
            // The cause that we can no longer see would otherwise be reported again, as a stall without one.
            let is_vague = |reason| [reason::NO_PROGRESS, reason::SCAN_FAILED].contains(&reason);
            findings.retain(|finding| !is_vague(finding.reason) || history.stalls.contains_key(&finding.reason));
        }
        for (&reason, message) in known {
            if findings.iter().all(|finding| finding.reason != reason) {
                findings.push(Finding::warning(run.object, reason, message));
            }
        }
    }
    findings
}

/// The stalls and failures among a scan's findings that have lasted long enough to be reported.
pub fn active(findings: &[Finding], now: Timestamp) -> BTreeMap<Reason, String> {
    let is_due = |due| due == Due::Now || matches!(due, Due::At(time) if time <= now);
    let counts = |reason| reason::STALLS.contains(reason) || reason::FAILURES.contains(reason);
    let stalls = findings.iter().filter(|it| counts(&it.reason) && is_due(it.due));
    stalls.map(|stall| (stall.reason, stall.note())).collect()
}

fn report(run: Run) -> Vec<Finding> {
    let (stalls, blocker) = stalls(run);
    let unknown = blocker.map(|blocker| {
        let message =
            format!("it is {}, and it may be stuck without being reported, because {blocker}", run.scan.phase.as_str());
        Finding::notice(run.object, reason::STALLS_UNKNOWN, message).due(run.view.due(run.scan.started.into()))
    });
    run.view.warnings(run.object, stalls).into_iter().chain(unknown).collect()
}

/// What holds the scan up or made it fail, and the first thing that kept us from looking for more.
pub(super) fn stalls(run: Run) -> (Vec<Stall>, Option<Blocker>) {
    if run.object.is_terminating() {
        return (vec![deletion::of_scan(run)], None);
    }
    let (stalls, blocker) = if run.scan.is_settled(run.object) { (ended::diagnose(run), None) } else { search(run) };
    let with_caveats = |mut stall: Stall| {
        let is_shared = |kind: &Resource| kind.is(&PODS) || kind.is(&CLAIMS);
        if let Err(blocker) = run.has_unique_name()
            && stall.chain.chain().any(|link| is_shared(link.object.resource()))
        {
            stall.fix = Fix::new(format!("{blocker}, so find out whose it is before you touch it"));
        }
        Stall { fix: stall::warn(stall.fix, run.remediation_warning()), ..stall }
    };
    (stalls.into_iter().map(with_caveats).collect(), blocker)
}

fn search(run: Run) -> (Vec<Stall>, Option<Blocker>) {
    // In the wrong namespace, the operator and every pod would seem to be missing.
    if let Some(home) =
        run.scan.storage_namespace.as_deref().filter(|home| **home != *run.view.flags.operator_namespace)
    {
        let why = format!("its pods are in another namespace; pass --operator-namespace={}", valid_name(home));
        return (Vec::new(), Some(Blocker::Unknown(why)));
    }
    let server = result_server::diagnose(run);
    let no_server = result_server::absent(run);
    let can_upload = server.as_ref().map_or(true, Vec::is_empty) && no_server.is_none();
    let (mut causes, mut unknown) = (settings::of_run(run), None);
    // A dump may have left out just the operator's Deployment, so its absence counts only if nothing else is wrong.
    let operator = progress::operator_down(run);
    let (stopped, deleted) = if run.view.operator().is_some() { (operator, None) } else { (None, operator) };
    causes.extend(stopped);
    // The likeliest causes come first, as only the first missing permission is named.
    for search in [nodes::diagnose(run), pods::diagnose(run, can_upload), nodes::missing_results(run), server] {
        match search {
            Ok(found) => causes.extend(found),
            Err(blocker) => unknown = unknown.or(Some(blocker)),
        }
    }
    let standstill = progress::diagnose(run);
    for cause in &mut causes {
        // Nothing has held up a run for longer than the run has lasted.
        if let (Onset::At(since), Some(started)) = (cause.onset, run.scan.started) {
            cause.onset = Onset::At(since.max(started));
        }
        // A new cause must not restart the wait for a scan that was already stuck.
        cause.onset = standstill.iter().map(|standstill| standstill.onset).fold(cause.onset, Ord::min);
    }
    if causes.is_empty() {
        causes.extend(standstill.map(|standstill| after_a_fix(run, standstill)).or(deleted).or(no_server));
    }
    (causes, unknown)
}

/// When a cause has just cleared, as when a node is uncordoned, the operator gets the full wait to move on.
fn after_a_fix(run: Run, standstill: Stall) -> Stall {
    let reported = run.view.state.histories.get(run.object.key()).map(|history| &history.stalls);
    let has_cleared = standstill.reason != reason::OPERATOR_UNAVAILABLE
        && reported.is_some_and(|stalls| !stalls.is_empty() && !stalls.contains_key(&standstill.reason));
    if has_cleared { standstill.since(Some(run.view.context.now)) } else { standstill }
}

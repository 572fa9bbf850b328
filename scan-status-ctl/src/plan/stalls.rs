//! Why a scan or a suite is stuck, and how to fix it.
//!
//! Each stall is dated by the objects' own timestamps, so `check` need not wait and a restart loses nothing.

use std::collections::BTreeMap;

use jiff::Timestamp;
use outrigger_common::{Due, IfAbsent, Name, NotSynced, ObjectRef, Source, duration, text};

use super::{Finding, Reason, View, blocker::Blocker, pods, run::Run};
use crate::objects::{CLAIMS, NODES, PODS, Phase, Pod, RAW_RESULTS, Suite, Trouble, Workload};

struct Stall {
    reason: Reason,
    since: Option<Timestamp>,
    /// Names the pod, node or claim, and how to fix it.
    message: String,
}

pub(super) fn of_scan(run: Run) -> Vec<Finding> {
    if run.object.is_terminating() {
        return Vec::new();
    }
    let sources = [Source::all(NODES), run.source(PODS), run.source(RAW_RESULTS), run.source(CLAIMS)];
    let watches = sources.map(|source| run.view.context.require(&source, IfAbsent::Empty));
    // An Event is sent once, so it must not give advice that rests on half a list.
    let mut findings = if watches.contains(&Err(NotSynced::Syncing)) { Vec::new() } else { search(run) };
    // A broken watch does not mean that the stall is over. To drop a stall for it would repeat the Event and reset the alert.
    // A missing permission is not a break, as it may be meant to stay.
    if watches.into_iter().any(|watch| watch.is_err_and(|why| !why.is_forbidden()))
        && let Some(history) = run.view.state.histories.get(run.object.key())
    {
        for (&reason, message) in &history.stalls {
            let may_persist = reason == Reason::ResultsVolumePending.as_str() || !run.scan.is_settled(run.object);
            if may_persist && findings.iter().all(|finding| finding.reason != reason) {
                findings.push(Finding::warning(run.object, reason, message));
            }
        }
    }
    findings
}

/// The stalls among a scan's findings that have lasted long enough to be reported.
pub fn active(findings: &[Finding], now: Timestamp) -> BTreeMap<&'static str, String> {
    let is_due = |due| due == Due::Now || matches!(due, Due::At(time) if time <= now);
    let stalls = findings
        .iter()
        .filter(|finding| Reason::parse(finding.reason).is_some_and(Reason::is_scan_stall) && is_due(finding.due));
    stalls.map(|stall| (stall.reason, stall.message.clone())).collect()
}

fn search(run: Run) -> Vec<Finding> {
    // The likeliest causes come first, as only the first missing permission is named.
    let mut searches = Vec::new();
    if !run.scan.is_settled(run.object) {
        searches.extend([cordoned_nodes(run), troubled_pods(run), missing_results(run)]);
    }
    searches.push(pending_volume(run));
    let unknown = searches.iter().find_map(|search| search.as_ref().err()).filter(|_| !run.scan.is_settled(run.object));
    let unknown = unknown.map(|blocker| {
        let message = format!("it is {}, and a stall could go unseen, because {blocker}", run.scan.phase.as_str());
        Finding::notice(run.object, Reason::StallsUnknown.as_str(), message).due(due(run.view, run.scan.started))
    });
    let mut stalls: Vec<_> = searches.into_iter().flatten().flatten().collect();
    // Nothing has held up a run for longer than the run has lasted.
    for stall in &mut stalls {
        stall.since = stall.since.max(run.scan.started);
    }
    warnings(run.view, run.object, stalls).into_iter().chain(unknown).collect()
}

pub(super) fn of_suite(view: View, object: &ObjectRef, suite: &Suite) -> Vec<Finding> {
    if suite.phase == Phase::Done || object.is_terminating() {
        return Vec::new();
    }
    let entries = suite.summary.scan_statuses.iter();
    let removed = entries.filter(|entry| !suite.lists(&entry.name) && entry.phase() != Some(Phase::Done));
    let stalls = removed.map(|entry| Stall {
        reason: Reason::ScanRemovedWhileRunning,
        since: entry.started(),
        message: format!(
            "scan {} left spec.scans during its run, and the suite waits for it for ever; \
             put it back, and remove it once it is DONE",
            entry.name
        ),
    });
    warnings(view, object, stalls.collect())
}

/// One warning for each reason, so that a bad image on 500 nodes is one Event.
fn warnings(view: View, object: &ObjectRef, mut stalls: Vec<Stall>) -> Vec<Finding> {
    stalls.sort_by_key(|stall| (stall.reason, stall.since));
    let warning = |alike: &[Stall]| {
        let (oldest, others) = alike.split_first()?;
        let more = if others.is_empty() { String::new() } else { format!(" (and {} more like it)", others.len()) };
        let finding = Finding::warning(object, oldest.reason.as_str(), format!("{}{more}", oldest.message));
        Some(finding.detail(others.iter().map(|stall| &stall.message)).due(due(view, oldest.since)))
    };
    stalls.chunk_by(|one, other| one.reason == other.reason).filter_map(warning).collect()
}

fn due(view: View, since: Option<Timestamp>) -> Due {
    let wait = view.flags.stall_after;
    since.map_or(Due::After(wait), |since| Due::At(duration::later(since, wait)))
}

fn troubled_pods(run: Run) -> Result<Vec<Stall>, Blocker> {
    run.view.knows(&run.source(PODS), &run.view.state.pods)?;
    let knows_nodes = run.knows_nodes().is_ok();
    let awaited = run.troubled_pods().filter(|pod| !(knows_nodes && run.has_abandoned(pod)));
    Ok(awaited.filter_map(|pod| pod_stall(run, pod.object, &pod)).collect())
}

fn pod_stall(run: Run, object: &ObjectRef, pod: &Pod) -> Option<Stall> {
    let (reason, trouble) = match (pod.trouble.as_ref()?, pod.workload) {
        // Its Deployment replaces it.
        (Trouble::Failed { .. }, Workload::ResultServer) => return None,
        (Trouble::Failed { reason }, workload) => {
            let (failed, advice) = (pods::has_failed(reason.as_deref()), pods::advice(run, object, pod));
            let reason =
                if workload == Workload::Aggregator { Reason::AggregatorPodFailed } else { Reason::ScannerPodFailed };
            (reason, format!("{failed}, and the operator waits for ever; {advice}"))
        }
        // The operator has noted it in the node's result ConfigMap, and moved on.
        (Trouble::Unschedulable { .. }, Workload::Scanner)
            if pod.target_node.is_some() && run.raw_results().any(|raw| raw.node == pod.target_node) =>
        {
            return None;
        }
        (Trouble::Unschedulable { message }, _) => (
            Reason::PodUnschedulable,
            format!("cannot be scheduled; make room, or fix the ScanSetting's tolerations: {message}"),
        ),
        (Trouble::ImagePull { image }, _) => (
            Reason::ImagePullFailing,
            format!("cannot pull {image}; check the image's name, the pull secret and any mirror"),
        ),
        (Trouble::Init { container }, _) => {
            let container = text::quoted(container);
            (
                Reason::InitContainerStuck,
                format!("is not past init container {container}; read its log and the pod's Events"),
            )
        }
    };
    Some(Stall { reason, since: pod.since, message: format!("pod {} {trouble}", object.key()) })
}

fn cordoned_nodes(run: Run) -> Result<Vec<Stall>, Blocker> {
    run.knows_nodes()?;
    let stalls = run.freezing_nodes().map(|node| Stall {
        reason: Reason::NodeCordoned,
        since: node.cordoned_at,
        message: format!(
            "node {} is cordoned, which freezes a strict scan; uncordon it, or set strictNodeScan: false on the scan",
            node.name()
        ),
    });
    Ok(stalls.collect())
}

fn missing_results(run: Run) -> Result<Vec<Stall>, Blocker> {
    if run.scan.phase != Phase::Aggregating || !run.scan.aggregates {
        return Ok(Vec::new());
    }
    run.knows_nodes()?;
    run.knows_raw_results()?;
    let start_over = run.start_over();
    // A healthy scan looks the same from the wrong namespace, and starting over would lose its results.
    if run.raw_results().next().is_none() {
        let message = format!(
            "it has no result ConfigMap in namespace {}; if the operator runs elsewhere, set --operator-namespace; \
             otherwise the operator waits for ever; {start_over}",
            run.view.flags.operator_namespace
        );
        return Ok(vec![Stall { reason: Reason::ResultConfigMapMissing, since: None, message }]);
    }
    let stalls = run.nodes_without_raw_result().map(|node| Stall {
        reason: Reason::ResultConfigMapMissing,
        since: node.joined,
        message: format!(
            "node {} has no result ConfigMap, as when it joins after the scanners ran, and the operator waits for \
             ever; {start_over}",
            node.name()
        ),
    });
    Ok(stalls.collect())
}

/// Also for a settled scan, as it is why the run timed out and why the next will.
fn pending_volume(run: Run) -> Result<Vec<Stall>, Blocker> {
    if !run.scan.has_volume {
        return Ok(Vec::new());
    }
    let claims = &run.view.state.claims;
    run.view.knows(&run.source(CLAIMS), claims)?;
    let name = Name::namespaced(run.view.flags.operator_namespace.clone(), run.object.name());
    let claim = claims.get(&name).and_then(|claim| claim.value.as_ref().ok()).filter(|claim| claim.pending);
    let stall = claim.map(|claim| Stall {
        reason: Reason::ResultsVolumePending,
        since: claim.created,
        message: format!(
            "claim {name} is Pending, so the scanners can't store their reports; \
             provide a default StorageClass or a volume, or set rawResultStorage.storageClassName"
        ),
    });
    Ok(stall.into_iter().collect())
}

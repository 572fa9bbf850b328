//! failed-pods: the operator waits forever for a pod that has Failed, but replaces one that is gone.

use outrigger_common::{ObjectRef, Readable, Source};

use super::{
    Action, Fault, Finding, Reason,
    blocker::{Blocker, blocked_by},
    run::Run,
    trouble::has_failed,
};
use crate::{
    flags::Repair,
    objects::{Phase, Pod, SCAN_NAMES, Trouble, Workload},
    state::MOST_DELETES,
};

/// With the repair off there is no finding here, as the stall says it all.
pub(super) fn plan(run: Run) -> Vec<Finding> {
    if !run.view.flags.repairs(Repair::FailedPods) || !matches!(run.scan.phase, Phase::Running | Phase::Aggregating) {
        return Vec::new();
    }
    let finding = |Readable { object, value: pod }: Readable<Pod>| {
        let Some(Trouble::Failed { reason }) = pod.trouble() else { return None };
        let (scan, phase) = (run.object.key(), run.scan.phase.as_str());
        let warning = run.remediation_warning().map(|warning| format!(" ({warning})")).unwrap_or_default();
        let message = format!("it {} while scan {scan} is {phase}{warning}", has_failed(reason.as_deref()));
        let action = Action::DeletePod { scan: run.object.clone(), run: run.scan.started, pod: object.clone() };
        let fault = Fault { object, reason: Reason::FailedPod, message, action };
        Some(run.view.propose(fault, (run.object.uid(), run.scan.started), may_delete(run, object, pod)))
    };
    let pods = run.pods().filter(|pod| pod.workload != Workload::ResultServer && run.needs(pod.workload));
    pods.filter(|pod| !pod.object.is_terminating()).filter_map(finding).collect()
}

fn may_delete(run: Run, object: &ObjectRef, pod: &Pod) -> Result<(), Blocker> {
    let state = run.view.state;
    run.knows_pods()?;
    run.view.knows(&Source::all(SCAN_NAMES), &state.scan_names)?;
    run.has_unique_name()?;
    run.knows_nodes()?;
    if run.has_abandoned(pod) {
        return blocked_by("the scan no longer matches its node");
    }
    if run.scan.nodes.is_some() && run.nodes().next().is_none() {
        return blocked_by("the scan matches no node");
    }
    keeps_results_intact(run, pod)?;
    would_help(run, object)
}

pub(super) fn would_help(run: Run, pod: &ObjectRef) -> Result<(), Blocker> {
    if let Some(node) = run.blocking_cordoned_nodes().next() {
        return blocked_by(format!("node {} is cordoned, so the operator would not replace it", node.name()));
    }
    let history = run.view.state.histories.get(run.object.key());
    if history.is_some_and(|history| !history.may_delete(pod, run.scan.started)) {
        return blocked_by(format!("it has been deleted {MOST_DELETES} times in this run, and keeps failing"));
    }
    Ok(())
}

/// A new aggregator skips the processed ConfigMaps, and takes the rest for the whole scan.
pub(super) fn keeps_results_intact(run: Run, pod: &Pod) -> Result<(), Blocker> {
    if pod.workload != Workload::Aggregator {
        return Ok(());
    }
    run.knows_nodes()?;
    run.knows_raw_results()?;
    if let Some(node) = run.nodes_without_raw_result().next() {
        return blocked_by(format!("node {} has no result ConfigMap", node.name()));
    }
    match (run.raw_results().filter(|raw| raw.processed).count(), run.raw_results().count()) {
        (_, 0) => blocked_by("the scan has no result ConfigMap"),
        (processed, all) if processed == 0 || processed == all => Ok(()),
        (processed, all) => blocked_by(format!(
            "the aggregator processed only {processed} of {all} result ConfigMaps, so another would corrupt the results"
        )),
    }
}

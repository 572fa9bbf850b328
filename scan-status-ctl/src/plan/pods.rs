//! failed-pods: the operator waits for ever for a pod that has Failed, but replaces one that is gone.

use outrigger_common::{ObjectRef, Readable, Source};

use super::{
    Action, Fault, Finding, Reason,
    blocker::{Blocker, blocked_by},
    run::Run,
};
use crate::{
    flags::Repair,
    objects::{PODS, Phase, Pod, SCAN_NAMES, Trouble, Workload},
    state::MOST_DELETES,
};

/// With the repair off there is no finding here, as the stall says it all.
pub(super) fn plan(run: Run) -> Vec<Finding> {
    if !run.view.flags.repairs(Repair::FailedPods) || !matches!(run.scan.phase, Phase::Running | Phase::Aggregating) {
        return Vec::new();
    }
    let finding = |Readable { object, value: pod }: Readable<Pod>| {
        let Some(Trouble::Failed { reason }) = &pod.trouble else { return None };
        let (scan, phase) = (run.object.key(), run.scan.phase.as_str());
        let message = format!("it {} while scan {scan} is {phase}", has_failed(reason.as_deref()));
        let action = Action::DeletePod { scan: run.object.clone(), run: run.scan.started, pod: object.clone() };
        let fault = Fault { object, reason: Reason::FailedPod, message, action };
        Some(run.view.propose(fault, (run.object.uid(), run.scan.started), may_delete(run, object, pod)))
    };
    let pods = run.troubled_pods().filter(|pod| pod.workload != Workload::ResultServer && !pod.object.is_terminating());
    pods.filter_map(finding).collect()
}

pub(super) fn has_failed(reason: Option<&str>) -> String {
    reason.map_or("has Failed".to_owned(), |why| format!("has Failed ({why})"))
}

/// What a person should do about a Failed pod. It never advises a delete that we know a reason against.
pub(super) fn advice(run: Run, object: &ObjectRef, pod: &Pod) -> String {
    if let Err(blocker) = has_no_namesake(run) {
        return format!("{blocker}, so find out whose it is before you touch it");
    }
    match (keeps_results_whole(run, pod), would_help(run, object)) {
        (Err(Blocker::Rule(why)), _) => format!("do not delete the pod, because {why}; {}", run.start_over()),
        (Err(Blocker::Unknown(why)), _) => format!("deleting it may corrupt the results, and we can't tell, as {why}"),
        (Ok(()), Err(blocker)) => format!("a delete alone won't help, because {blocker}"),
        (Ok(()), Ok(())) => "delete the pod".to_owned(),
    }
}

fn may_delete(run: Run, object: &ObjectRef, pod: &Pod) -> Result<(), Blocker> {
    let state = run.view.state;
    run.view.knows(&run.source(PODS), &state.pods)?;
    run.view.knows(&Source::all(SCAN_NAMES), &state.scan_names)?;
    has_no_namesake(run)?;
    run.knows_nodes()?;
    if run.has_abandoned(pod) {
        return blocked_by("the scan no longer matches its node");
    }
    if run.scan.nodes.is_some() && run.nodes().next().is_none() {
        return blocked_by("the scan matches no node");
    }
    keeps_results_whole(run, pod)?;
    would_help(run, object)
}

/// A pod names its scan, but not the scan's namespace.
fn has_no_namesake(run: Run) -> Result<(), Blocker> {
    let (state, own) = (run.view.state, run.object.key());
    match state.scans.names().chain(state.scan_names.names()).find(|other| other.name == own.name && *other != own) {
        Some(twin) => blocked_by(format!("it may belong to scan {twin} instead")),
        None => Ok(()),
    }
}

fn would_help(run: Run, pod: &ObjectRef) -> Result<(), Blocker> {
    if let Some(node) = run.freezing_nodes().next() {
        return blocked_by(format!("node {} is cordoned, so the operator would not replace it", node.name()));
    }
    let history = run.view.state.histories.get(run.object.key());
    if history.is_some_and(|history| !history.may_delete(pod, run.scan.started)) {
        return blocked_by(format!("it has been deleted {MOST_DELETES} times in this run, and keeps failing"));
    }
    Ok(())
}

/// A new aggregator skips the processed ConfigMaps, and takes the rest for the whole scan.
fn keeps_results_whole(run: Run, pod: &Pod) -> Result<(), Blocker> {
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

//! failed-pods: the operator waits forever for a pod that has Failed, but replaces one that is gone.

use outrigger_common::{ObjectRef, Readable, Source, kinds::pod::Problem};

use super::Fault;
use crate::{
    flags::Repair,
    objects::{Phase, Pod, SCAN_NAMES, Trouble, Workload},
    plan::{
        Action, Finding,
        blocker::{Blocker, blocked_by},
        reason,
        replacement::{keeps_results_intact, would_help},
        run::Run,
    },
};

/// With the repair off there is no finding here, as the stall says it all.
pub fn plan(run: Run) -> Vec<Finding> {
    if !run.view.flags.repairs(Repair::FailedPods) || !matches!(run.scan.phase, Phase::Running | Phase::Aggregating) {
        return Vec::new();
    }
    let finding = |Readable { object, value: pod }: Readable<Pod>| {
        let failure = pod.trouble().filter(|trouble| matches!(trouble, Trouble::Common(Problem::Failed { .. })))?;
        let (scan, phase) = (run.object.key(), run.scan.phase.as_str());
        let warning = run.remediation_warning().map(|warning| format!(" ({warning})")).unwrap_or_default();
        let message = format!("it {failure} while scan {scan} is {phase}{warning}");
        let action = Action::DeletePod { scan: run.object.clone(), run: run.scan.started, pod: object.clone() };
        let fault = Fault { object, reason: reason::FAILED_POD, message, action };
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

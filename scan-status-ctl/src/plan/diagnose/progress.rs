//! Whether a scan is waiting for the operator. The operator times out only RUNNING, and only while a scanner runs.

use jiff::Timestamp;
use outrigger_common::{Diagnosis, Fix};

use super::nodes;
use crate::{
    objects::{PODS, Phase, Workload},
    plan::{
        changes::Change,
        reason,
        run::Run,
        stall::{Stall, since},
    },
};

/// The next step is the operator's. `None` while a pod has work to do, or if we can't tell.
pub fn diagnose(run: Run) -> Option<Stall> {
    let (scan, knows_pods) = (run.scan, run.knows_pods().is_ok());
    let has_finished = |workload| knows_pods && run.awaited(workload).all(|pod| pod.succeeded);
    let timed_out = run.deadline().filter(|deadline| *deadline <= run.view.context.now);
    let (state, time) = match scan.phase {
        _ if !scan.has_status => ("has had no status", scan.lifetime.created),
        Phase::Done if scan.rescan_requested_at.or(run.last_step_seen()).is_none() => return Some(undated_rescan(run)),
        Phase::Done => ("has had a rescan request", scan.rescan_requested_at),
        Phase::Pending => ("has been PENDING", scan.started.or(scan.lifetime.created)),
        Phase::Launching => ("has been LAUNCHING", last_activity(run)),
        // Its scanners ran until their nodes were deleted, and no field says when that was.
        Phase::Running if !nodes::all_deleted(run).is_empty() => return None,
        Phase::Running if has_finished(Workload::Scanner) => {
            ("has been RUNNING with no running scanner", last_activity(run))
        }
        Phase::Aggregating if has_finished(Workload::Aggregator) => {
            ("has been AGGREGATING with no running aggregator", last_activity(run))
        }
        Phase::Running if timed_out.is_some() => ("has been RUNNING past its spec.timeout", timed_out),
        Phase::Running | Phase::Aggregating => return None,
        Phase::Unknown => ("has been in an unknown phase", last_activity(run)),
    };
    let time = time.max(run.last_step_seen());
    let waiting = Diagnosis::waiting(run.object, format!("{state}{}", since(time)));
    if run.view.unavailable_operator().is_none()
        && let Some(missing) = missing_pod(run, time).filter(|_| knows_pods)
    {
        return Some(missing.holding_up(waiting).since(time));
    }
    let mut stall = run.view.waiting_for_operator(reason::NO_PROGRESS, waiting, time);
    if stall.reason == reason::NO_PROGRESS && !matches!(scan.phase, Phase::Pending | Phase::Done) {
        let note = "If the operator runs and logs no cause, restart the scan. That keeps its results and its volume.";
        stall.fix.advice.push_str("; failing that, restart the scan");
        stall.fix = run.offer(stall.fix.note(note), &Change::Restart);
    }
    Some(stall)
}

/// The pods go on without the operator, but it alone can end the phase.
pub fn operator_down(run: Run) -> Option<Stall> {
    let has_pods = matches!(run.scan.phase, Phase::Running | Phase::Aggregating);
    let waiting = Diagnosis::waiting(run.object, format!("cannot leave {}", run.scan.phase.as_str()));
    Some(run.view.unavailable_operator().filter(|_| has_pods)?.holding_up(waiting))
}

/// Only `managedFields` says when an annotation was set, and kubectl leaves that out of a dump by default.
fn undated_rescan(run: Run) -> Stall {
    let waiting =
        Diagnosis::waiting(run.object, "has a rescan request of unknown age, as it has no managedFields for it");
    run.view.waiting_for_operator(reason::NO_PROGRESS, waiting, None)
}

/// No field says when a phase began, but the run has moved at least until its last pod or ConfigMap did.
fn last_activity(run: Run) -> Option<Timestamp> {
    let pods = run.pods().filter(|pod| pod.workload != Workload::ResultServer).filter_map(|pod| pod.since);
    let raw_results = run.raw_results().filter_map(|raw| raw.created);
    pods.chain(raw_results).chain(run.scan.started).max().or(run.scan.lifetime.created)
}

/// A pod that the operator should have created by now. A refusal by admission shows only in its log.
fn missing_pod(run: Run, time: Option<Timestamp>) -> Option<Stall> {
    let (scan, mut causes) = (run.object.name(), "Pod Security, a quota or a webhook may refuse it".to_owned());
    let missing = match run.scan.phase {
        Phase::Launching | Phase::Running if run.scan.nodes.is_some() => {
            run.knows_nodes().ok()?;
            let nodes: Vec<_> = run.nodes_without_scanner().collect();
            let others = if nodes.len() > 1 { format!(" (one of {} such nodes)", nodes.len()) } else { String::new() };
            causes.push_str(", or the operator may be unable to reach a node's kubelet");
            Diagnosis::waiting(nodes.first()?.object, format!("has no scanner pod{others}"))
        }
        Phase::Launching | Phase::Running if run.pods().all(|pod| pod.workload != Workload::Scanner) => {
            Diagnosis::waiting(&run.view.named(PODS, &format!("{scan}-api-checks-pod")), "does not exist")
        }
        Phase::Aggregating if run.scan.aggregates && run.awaited(Workload::Aggregator).next().is_none() => {
            Diagnosis::waiting(&run.view.named(PODS, &format!("aggregator-pod-{scan}")), "does not exist")
        }
        _ => return None,
    };
    let elsewhere = if run.pods().next().is_none() && run.raw_results().next().is_none() {
        format!("; if the operator does not run in {}, set --operator-namespace", run.view.flags.operator_namespace)
    } else {
        String::new()
    };
    let fix = Fix::new(format!("{causes}; {}{elsewhere}", run.view.suspicion(time)))
        .inspect(run.view.operator_log())
        .note("The scan continues by itself once the cause is removed.");
    Some(Stall::new(reason::POD_MISSING, missing, fix))
}

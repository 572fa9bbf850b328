//! The problems of a scan's pods, and how to fix each.

use outrigger_common::{
    Command, Diagnosis, Fix, ObjectRef, Readable,
    kinds::pod::{Crash, Problem},
};

use super::{nodes, trouble};
use crate::{
    objects::{LOG_COLLECTOR, MEBIBYTE, Pod, RESOURCE_COLLECTOR, Trouble, Workload, quantity},
    plan::{blocker::Blocker, changes::Change, reason, replacement, run::Run, stall::Stall},
};

/// The scanners and the aggregator. Unless they `can_upload`, the failures of their collectors are only a symptom.
pub fn diagnose(run: Run, can_upload: bool) -> Result<Vec<Stall>, Blocker> {
    run.knows_pods()?;
    let awaited = run.awaited(Workload::Scanner).chain(run.awaited(Workload::Aggregator));
    Ok(awaited.filter(|pod| can_upload || !fails_to_upload(run, pod)).filter_map(|pod| of_pod(run, &pod)).collect())
}

fn fails_to_upload(run: Run, pod: &Pod) -> bool {
    match pod.trouble_at(run.view.context.now) {
        Some((Trouble::Common(Problem::Crash(crash)), _)) => crash.container == LOG_COLLECTOR && !crash.oom_killed,
        Some((Trouble::Uploading, _)) => true,
        _ => false,
    }
}

pub fn of_pod(run: Run, pod: &Readable<Pod>) -> Option<Stall> {
    if let Some(node) = of_its_node(run, pod) {
        return Some(node.holding_up(Diagnosis::waiting(pod.object, "cannot finish")));
    }
    let (trouble, since) = pod.trouble_at(run.view.context.now)?;
    let (mut cause, investigate) = (trouble::link(pod.object, trouble), trouble::investigate(pod.object, trouble));
    let (reason, fix) = match (trouble, pod.workload) {
        (Trouble::Common(Problem::Failed { .. }), workload) => {
            cause.state.push_str(", and the operator waits forever");
            let reason = if workload == Workload::Aggregator {
                reason::AGGREGATOR_POD_FAILED
            } else {
                reason::SCANNER_POD_FAILED
            };
            (reason, replace(run, pod))
        }
        (Trouble::Common(Problem::Unschedulable { .. }), Workload::Scanner) if pod.target_node.is_some() => {
            let fix = run.edit("make room on its node, or set scanTolerations");
            (reason::POD_UNSCHEDULABLE, then(fix, replace(run, pod)))
        }
        (Trouble::Common(Problem::Unschedulable { .. }), _) => (reason::POD_UNSCHEDULABLE, investigate),
        (Trouble::Common(Problem::ImagePull { .. }), _) => (reason::IMAGE_PULL_FAILING, investigate),
        (Trouble::Common(Problem::Init { .. } | Problem::NotCreated { is_init: true, .. }), _) => {
            (reason::INIT_CONTAINER_STUCK, investigate)
        }
        (Trouble::Common(Problem::NotCreated { .. } | Problem::NotStarted), _) => {
            (reason::CONTAINER_NOT_CREATED, investigate)
        }
        (Trouble::Terminating { .. }, _) => (reason::POD_TERMINATING, before_replacement(run, pod, investigate)),
        (Trouble::Uploading, _) => (reason::UPLOAD_STUCK, then_replace(run, pod, investigate)),
        (Trouble::NotRunning | Trouble::Common(Problem::StateUnknown | Problem::Sidecar { .. }), _) => {
            (reason::POD_NOT_RUNNING, then_replace(run, pod, investigate))
        }
        (Trouble::Common(Problem::Crash(crash)), _) => {
            let reason = match (crash.is_init, crash.oom_killed) {
                (true, _) => reason::INIT_CONTAINER_STUCK,
                (false, true) => reason::CONTAINER_OOM_KILLED,
                (false, false) => reason::CONTAINER_CRASH_LOOPING,
            };
            (reason, of_crash(run, pod, crash, investigate))
        }
    };
    Some(Stall::new(reason, cause, fix).since(since))
}

/// A pod's status stays as it was when its node goes down or is deleted.
fn of_its_node(run: Run, pod: &Readable<Pod>) -> Option<Stall> {
    let (trouble, since) = pod.trouble_at(run.view.context.now).unzip();
    let has_ended = pod.succeeded || matches!(trouble, Some(Trouble::Common(Problem::Failed { .. })));
    let node = pod.node.as_deref().filter(|_| !has_ended)?;
    if let Some(lost) = nodes::lost(run, node) {
        return Some(Stall { fix: before_replacement(run, pod, lost.fix), ..lost });
    }
    let cause = nodes::deleted(run, node)?;
    let is_missed = || run.awaited(Workload::Scanner).any(|scanner| fails_to_upload(run, &scanner));
    let fix = match trouble {
        // The finalizer would hold the pod on any node.
        Some(Trouble::Terminating { finalizers }) if !finalizers.is_empty() => return None,
        Some(Trouble::Terminating { .. }) => {
            let fix = Fix::new("no kubelet is left to confirm the pod's deletion, so force it");
            let fix = match replacement::keeps_results_intact(run, pod) {
                Ok(()) => fix,
                Err(risk) => restart_first(run, fix, risk).note("Then force the deletion:"),
            };
            run.offer(fix, &Change::ForceDeletePod(pod))
        }
        // Kubernetes replaces such a result server by itself, so it matters only once a scanner waits for it.
        None if pod.workload == Workload::ResultServer && !is_missed() => return None,
        None => replace(run, pod),
        // Kubernetes soon deletes the pods of a deleted node, so a problem that lasts means a dump with only some nodes.
        Some(_) => return None,
    };
    // No field says when a node was deleted.
    Some(Stall::new(reason::NODE_MISSING, cause, fix).since(since.flatten()))
}

/// For advice that deletes no pod, but after which the operator replaces it all the same.
fn before_replacement(run: Run, pod: &Pod, fix: Fix) -> Fix {
    match replacement::keeps_results_intact(run, pod) {
        Ok(()) => fix,
        Err(risk) => restart_first(run, fix, risk),
    }
}

fn restart_first(run: Run, fix: Fix, risk: Blocker) -> Fix {
    let why = match risk {
        Blocker::Rule(why) => why,
        Blocker::Unknown(why) => format!("another may corrupt the results, which can't be checked because {why}"),
    };
    let advice = format!("{}; but restart the scan before the pod is replaced, because {why}", fix.advice);
    let note = "A new aggregator may corrupt the results, so restart the scan before this one is replaced:";
    run.offer(Fix { advice, ..fix }.note(note), &Change::Restart)
}

fn of_crash(run: Run, pod: &Readable<Pod>, crash: &Crash, investigate: Fix) -> Fix {
    let has_scan_limits = ["scanner", "cel-scanner", RESOURCE_COLLECTOR].contains(&&*crash.container);
    if crash.oom_killed && has_scan_limits {
        let limit = crash.memory_limit.as_deref().and_then(quantity).unwrap_or(500.0 * MEBIBYTE);
        let wanted = run.scan.settings.limit("memory").as_deref().and_then(quantity);
        // A pod keeps the limit that it was created with.
        if wanted.is_some_and(|wanted| wanted > limit) {
            return run
                .offer(Fix::new("the scan has a higher limit now, so delete its scanner pods"), &Change::Relaunch);
        }
        // One limit covers the collector and the scanner, whose default is 500Mi.
        let raise = run.set_limit("memory", &format!("{:.0}Mi", (limit * 2.0 / MEBIBYTE).max(1000.0)));
        return then(raise, replace(run, pod));
    }
    let first = match (crash.oom_killed, &*crash.container) {
        (true, LOG_COLLECTOR) => describe(
            pod.object,
            "the scan's scanLimits do not apply to this container, which has a fixed limit, so make the report smaller \
             with a TailoredProfile",
        ),
        (true, _) => describe(
            pod.object,
            "the scan's scanLimits do not apply to this container, so check the namespace's LimitRange and the node's memory",
        ),
        (false, _) => investigate,
    };
    then_replace(run, pod, first)
}

fn then_replace(run: Run, pod: &Readable<Pod>, first: Fix) -> Fix {
    then(first.note("Once the cause is removed:"), replace(run, pod))
}

fn describe(pod: &ObjectRef, advice: &str) -> Fix {
    Fix::new(advice).inspect(Command::on("describe", pod))
}

fn then(first: Fix, second: Fix) -> Fix {
    let joint = if second.advice.starts_with("delete ") { ", then" } else { ";" };
    Fix { advice: format!("{}{joint} {}", first.advice, second.advice), ..first }.steps(second.steps)
}

/// How to get a new pod. It never advises a delete that we know a reason against.
fn replace(run: Run, pod: &Readable<Pod>) -> Fix {
    let restart = |why| {
        run.offer(
            Fix::new(format!("{why}; restart the scan, which keeps its results and its volume")),
            &Change::Restart,
        )
    };
    match (replacement::keeps_results_intact(run, pod), replacement::would_help(run, pod.object)) {
        (Err(Blocker::Rule(why)), _) => restart(format!("do not delete the pod, because {why}")),
        (Err(Blocker::Unknown(why)), _) => {
            restart(format!("deleting it may corrupt the results, which can't be checked because {why}"))
        }
        (Ok(()), Err(blocker)) => describe(pod.object, &format!("a delete alone won't help, because {blocker}")),
        (Ok(()), Ok(())) => run.offer(Fix::new("delete the pod"), &Change::DeletePod(pod)),
    }
}

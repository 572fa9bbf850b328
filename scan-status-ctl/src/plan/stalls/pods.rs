//! The problems of a scan's pods, and how to fix each.

use outrigger_common::{ObjectRef, Readable};

use super::nodes;
use crate::{
    objects::{Crash, LOG_COLLECTOR, MEBIBYTE, Pod, RESOURCE_COLLECTOR, Trouble, Workload, quantity},
    plan::{
        blocker::Blocker,
        diagnosis::{Diagnosis, Link},
        fix::{self, Fix},
        pods,
        reason::Reason,
        run::Run,
        trouble,
    },
};

/// The scanners and the aggregator. Unless they `can_upload`, the failures of their collectors are only a symptom.
pub(super) fn diagnose(run: Run, can_upload: bool) -> Result<Vec<Diagnosis>, Blocker> {
    run.knows_pods()?;
    let awaited = run.awaited(Workload::Scanner).chain(run.awaited(Workload::Aggregator));
    Ok(awaited.filter(|pod| can_upload || !fails_to_upload(run, pod)).filter_map(|pod| of_pod(run, &pod)).collect())
}

fn fails_to_upload(run: Run, pod: &Pod) -> bool {
    match pod.trouble_at(run.view.context.now) {
        Some((Trouble::Crash(crash), _)) => crash.container == LOG_COLLECTOR && !crash.oom_killed,
        Some((Trouble::Uploading, _)) => true,
        _ => false,
    }
}

pub(super) fn of_pod(run: Run, pod: &Readable<Pod>) -> Option<Diagnosis> {
    if let Some(node) = of_its_node(run, pod) {
        return Some(node.holding_up(Link::new(pod.object, "cannot finish")));
    }
    let (trouble, since) = pod.trouble_at(run.view.context.now)?;
    let (mut cause, investigate) = (trouble::link(pod.object, trouble), trouble::investigate(pod.object, trouble));
    let (reason, fix) = match (trouble, pod.workload) {
        (Trouble::Failed { .. }, workload) => {
            cause.state.push_str(", and the operator waits forever");
            let reason =
                if workload == Workload::Aggregator { Reason::AggregatorPodFailed } else { Reason::ScannerPodFailed };
            (reason, replace(run, pod))
        }
        (Trouble::Unschedulable { .. }, Workload::Scanner) if pod.target_node.is_some() => {
            let fix = run.edit("make room on its node, or set scanTolerations");
            (Reason::PodUnschedulable, then(fix, replace(run, pod)))
        }
        (Trouble::Unschedulable { .. }, _) => (Reason::PodUnschedulable, investigate),
        (Trouble::ImagePull { .. }, _) => (Reason::ImagePullFailing, investigate),
        (Trouble::Init { .. }, _) => (Reason::InitContainerStuck, investigate),
        (Trouble::NotCreated { .. } | Trouble::NotStarted, _) => (Reason::ContainerNotCreated, investigate),
        (Trouble::Terminating { .. }, _) => (Reason::PodTerminating, before_replacement(run, pod, investigate)),
        (Trouble::Uploading, _) => (Reason::UploadStuck, then_replace(run, pod, investigate)),
        (Trouble::NotRunning | Trouble::StateUnknown, _) => {
            (Reason::PodNotRunning, then_replace(run, pod, investigate))
        }
        (Trouble::Crash(crash), _) => {
            let reason = match (crash.is_init, crash.oom_killed) {
                (true, _) => Reason::InitContainerStuck,
                (false, true) => Reason::ContainerOOMKilled,
                (false, false) => Reason::ContainerCrashLooping,
            };
            (reason, of_crash(run, pod, crash, investigate))
        }
    };
    Some(Diagnosis::new(reason, cause, fix).since(since))
}

/// A pod's status stays as it was when its node goes down or is deleted.
fn of_its_node(run: Run, pod: &Readable<Pod>) -> Option<Diagnosis> {
    let (trouble, since) = pod.trouble_at(run.view.context.now).unzip();
    let has_ended = pod.succeeded || matches!(trouble, Some(Trouble::Failed { .. }));
    let node = pod.node.as_deref().filter(|_| !has_ended)?;
    if let Some(lost) = nodes::lost(run, node) {
        return Some(Diagnosis { fix: before_replacement(run, pod, lost.fix), ..lost });
    }
    let cause = nodes::deleted(run, node)?;
    let is_missed = || run.awaited(Workload::Scanner).any(|scanner| fails_to_upload(run, &scanner));
    let fix = match trouble {
        // The finalizer would hold the pod on any node.
        Some(Trouble::Terminating { finalizers }) if !finalizers.is_empty() => return None,
        Some(Trouble::Terminating { .. }) => {
            let fix = Fix::new("no kubelet is left to confirm the pod's deletion, so force it");
            let force = fix::kubectl_with("delete", pod.object, "--force");
            match pods::keeps_results_intact(run, pod) {
                Ok(()) => fix.step(force),
                Err(risk) => restart_first(run, fix, risk).note("Then force the deletion:").step(force),
            }
        }
        // Kubernetes replaces such a result server by itself, so it matters only once a scanner waits for it.
        None if pod.workload == Workload::ResultServer && !is_missed() => return None,
        None => replace(run, pod),
        // Kubernetes soon deletes the pods of a deleted node, so a problem that lasts means a dump with only some nodes.
        Some(_) => return None,
    };
    // No field says when a node was deleted.
    Some(Diagnosis::new(Reason::NodeMissing, cause, fix).since(since.flatten()))
}

/// For advice that deletes no pod, but after which the operator replaces it all the same.
fn before_replacement(run: Run, pod: &Pod, fix: Fix) -> Fix {
    match pods::keeps_results_intact(run, pod) {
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
    Fix { advice, ..fix }
        .note("A new aggregator may corrupt the results, so restart the scan before this one is replaced:")
        .steps(run.restart())
}

fn of_crash(run: Run, pod: &Readable<Pod>, crash: &Crash, investigate: Fix) -> Fix {
    let has_scan_limits = ["scanner", "cel-scanner", RESOURCE_COLLECTOR].contains(&&*crash.container);
    if crash.oom_killed && has_scan_limits {
        let limit = crash.memory_limit.as_deref().and_then(quantity).unwrap_or(500.0 * MEBIBYTE);
        let wanted = run.scan.settings.limit("memory").as_deref().and_then(quantity);
        // A pod keeps the limit that it was created with.
        if wanted.is_some_and(|wanted| wanted > limit) {
            return Fix::new("the scan has a higher limit now, so delete its scanner pods").step(run.relaunch());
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
    Fix::new(advice).step(fix::kubectl("describe", pod))
}

fn then(first: Fix, second: Fix) -> Fix {
    let joint = if second.advice.starts_with("delete ") { ", then" } else { ";" };
    Fix { advice: format!("{}{joint} {}", first.advice, second.advice), ..first }.steps(second.steps)
}

/// How to get a new pod. It never advises a delete that we know a reason against.
fn replace(run: Run, pod: &Readable<Pod>) -> Fix {
    let restart =
        |why| Fix::new(format!("{why}; restart the scan, which keeps its results and its volume")).steps(run.restart());
    match (pods::keeps_results_intact(run, pod), pods::would_help(run, pod.object)) {
        (Err(Blocker::Rule(why)), _) => restart(format!("do not delete the pod, because {why}")),
        (Err(Blocker::Unknown(why)), _) => {
            restart(format!("deleting it may corrupt the results, which can't be checked because {why}"))
        }
        (Ok(()), Err(blocker)) => describe(pod.object, &format!("a delete alone won't help, because {blocker}")),
        (Ok(()), Ok(())) => Fix::new("delete the pod").step(fix::kubectl("delete", pod.object)),
    }
}

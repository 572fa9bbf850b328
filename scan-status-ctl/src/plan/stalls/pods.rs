//! The troubles of a scan's pods, and what gets the scan past each.

use outrigger_common::{ObjectRef, Readable};

use super::nodes;
use crate::{
    objects::{Crash, MEBIBYTE, Pod, RESOURCE_COLLECTOR, Trouble, Workload, quantity},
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

const LOG_COLLECTOR: &str = "log-collector";

/// The scanners and the aggregator. Unless they `can_upload`, the failures of their collectors are only a symptom.
pub(super) fn diagnose(run: Run, can_upload: bool) -> Result<Vec<Diagnosis>, Blocker> {
    run.knows_pods()?;
    let is_symptom = |pod: &Pod| {
        let Some(Trouble::Crash(crash)) = pod.trouble.as_deref() else { return false };
        !can_upload && crash.container == LOG_COLLECTOR && !crash.oom_killed
    };
    let awaited = run.awaited(Workload::Scanner).chain(run.awaited(Workload::Aggregator));
    Ok(awaited.filter(|pod| !is_symptom(pod)).filter_map(|pod| of_pod(run, &pod)).collect())
}

pub(super) fn of_pod(run: Run, pod: &Readable<Pod>) -> Option<Diagnosis> {
    let trouble = pod.trouble_at(run.view.context.now);
    let has_ended = pod.succeeded || matches!(trouble, Some(Trouble::Failed { .. }));
    if let Some(lost) = pod.node.as_deref().filter(|_| !has_ended).and_then(|node| nodes::lost(run, node)) {
        return Some(lost.holding_up(Link::new(pod.object, "cannot finish")));
    }
    let trouble = trouble?;
    let (mut cause, investigate) = (trouble::link(pod.object, trouble), trouble::investigate(pod.object, trouble));
    let (reason, fix) = match (trouble, pod.workload) {
        (Trouble::Failed { .. }, workload) => {
            cause.state.push_str(", and the operator waits for ever");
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
        (Trouble::Crash(crash), _) => {
            let reason = match (crash.is_init, crash.oom_killed) {
                (true, _) => Reason::InitContainerStuck,
                (false, true) => Reason::ContainerOOMKilled,
                (false, false) => Reason::ContainerCrashLooping,
            };
            (reason, of_crash(run, pod, crash, investigate))
        }
    };
    Some(Diagnosis::new(reason, cause, fix).since(pod.since))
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
            "the scan's scanLimits do not reach this container, whose limit the operator fixes, so make the report smaller \
             with a TailoredProfile",
        ),
        (true, _) => describe(
            pod.object,
            "the scan's scanLimits do not reach this container, so check the namespace's LimitRange and the node's memory",
        ),
        (false, _) => investigate,
    };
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
    match (pods::keeps_results_whole(run, pod), pods::would_help(run, pod.object)) {
        (Err(Blocker::Rule(why)), _) => restart(format!("do not delete the pod, because {why}")),
        (Err(Blocker::Unknown(why)), _) => {
            restart(format!("deleting it may corrupt the results, and we can't tell, as {why}"))
        }
        (Ok(()), Err(blocker)) => describe(pod.object, &format!("a delete alone won't help, because {blocker}")),
        (Ok(()), Ok(())) => Fix::new("delete the pod").step(fix::kubectl("delete", pod.object)),
    }
}

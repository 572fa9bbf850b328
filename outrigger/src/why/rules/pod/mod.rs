//! Why a pod does not run, or is not ready. `common` finds the problem, and this finds what is behind it.

mod needs;
mod wire;

use std::{rc::Rc, time::Duration};

use jiff::Timestamp;
use outrigger_common::{
    Command, Diagnosis, Fix, Name, Reason, duration,
    kinds::{
        NODES, ObservedCondition,
        pod::{self, Crash, Problem},
    },
    text::{quoted, valid_name},
};

pub use self::wire::Pod;
use super::{cause, described, fine, is_recent, reason, unless_caused, with_help};
use crate::{
    deletion::{self, pod::Node, undecided::unknown},
    lookup::Lookup,
    reader::Object,
};

/// What is wrong with each of a workload's pods. One that was deleted a moment ago is simply being replaced.
pub async fn causes(lookup: &Lookup<'_>, pods: &[Rc<Object<Pod>>]) -> Vec<Diagnosis> {
    let mut causes = Vec::new();
    for pod in pods {
        if !pod.id.is_terminating() {
            let diagnosis = lookup.follow(&pod.id, Box::pin(explain(lookup, pod))).await;
            causes.extend(diagnosis.ok().filter(|it| reason::is_fault(it.reason)));
        } else if deletion::is_stuck(lookup.reader, pod) {
            causes.extend(cause(lookup, &pod.id).await);
        }
    }
    causes
}

pub fn unready_since(pod: &Object<Pod>) -> Option<Timestamp> {
    let ready = pod.fields.status.conditions.iter().find(|it| it.is("Ready", "False"));
    ready.and_then(ObservedCondition::last_transition_time).or(pod.metadata.creation_timestamp)
}

pub async fn explain(lookup: &Lookup<'_>, pod: &Object<Pod>) -> Diagnosis {
    let (id, Pod { spec, status, .. }) = (&pod.id, &pod.fields);
    let is_current = |problem: &Problem| match problem {
        Problem::Sidecar { .. } => !pod.fields.always_restarts(),
        _ => problem.recovers_at().is_none_or(|time| lookup.reader.now < time),
    };
    let problem = pod::problems(spec, status).into_iter().find(|(problem, _)| is_current(problem));
    match &problem {
        None if status.phase == "Succeeded" => return fine(id, "has succeeded"),
        None if pod.fields.is_ready() => return fine(id, "is Running and Ready"),
        Some((Problem::Crash(Crash { container, oom_killed, .. }), _)) if has_long_been_ready(lookup, pod) => {
            let end = if *oom_killed { "was OOMKilled" } else { "failed" };
            return fine(id, "is Running and Ready")
                .evidence([format!("The previous run of container {} {end}.", quoted(container))]);
        }
        _ => {}
    }
    // Without a kubelet, the status of the containers is out of date.
    if let Some(name) = spec.node_name.as_deref().filter(|_| !pod.fields.has_ended())
        && let Some(Some(node)) = lookup.get::<Node>(&NODES, Name::cluster(name)).await
        && let Some(node) = deletion::pod::not_ready(lookup, &node)
    {
        return Diagnosis::waiting(id, "is on a node that is not Ready").because([node]);
    }
    match problem {
        Some((problem, since)) => {
            let signature = match &problem {
                Problem::Crash(Crash { container, exit_code, .. }) => format!("{container} {exit_code:?}"),
                _ => problem.to_string(),
            };
            let diagnosis = of_problem(lookup, pod, &problem, since.or(pod.metadata.creation_timestamp)).await;
            Diagnosis { signature: Some(signature), ..diagnosis }
        }
        None => unready(lookup, pod).await,
    }
}

/// The kubelet resets its back-off after this long.
fn has_long_been_ready(lookup: &Lookup<'_>, pod: &Object<Pod>) -> bool {
    let since = pod
        .fields
        .status
        .conditions
        .iter()
        .find(|it| it.is("Ready", "True"))
        .and_then(ObservedCondition::last_transition_time);
    since.is_some_and(|time| duration::between(time, lookup.reader.now) >= Duration::from_mins(10))
}

async fn of_problem(lookup: &Lookup<'_>, pod: &Object<Pod>, problem: &Problem, since: Option<Timestamp>) -> Diagnosis {
    let (id, state) = (&pod.id, problem.to_string());
    match problem {
        Problem::Unschedulable { .. } if !pod.fields.details.spec.scheduling_gates.is_empty() => {
            let fix = Fix::new("See why the controller of the gate in its spec.schedulingGates has not removed it.");
            Diagnosis::new(id, reason::UNSCHEDULABLE, "has a scheduling gate").fix(fix)
        }
        Problem::Unschedulable { message } => {
            let claims = Command::kubectl(&["describe", "persistentvolumeclaims"]).in_namespace(id.namespace());
            let is_about_claims = message.to_lowercase().contains("persistentvolumeclaim");
            let fix = if is_about_claims {
                Fix::new("See why its claims have no volume:").inspect(claims)
            } else {
                reason::UNSCHEDULABLE.fix()
            };
            let own = Diagnosis::new(id, reason::UNSCHEDULABLE, "cannot be scheduled").fix(fix);
            unless_caused(own, needs::claims(lookup, pod).await)
        }
        Problem::ImagePull { .. } => {
            let refusal = pod
                .fields
                .statuses()
                .find_map(|it| it.waiting_message())
                .filter(|it| !it.starts_with("Back-off") || it.contains("ErrImage"));
            with_help(id, reason::IMAGE_PULL_FAILING, state)
                .evidence(refusal)
                .evidence(needs::pull_secrets(lookup, pod).await)
        }
        Problem::Crash(crash) => with_logs(pod, crash_reason(lookup, pod, crash).await, &state, &crash.container, true),
        Problem::Failed { .. } => {
            let logs = Command::on("logs", id).args(&["--all-containers", "--tail=100"]);
            let failed = Diagnosis::new(id, reason::POD_FAILED, state).fix(reason::POD_FAILED.fix().inspect(logs));
            failed
                .evidence(&pod.fields.details.status.message)
                .evidence(pod.fields.statuses().filter_map(wire::ContainerStatus::failure))
        }
        Problem::Sidecar { .. } => with_help(id, job_ttl_ctl::reason::STALLED_SIDECAR, state),
        Problem::StateUnknown => unknown(id, &state),
        Problem::Init { .. } | Problem::NotCreated { .. } | Problem::NotStarted => {
            not_started(lookup, pod, problem, since).await
        }
    }
}

async fn not_started(lookup: &Lookup<'_>, pod: &Object<Pod>, problem: &Problem, since: Option<Timestamp>) -> Diagnosis {
    let (id, state) = (&pod.id, problem.to_string());
    let has_begun = pod.fields.status.containers().any(pod::ContainerStatus::is_running) && !problem.is_misconfigured();
    let mut causes = if has_begun { Vec::new() } else { needs::configuration(lookup, pod).await };
    if !has_begun && !problem.is_misconfigured() {
        causes.extend(needs::claims(lookup, pod).await);
    }
    let is_quiet = lookup.warnings.of(lookup, id).await.is_none_or(|events| events.is_empty());
    match problem {
        _ if causes.is_empty() && is_quiet && is_recent(lookup, since) && !problem.is_misconfigured() => {
            with_help(id, reason::IN_PROGRESS, "is starting")
        }
        Problem::Init { container } if has_begun => {
            let fix =
                Fix::new("Read the init container's log, to see what it waits for:").inspect(logs(pod, container));
            Diagnosis::new(id, reason::CONTAINER_NOT_STARTED, state).fix(fix)
        }
        _ if causes.is_empty() && pod.fields.spec.node_name.is_none() => {
            let fix = Fix::new("See whether the scheduler in its spec.schedulerName runs:")
                .inspect(Command::on("describe", id));
            Diagnosis::new(id, reason::UNSCHEDULABLE, "has no node, and no scheduler has said why").fix(fix)
        }
        _ => unless_caused(described(id, reason::CONTAINER_NOT_STARTED, state), causes),
    }
}

async fn crash_reason(lookup: &Lookup<'_>, pod: &Object<Pod>, crash: &Crash) -> Reason {
    // The kubelet stops a container with SIGTERM and then SIGKILL. One that fails by itself fails its probes too.
    let was_stopped = matches!(crash.exit_code, Some(0 | 137 | 143));
    if crash.oom_killed {
        reason::OOM_KILLED
    } else if was_stopped && has_failed(lookup, pod, &["Liveness", "Startup"]).await {
        reason::PROBE_FAILING
    } else {
        reason::CRASH_LOOP
    }
}

/// Its containers have no problem of their own.
async fn unready(lookup: &Lookup<'_>, pod: &Object<Pod>) -> Diagnosis {
    let id = &pod.id;
    match pod.fields.awaited_probe() {
        Some((container, probe))
            if has_failed(lookup, pod, &[probe]).await || !is_recent(lookup, unready_since(pod)) =>
        {
            let state = format!(
                "is not ready, because container {} does not pass its {} probe",
                quoted(container),
                probe.to_lowercase()
            );
            with_logs(pod, reason::PROBE_FAILING, &state, container, false)
        }
        _ if is_recent(lookup, unready_since(pod)) => with_help(id, reason::IN_PROGRESS, "is not ready yet"),
        _ if let Some(gate) = pod.fields.closed_gate() => {
            described(id, reason::CONDITION_FAILING, format!("waits for its readiness gate {}", quoted(gate)))
        }
        _ => unknown(id, "is not ready, and its status does not show why"),
    }
}

async fn has_failed(lookup: &Lookup<'_>, pod: &Object<Pod>, probes: &[&str]) -> bool {
    let events = lookup.warnings.of(lookup, &pod.id).await.unwrap_or_default();
    events.iter().any(|it| it.reason == "Unhealthy" && probes.iter().any(|probe| it.message.starts_with(probe)))
}

fn logs(pod: &Object<Pod>, container: &str) -> Command {
    Command::on("logs", &pod.id).args(&["-c", valid_name(container), "--tail=100"])
}

fn with_logs(pod: &Object<Pod>, reason: Reason, state: &str, container: &str, is_previous: bool) -> Diagnosis {
    let logs = logs(pod, container).args(Vec::from_iter(is_previous.then_some("--previous")).as_slice());
    Diagnosis::new(&pod.id, reason, state).fix(reason.fix().inspect(logs))
}

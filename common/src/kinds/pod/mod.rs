//! What keeps a pod from running or from finishing.

mod container;
mod problem;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use serde::Deserialize;

pub use self::{
    container::{ContainerStatus, Crash},
    problem::Problem,
};
use super::metadata::{ObservedCondition, or_default};

/// A problem, and when it began if the status says so.
pub type Dated = (Problem, Option<Timestamp>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub node_name: Option<Box<str>>,
    restart_policy: String,
    #[serde(deserialize_with = "or_default")]
    init_containers: Vec<Container>,
    #[serde(deserialize_with = "or_default")]
    pub containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    name: String,
    /// An init container with `Always` is a native sidecar.
    restart_policy: String,
    resources: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resources {
    limits: Limits,
}

#[derive(Default, Deserialize)]
struct Limits {
    memory: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub phase: String,
    pub reason: Option<String>,
    pub start_time: Option<Timestamp>,
    #[serde(deserialize_with = "or_default")]
    pub conditions: Vec<ObservedCondition>,
    init_container_statuses: Vec<ContainerStatus>,
    pub container_statuses: Vec<ContainerStatus>,
}

/// The most telling problem comes first. Each of the others matters once the crash loops before it have ended.
pub fn problems(spec: &Spec, status: &Status) -> Vec<Dated> {
    match &*status.phase {
        "Succeeded" => return Vec::new(),
        "Failed" => return vec![(Problem::Failed { reason: status.reason.clone() }, status.last_change())],
        "Unknown" => {
            // The phase has no time of its own, and a Ready condition that is still True is from before it.
            let is_unready = status.conditions.iter().any(|it| it.type_() == "Ready" && !it.is("Ready", "True"));
            return vec![(Problem::StateUnknown, status.last_change().filter(|_| is_unready))];
        }
        _ => {}
    }
    if let Some(refusal) = status.conditions.iter().find(|it| it.is("PodScheduled", "False")) {
        return vec![(
            Problem::Unschedulable { message: refusal.message().to_owned() },
            refusal.last_transition_time(),
        )];
    }
    // A container's turn comes when the init container before it has succeeded.
    let passed = status.init_container_statuses.iter().filter(|container| container.has_succeeded());
    let since = passed.filter_map(ContainerStatus::finished_at).max().or(status.start_time);
    let of_containers = of_containers(spec, status).into_iter().map(|problem| (problem, since));
    of_containers.chain(outliving_sidecar(spec, status).map(|problem| (problem, status.idle_since()))).collect()
}

fn of_containers(spec: &Spec, status: &Status) -> Vec<Problem> {
    if let Some(container) = status.containers().find(|container| container.cannot_pull()) {
        return vec![Problem::ImagePull { image: container.image.clone(), refusal: container.pull_refusal() }];
    }
    let crash = |container: &ContainerStatus| {
        let declared = spec.init_containers.iter().chain(&spec.containers).find(|it| it.name == container.name);
        let is_init = status.init_container_statuses.iter().any(|it| it.name == container.name);
        container.crash(is_init, declared.and_then(|it| it.resources.limits.memory.as_deref()))
    };
    if let Some(init) = awaited_init_container(spec, status) {
        let stuck = not_created(init, true).filter(Problem::is_misconfigured);
        let stuck = stuck.unwrap_or_else(|| Problem::Init { container: init.name.clone() });
        return crash(init).map(Problem::Crash).into_iter().chain([stuck]).collect();
    }
    let sidecars = status.init_container_statuses.iter().filter(|init| spec.is_sidecar(&init.name));
    let mut crashes: Vec<_> = status.container_statuses.iter().chain(sidecars).filter_map(crash).collect();
    crashes.sort_by_key(|crash| !crash.oom_killed);
    let mut waiting: Vec<_> = status.container_statuses.iter().filter_map(|it| not_created(it, false)).collect();
    waiting.sort_by_key(|problem| !problem.is_misconfigured());
    let is_untouched = status.phase == "Pending" && status.containers().next().is_none();
    crashes.into_iter().map(Problem::Crash).chain(waiting).chain(is_untouched.then_some(Problem::NotStarted)).collect()
}

/// A native sidecar keeps running, and lets the next container start.
fn awaited_init_container<'a>(spec: &Spec, status: &'a Status) -> Option<&'a ContainerStatus> {
    let is_initialized = status.conditions.iter().any(|it| it.is("Initialized", "True"));
    let has_passed = |init: &ContainerStatus| {
        init.has_succeeded() || (spec.is_sidecar(&init.name) && (init.is_running() || is_initialized))
    };
    status.init_container_statuses.iter().find(|init| !has_passed(init))
}

fn not_created(container: &ContainerStatus, is_init: bool) -> Option<Problem> {
    let waiting = container.waiting().filter(|waiting| waiting.reason != "CrashLoopBackOff")?;
    let (container, reason, message) = (container.name.clone(), waiting.reason.clone(), waiting.message.clone());
    Some(Problem::NotCreated { container, is_init, reason, message })
}

/// The kubelet stops a native sidecar by itself, but not an ordinary container that serves as one.
fn outliving_sidecar(spec: &Spec, status: &Status) -> Option<Problem> {
    let has_ended =
        |it: &&ContainerStatus| it.exit_code().is_some_and(|code| code == 0 || spec.restart_policy == "Never");
    let ended = status.container_statuses.iter().find(has_ended)?;
    let running = status.container_statuses.iter().find(|it| it.is_running())?;
    Some(Problem::Sidecar { running: running.name.clone(), ended: ended.name.clone() })
}

impl Spec {
    fn is_sidecar(&self, name: &str) -> bool {
        self.init_containers.iter().any(|init| init.name == name && init.restart_policy == "Always")
    }
}

impl Status {
    /// The init containers, and then the others.
    pub fn containers(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.init_container_statuses.iter().chain(&self.container_statuses)
    }

    /// When a container last exited, or a condition last changed.
    pub fn last_change(&self) -> Option<Timestamp> {
        let transitions = self.conditions.iter().filter_map(ObservedCondition::last_transition_time);
        self.containers().filter_map(ContainerStatus::finished_at).chain(transitions).max()
    }

    /// For a pod in which nothing happens, since when.
    pub fn idle_since(&self) -> Option<Timestamp> {
        self.last_change().max(self.start_time)
    }
}

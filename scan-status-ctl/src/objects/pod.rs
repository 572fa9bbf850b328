//! One of the operator's pods, and what is wrong with it.

use std::cmp::Reverse;

use jiff::Timestamp;
use outrigger_common::{ManagedFields, ObservedCondition};
use serde::Deserialize;

use super::{
    Lifetime,
    container::{ContainerStatus, Crash},
};

/// The init container in which a Platform scan does much of its work.
pub const RESOURCE_COLLECTOR: &str = "api-resource-collector";

/// The container that waits beside a scanner, and uploads its report.
pub const LOG_COLLECTOR: &str = "log-collector";

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Pod {
    /// The name of its scan or, for a parser, of its ProfileBundle.
    pub owner: Box<str>,
    pub workload: Workload,
    /// The node that a Node scan's scanner is for.
    pub target_node: Option<Box<str>>,
    /// The node that it was scheduled to.
    pub node: Option<Box<str>>,
    pub created: Option<Timestamp>,
    pub succeeded: bool,
    /// The most telling one first. Each of the others shows once the crash loops before it have ended.
    troubles: Box<[Dated]>,
    /// When it succeeded, when its problem began, or else when it was created.
    pub since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Workload {
    Scanner,
    Aggregator,
    ResultServer,
    ProfileParser,
    #[default]
    #[serde(other)]
    Other,
}

/// A trouble, and when it began.
type Dated = (Trouble, Option<Timestamp>);

#[derive(Debug, PartialEq)]
pub enum Trouble {
    Failed {
        reason: Option<String>,
    },
    Unschedulable {
        message: String,
    },
    ImagePull {
        image: String,
    },
    Init {
        container: String,
    },
    Crash(Crash),
    NotCreated {
        container: String,
        reason: String,
        message: String,
    },
    /// It is Pending, and neither the scheduler nor a kubelet has said why.
    NotStarted,
    /// The scanner has exited, and its collector is still running.
    Uploading,
    /// No container is doing the pod's work, and the status gives no reason.
    NotRunning,
    /// The phase is Unknown, so the container statuses are out of date.
    StateUnknown,
    Terminating {
        finalizers: Vec<String>,
    },
}

impl Trouble {
    fn recovers_at(&self) -> Option<Timestamp> {
        if let Self::Crash(crash) = self { crash.recovers_at } else { None }
    }
}

impl Pod {
    /// Its trouble, which may be a crash loop from which it has recovered.
    pub fn trouble(&self) -> Option<&Trouble> {
        self.troubles.first().map(|(trouble, _)| trouble)
    }

    /// Its trouble at this time, and when that began if the status says so.
    pub fn trouble_at(&self, now: Timestamp) -> Option<(&Trouble, Option<Timestamp>)> {
        let current = self.troubles.iter().find(|(trouble, _)| trouble.recovers_at().is_none_or(|time| now < time));
        current.map(|(trouble, since)| (trouble, *since))
    }

    pub fn recovery_times(&self) -> impl Iterator<Item = Timestamp> {
        self.troubles.iter().filter_map(|(trouble, _)| trouble.recovers_at())
    }

    /// What the scheduler says, if it finds no node.
    pub fn scheduling_failure(&self) -> Option<&str> {
        if let Some(Trouble::Unschedulable { message }) = self.trouble() { Some(message) } else { None }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: Labels,
    managed_fields: ManagedFields,
    #[serde(flatten)]
    lifetime: Lifetime,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Labels {
    #[serde(rename = "compliance.openshift.io/scan-name")]
    scan: Box<str>,
    #[serde(rename = "profile-bundle")]
    bundle: Box<str>,
    workload: Workload,
    target_node: Option<Box<str>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    node_name: Option<Box<str>>,
    init_containers: Vec<Container>,
    containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    name: String,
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
struct Status {
    phase: String,
    reason: Option<String>,
    start_time: Option<Timestamp>,
    conditions: Vec<ObservedCondition>,
    init_container_statuses: Vec<ContainerStatus>,
    container_statuses: Vec<ContainerStatus>,
}

impl Spec {
    fn memory_limit(&self, name: &str) -> Option<&str> {
        let container = self.init_containers.iter().chain(&self.containers).find(|container| container.name == name)?;
        container.resources.limits.memory.as_deref()
    }
}

impl Status {
    fn containers(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.init_container_statuses.iter().chain(&self.container_statuses)
    }

    fn ended(&self) -> Option<Timestamp> {
        let transitions = self.conditions.iter().filter_map(ObservedCondition::last_transition_time);
        self.containers().filter_map(ContainerStatus::finished_at).chain(transitions).max()
    }

    /// The troubles, and when each began. `updated` is the time of the last write to the status.
    fn troubles(&self, spec: &Spec, created: Option<Timestamp>, updated: Option<Timestamp>) -> Vec<Dated> {
        let dated = |trouble, since: Option<Timestamp>| (trouble, since.or(created));
        match &*self.phase {
            "Succeeded" => return Vec::new(),
            "Failed" => return vec![dated(Trouble::Failed { reason: self.reason.clone() }, self.ended())],
            "Unknown" => {
                // The phase has no time of its own, and a Ready condition that is still True is from before it.
                let is_unready = self.conditions.iter().any(|it| it.type_() == "Ready" && !it.is("Ready", "True"));
                return vec![(Trouble::StateUnknown, updated.max(self.ended().filter(|_| is_unready)))];
            }
            _ => {}
        }
        if let Some(refusal) = self.conditions.iter().find(|one| one.is("PodScheduled", "False")) {
            let message = refusal.message().to_owned();
            return vec![dated(Trouble::Unschedulable { message }, refusal.last_transition_time())];
        }
        // A container's turn comes when the init container before it has succeeded.
        let passed = self.init_container_statuses.iter().filter(|container| container.has_succeeded());
        let since = passed.filter_map(ContainerStatus::finished_at).max().or(self.start_time);
        let of_containers = self.container_troubles(spec).into_iter().map(|trouble| dated(trouble, since));
        of_containers.chain(self.idleness().map(|idle| dated(idle, self.ended().max(self.start_time)))).collect()
    }

    fn idleness(&self) -> Option<Trouble> {
        if self.is_working() {
            return None;
        }
        let (collectors, scanners): (Vec<_>, Vec<_>) =
            self.container_statuses.iter().partition(|container| self.is_collector(container));
        let is_uploading = collectors.iter().any(|collector| collector.is_running())
            && scanners.iter().all(|scanner| scanner.has_succeeded());
        Some(if is_uploading { Trouble::Uploading } else { Trouble::NotRunning })
    }

    /// A collector runs for as long as its pod does, so it is no sign of progress.
    fn is_working(&self) -> bool {
        self.containers().any(|container| container.is_running() && !self.is_collector(container))
    }

    fn is_collector(&self, container: &ContainerStatus) -> bool {
        container.name == LOG_COLLECTOR && self.container_statuses.len() > 1
    }

    fn container_troubles(&self, spec: &Spec) -> Vec<Trouble> {
        if let Some(container) = self.containers().find(|container| container.cannot_pull()) {
            return vec![Trouble::ImagePull { image: container.image.clone() }];
        }
        let crash = |container: &ContainerStatus, is_init| container.crash(is_init, spec.memory_limit(&container.name));
        if let Some(init) = self.init_container_statuses.iter().find(|container| !container.has_succeeded()) {
            let is_working = init.name == RESOURCE_COLLECTOR && init.is_running();
            let stuck = (!is_working).then(|| Trouble::Init { container: init.name.clone() });
            return crash(init, true).map(Trouble::Crash).into_iter().chain(stuck).collect();
        }
        // The collector comes first in the list, but gives up when the scanner beside it keeps failing.
        let mut crashes: Vec<_> =
            self.container_statuses.iter().filter_map(|container| crash(container, false)).collect();
        crashes.sort_by_key(|crash| Reverse((crash.oom_killed, crash.container != LOG_COLLECTOR)));
        crashes.into_iter().map(Trouble::Crash).chain(self.not_created()).collect()
    }

    fn not_created(&self) -> Option<Trouble> {
        let has_not_run = |container: &&ContainerStatus| {
            container.waiting().is_some_and(|waiting| waiting.reason != "CrashLoopBackOff")
        };
        let waiting = self.container_statuses.iter().filter(has_not_run).find_map(|it| Some((it, it.waiting()?)));
        match waiting {
            Some((container, waiting)) => Some(Trouble::NotCreated {
                container: container.name.clone(),
                reason: waiting.reason.clone(),
                message: waiting.message.clone(),
            }),
            None => (self.phase == "Pending" && self.containers().next().is_none()).then_some(Trouble::NotStarted),
        }
    }
}

impl From<Wire> for Pod {
    fn from(Wire { metadata: Metadata { labels, managed_fields, lifetime }, spec, status }: Wire) -> Self {
        let Lifetime { created, deleted, finalizers } = lifetime;
        let succeeded = status.phase == "Succeeded";
        let troubles = if deleted.is_some() && !succeeded {
            vec![(Trouble::Terminating { finalizers }, deleted)]
        } else {
            status.troubles(&spec, created, managed_fields.last_status_update())
        };
        let since = troubles.first().and_then(|(_, since)| *since);
        Self {
            owner: if labels.workload == Workload::ProfileParser { labels.bundle } else { labels.scan },
            workload: labels.workload,
            target_node: labels.target_node,
            node: spec.node_name,
            created: created.or(status.start_time),
            succeeded,
            troubles: troubles.into(),
            since: since.or(status.ended().filter(|_| succeeded)).or(created),
        }
    }
}

//! One of the operator's pods, and what is wrong with it.

use std::fmt;

use jiff::Timestamp;
use outrigger_common::kinds::{
    Lifetime, ManagedFields,
    pod::{self, ContainerStatus, Problem},
};
use serde::Deserialize;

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
    /// What can be wrong with any pod.
    Common(Problem),
    /// The scanner has exited, and its collector is still running.
    Uploading,
    /// No container is doing the pod's work, and the status gives no reason.
    NotRunning,
    Terminating {
        finalizers: Vec<String>,
    },
}

impl Trouble {
    fn recovers_at(&self) -> Option<Timestamp> {
        if let Self::Common(problem) = self { problem.recovers_at() } else { None }
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Common(problem) => problem.fmt(f),
            Self::Uploading => {
                write!(f, "has finished scanning, but container \"{LOG_COLLECTOR}\" has not finished its upload")
            }
            Self::NotRunning => write!(f, "has not finished, and no container is doing its work"),
            Self::Terminating { finalizers } if finalizers.is_empty() => write!(f, "is still terminating"),
            Self::Terminating { finalizers } => {
                write!(f, "is still terminating, and waits for {}", finalizers.join(", "))
            }
        }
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
        if let Some(Trouble::Common(Problem::Unschedulable { message })) = self.trouble() {
            Some(message)
        } else {
            None
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Metadata,
    spec: pod::Spec,
    status: pod::Status,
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

/// The pod's problems, judged by what the operator's containers do. `updated` is the time of the last write to the status.
fn troubles(
    spec: &pod::Spec,
    status: &pod::Status,
    created: Option<Timestamp>,
    updated: Option<Timestamp>,
) -> Vec<Dated> {
    let is_collecting = status.containers().any(|it| it.name == RESOURCE_COLLECTOR && it.is_running());
    let mut problems = pod::problems(spec, status);
    problems.retain(|(problem, _)| match problem {
        Problem::Init { container } => container != RESOURCE_COLLECTOR || !is_collecting,
        Problem::Sidecar { .. } => false,
        _ => true,
    });
    // The collector comes first in the list, but gives up when the scanner beside it keeps failing.
    problems.sort_by_key(|(problem, _)| match problem {
        Problem::Crash(crash) => (false, !crash.oom_killed, crash.container == LOG_COLLECTOR),
        _ => (true, false, false),
    });
    let is_scheduled = !matches!(problems[..], [(Problem::Unschedulable { .. }, _)]);
    let may_run = is_scheduled && !["Succeeded", "Failed", "Unknown"].contains(&&*status.phase);
    let idle = idleness(status).filter(|_| may_run).map(|idle| (idle, status.idle_since().or(created)));
    let dated = problems.into_iter().map(|(problem, since)| {
        let since = if problem == Problem::StateUnknown { since.max(updated) } else { since.or(created) };
        (Trouble::Common(problem), since)
    });
    dated.chain(idle).collect()
}

/// A collector runs for as long as its pod does, so it is no sign of progress.
fn idleness(status: &pod::Status) -> Option<Trouble> {
    let is_collector = |it: &&ContainerStatus| it.name == LOG_COLLECTOR && status.container_statuses.len() > 1;
    if status.containers().any(|container| container.is_running() && !is_collector(&container)) {
        return None;
    }
    let (collectors, scanners): (Vec<_>, Vec<_>) = status.container_statuses.iter().partition(is_collector);
    let is_uploading = collectors.iter().any(|it| it.is_running()) && scanners.iter().all(|it| it.has_succeeded());
    Some(if is_uploading { Trouble::Uploading } else { Trouble::NotRunning })
}

impl From<Wire> for Pod {
    fn from(Wire { metadata: Metadata { labels, managed_fields, lifetime }, spec, status }: Wire) -> Self {
        let Lifetime { created, deleted, finalizers } = lifetime;
        let succeeded = status.phase == "Succeeded";
        let troubles = if deleted.is_some() && !succeeded {
            vec![(Trouble::Terminating { finalizers }, deleted)]
        } else {
            troubles(&spec, &status, created, managed_fields.last_status_update())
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
            since: since.or(status.last_change().filter(|_| succeeded)).or(created),
        }
    }
}

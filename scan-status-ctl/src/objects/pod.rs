//! One of the operator's pods, and what is wrong with it.

use jiff::Timestamp;
use outrigger_common::ObservedCondition;
use serde::Deserialize;

const PULL_FAILURES: [&str; 4] = ["ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"];

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Pod {
    pub scan: Box<str>,
    pub workload: Workload,
    /// The node that a Node scan's scanner is for.
    pub target_node: Option<Box<str>>,
    pub trouble: Option<Trouble>,
    /// When the trouble began.
    pub since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Workload {
    Scanner,
    Aggregator,
    ResultServer,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, PartialEq)]
pub enum Trouble {
    Failed { reason: Option<String> },
    Unschedulable { message: String },
    ImagePull { image: String },
    Init { container: String },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Metadata,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    creation_timestamp: Option<Timestamp>,
    labels: Labels,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Labels {
    #[serde(rename = "compliance.openshift.io/scan-name")]
    scan: Box<str>,
    workload: Workload,
    target_node: Option<Box<str>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: String,
    reason: Option<String>,
    start_time: Option<Timestamp>,
    conditions: Vec<ObservedCondition>,
    init_container_statuses: Vec<Container>,
    container_statuses: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    name: String,
    image: String,
    state: ContainerState,
}

#[derive(Default, Deserialize)]
struct ContainerState {
    waiting: Option<Waiting>,
    terminated: Option<Terminated>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Waiting {
    reason: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Terminated {
    exit_code: i32,
    finished_at: Option<Timestamp>,
}

impl Container {
    fn cannot_pull(&self) -> bool {
        self.state.waiting.as_ref().is_some_and(|waiting| PULL_FAILURES.contains(&&*waiting.reason))
    }

    fn has_succeeded(&self) -> bool {
        self.state.terminated.as_ref().is_some_and(|end| end.exit_code == 0)
    }
}

impl Status {
    fn containers(&self) -> impl Iterator<Item = &Container> {
        self.init_container_statuses.iter().chain(&self.container_statuses)
    }

    /// The trouble, and when it began if the status says so.
    fn trouble(&self) -> Option<(Trouble, Option<Timestamp>)> {
        let last_transition = self.conditions.iter().filter_map(ObservedCondition::last_transition_time).max();
        if self.phase == "Failed" {
            let last_exit = self.containers().filter_map(|one| one.state.terminated.as_ref()?.finished_at).max();
            return Some((Trouble::Failed { reason: self.reason.clone() }, last_exit.max(last_transition)));
        }
        if self.phase != "Pending" {
            return None;
        }
        if let Some(refusal) = self.conditions.iter().find(|one| one.is("PodScheduled", "False")) {
            return Some((
                Trouble::Unschedulable { message: refusal.message().to_owned() },
                refusal.last_transition_time(),
            ));
        }
        // A container's turn comes when the init container before it has succeeded.
        let passed = self.init_container_statuses.iter().filter(|container| container.has_succeeded());
        let since = passed.filter_map(|one| one.state.terminated.as_ref()?.finished_at).max().or(self.start_time);
        if let Some(container) = self.containers().find(|container| container.cannot_pull()) {
            return Some((Trouble::ImagePull { image: container.image.clone() }, since));
        }
        let container = self.init_container_statuses.iter().find(|container| !container.has_succeeded())?;
        Some((Trouble::Init { container: container.name.clone() }, since))
    }
}

impl From<Wire> for Pod {
    fn from(Wire { metadata, status }: Wire) -> Self {
        let (trouble, since) = status.trouble().unzip();
        Self {
            scan: metadata.labels.scan,
            workload: metadata.labels.workload,
            target_node: metadata.labels.target_node,
            trouble,
            since: since.flatten().or(metadata.creation_timestamp),
        }
    }
}

//! The parts of pods and of their controllers that policies can see.

use std::{net::IpAddr, ops::Range};

use netpol_ctl::{Labels, spec::Protocol};
use outrigger_common::{
    Resource, kinds,
    kinds::{ObservedCondition, or_default},
};
use serde::Deserialize;

use super::ports::NamedPorts;

pub const PODS: Resource = kinds::PODS.page_size(500);

/// The kinds that have a pod template.
pub const CONTROLLERS: [Resource; 7] = [
    kinds::DEPLOYMENTS.page_size(500),
    kinds::STATEFUL_SETS.page_size(500),
    kinds::DAEMON_SETS.page_size(500),
    Resource::new("apps", "v1", "ReplicaSet", "replicasets").page_size(500),
    Resource::new("", "v1", "ReplicationController", "replicationcontrollers").page_size(500),
    kinds::CRON_JOBS.page_size(500),
    kinds::JOBS.page_size(500),
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    #[serde(deserialize_with = "or_default")]
    pub labels: Labels,
    #[serde(deserialize_with = "or_default")]
    owner_references: Vec<Owner>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub kind: String,
    pub name: String,
    controller: Option<bool>,
}

/// A pod, or the template of one.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Pod {
    #[serde(deserialize_with = "or_default")]
    pub metadata: Metadata,
    spec: PodSpec,
    #[serde(deserialize_with = "or_default")]
    status: PodStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodSpec {
    host_network: Option<bool>,
    service_account_name: Option<String>,
    containers: Vec<Container>,
    #[serde(deserialize_with = "or_default")]
    init_containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Container {
    restart_policy: Option<String>,
    #[serde(deserialize_with = "or_default")]
    ports: Vec<ContainerPort>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContainerPort {
    name: Option<String>,
    protocol: Option<Protocol>,
    #[serde(rename = "containerPort")]
    number: u16,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodStatus {
    phase: String,
    #[serde(rename = "podIP")]
    pod_ip: String,
    #[serde(rename = "podIPs")]
    pod_ips: Vec<PodIp>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodIp {
    ip: String,
}

/// Any of [`CONTROLLERS`].
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Controller {
    pub metadata: Metadata,
    spec: ControllerSpec,
    #[serde(deserialize_with = "or_default")]
    status: ControllerStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ControllerSpec {
    replicas: Option<u32>,
    parallelism: Option<u32>,
    ordinals: Option<Ordinals>,
    completions: Option<u32>,
    completion_mode: Option<String>,
    manual_selector: Option<bool>,
    template: Option<Pod>,
    job_template: Option<Box<Controller>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ordinals {
    start: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ControllerStatus {
    #[serde(deserialize_with = "or_default")]
    conditions: Vec<ObservedCondition>,
}

/// All that a policy can know of a pod, apart from its namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    pub labels: Labels,
    pub named_ports: NamedPorts,
    pub host_network: bool,
}

/// What a controller says about the pods that it will create.
pub struct Template {
    /// How many pods it runs at one time.
    pub replicas: u32,
    /// The ordinals of a StatefulSet's pods, or the completion indexes of an Indexed Job's.
    pub indexes: Range<u32>,
    pub is_indexed_job: bool,
    pub has_manual_selector: bool,
    pub service_account: String,
    pub shape: Shape,
}

impl Metadata {
    /// A static pod is owned by its Node, which is not a workload.
    pub fn controller(&self) -> Option<Owner> {
        self.owner_references.iter().find(|owner| owner.controller == Some(true) && owner.kind != "Node").cloned()
    }
}

impl Pod {
    pub fn has_ended(&self) -> bool {
        matches!(self.status.phase.as_str(), "Succeeded" | "Failed")
    }

    pub fn addresses(&self) -> Vec<IpAddr> {
        let all = self.status.pod_ips.iter().map(|it| &it.ip).chain([&self.status.pod_ip]);
        all.filter_map(|address| address.parse().ok()).collect()
    }

    pub fn service_account(&self) -> String {
        self.spec.service_account_name.as_deref().filter(|name| !name.is_empty()).unwrap_or("default").to_owned()
    }

    /// A pod in a file is its own template.
    pub fn into_template(self) -> Template {
        let service_account = self.service_account();
        let shape = self.into_shape();
        Template {
            replicas: 1,
            indexes: 0..1,
            is_indexed_job: false,
            has_manual_selector: false,
            service_account,
            shape,
        }
    }

    pub fn into_shape(self) -> Shape {
        let mut named_ports = NamedPorts::new();
        let sidecars =
            self.spec.init_containers.into_iter().filter(|it| it.restart_policy.as_deref() == Some("Always"));
        for port in self.spec.containers.into_iter().chain(sidecars).flat_map(|container| container.ports) {
            if let Some(name) = port.name {
                named_ports.entry(name).or_default().push((port.protocol.unwrap_or_default(), port.number));
            }
        }
        Shape { labels: self.metadata.labels, named_ports, host_network: self.spec.host_network == Some(true) }
    }
}

impl Controller {
    /// `None` for a Job that has finished.
    pub fn into_template(self) -> Option<Template> {
        let Self { spec, status, .. } = self;
        if status.conditions.iter().any(|it| it.is("Complete", "True") || it.is("Failed", "True")) {
            return None;
        }
        if let Some(job) = spec.job_template {
            return job.into_template();
        }
        let replicas = spec.replicas.or(spec.parallelism).unwrap_or(1);
        let first = spec.ordinals.unwrap_or_default().start;
        Some(Template {
            replicas,
            indexes: first..first.saturating_add(spec.completions.unwrap_or(replicas).max(1)),
            is_indexed_job: spec.completion_mode.as_deref() == Some("Indexed"),
            has_manual_selector: spec.manual_selector == Some(true),
            ..spec.template?.into_template()
        })
    }
}

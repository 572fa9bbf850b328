//! The fields of a pod that `why` reads.

use outrigger_common::{
    kinds::{Present, or_default, pod},
    text::quoted,
};
use serde::Deserialize;
use serde_json::value::RawValue;

/// What the controllers read of a pod, and the details that only the CLI needs.
#[derive(Deserialize)]
#[serde(try_from = "Box<RawValue>")]
pub struct Pod {
    pub spec: pod::Spec,
    pub status: pod::Status,
    pub details: Parts<Spec, Status>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "S: Default + Deserialize<'de>, T: Default + Deserialize<'de>")]
pub struct Parts<S: Default, T: Default> {
    pub spec: S,
    #[serde(deserialize_with = "or_default")]
    pub status: T,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    restart_policy: Option<String>,
    init_containers: Vec<Container>,
    #[serde(deserialize_with = "or_default")]
    containers: Vec<Container>,
    pub volumes: Vec<Volume>,
    pub image_pull_secrets: Vec<Reference>,
    pub scheduling_gates: Vec<Reference>,
    readiness_gates: Vec<Gate>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    name: String,
    pub env: Vec<Variable>,
    pub env_from: Vec<Mounted>,
    startup_probe: Present,
    readiness_probe: Present,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Variable {
    pub value_from: Mounted,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Volume {
    pub name: String,
    pub persistent_volume_claim: Option<Reference>,
    pub ephemeral: Present,
    pub projected: Projected,
    #[serde(flatten)]
    pub source: Mounted,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Projected {
    #[serde(deserialize_with = "or_default")]
    pub sources: Vec<Mounted>,
}

/// The source of a volume or of variables.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Mounted {
    #[serde(alias = "secretRef", alias = "secretKeyRef")]
    pub secret: Option<Reference>,
    #[serde(alias = "configMapRef", alias = "configMapKeyRef")]
    pub config_map: Option<Reference>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reference {
    #[serde(alias = "secretName", alias = "claimName")]
    pub name: String,
    pub optional: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Gate {
    condition_type: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub message: Option<String>,
    init_container_statuses: Vec<ContainerStatus>,
    container_statuses: Vec<ContainerStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ContainerStatus {
    name: String,
    ready: bool,
    started: Option<bool>,
    state: State,
}

#[derive(Default, Deserialize)]
struct State {
    running: Present,
    waiting: Option<Outcome>,
    terminated: Option<Outcome>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Outcome {
    reason: String,
    message: Option<String>,
    exit_code: i32,
}

impl TryFrom<Box<RawValue>> for Pod {
    type Error = serde_json::Error;

    fn try_from(json: Box<RawValue>) -> serde_json::Result<Self> {
        let Parts { spec, status } = serde_json::from_str(json.get())?;
        Ok(Self { spec, status, details: serde_json::from_str(json.get())? })
    }
}

impl Pod {
    pub fn has_ended(&self) -> bool {
        ["Succeeded", "Failed"].contains(&&*self.status.phase)
    }

    pub fn is_ready(&self) -> bool {
        self.status.conditions.iter().any(|it| it.is("Ready", "True"))
    }

    pub fn always_restarts(&self) -> bool {
        self.details.spec.restart_policy.as_deref().is_none_or(|policy| policy == "Always")
    }

    pub fn containers(&self) -> impl Iterator<Item = &Container> {
        self.details.spec.init_containers.iter().chain(&self.details.spec.containers)
    }

    pub fn statuses(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.details.status.init_container_statuses.iter().chain(&self.details.status.container_statuses)
    }

    /// The names of its claims, in a pod with this name.
    pub fn claims(&self, pod: &str) -> impl Iterator<Item = String> {
        self.details.spec.volumes.iter().filter_map(move |volume| match &volume.persistent_volume_claim {
            Some(claim) => Some(claim.name.clone()),
            None => volume.ephemeral.map(|_| format!("{pod}-{}", volume.name)),
        })
    }

    /// A container that runs and is not ready, and the probe that it has to pass, as Events name it.
    pub fn awaited_probe(&self) -> Option<(&str, &'static str)> {
        self.statuses().filter(|status| status.state.running.is_some() && !status.ready).find_map(|status| {
            let container = self.containers().find(|container| container.name == status.name)?;
            let startup = container.startup_probe.filter(|_| status.started != Some(true)).map(|_| "Startup");
            Some((&*status.name, startup.or(container.readiness_probe.map(|_| "Readiness"))?))
        })
    }

    pub fn closed_gate(&self) -> Option<&str> {
        let mut gates = self.details.spec.readiness_gates.iter().map(|gate| &*gate.condition_type);
        gates.find(|gate| !self.status.conditions.iter().any(|it| it.is(gate, "True")))
    }
}

impl ContainerStatus {
    pub fn waiting_message(&self) -> Option<&str> {
        self.state.waiting.as_ref()?.message.as_deref()
    }

    /// A sentence, if it has exited with an error.
    pub fn failure(&self) -> Option<String> {
        let Outcome { reason, exit_code, .. } = self.state.terminated.as_ref().filter(|it| it.exit_code != 0)?;
        Some(format!("Container {} exited with code {exit_code} ({reason}).", quoted(&self.name)))
    }
}

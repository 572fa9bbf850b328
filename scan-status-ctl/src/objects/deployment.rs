//! A Deployment in the operator's namespace: a result server, a parser or the operator itself.

use outrigger_common::kinds::workload;
use serde::Deserialize;

use super::Workload;

/// The usual name of the operator's Deployment, of its ServiceAccount and of its binary.
pub const OPERATOR: &str = "compliance-operator";

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Deployment {
    pub role: Role,
    pub problem: Option<workload::Problem>,
}

/// What its pod template shows it to be, whatever its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Operator,
    /// A result server or a parser, which the operator creates in its own namespace.
    Operand,
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    spec: Spec,
    status: workload::Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    replicas: Option<u32>,
    template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Template {
    metadata: Metadata,
    spec: PodSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    labels: Labels,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Labels {
    name: String,
    workload: Workload,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodSpec {
    service_account_name: String,
    containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    command: Vec<String>,
}

impl Template {
    fn role(&self) -> Role {
        let Self { metadata: Metadata { labels }, spec } = self;
        let runs_operator = |container: &Container| container.command.first().is_some_and(|it| it.ends_with(OPERATOR));
        if matches!(labels.workload, Workload::ResultServer | Workload::ProfileParser) {
            Role::Operand
        } else if labels.name == OPERATOR
            || spec.service_account_name == OPERATOR
            || spec.containers.iter().any(runs_operator)
        {
            Role::Operator
        } else {
            Role::Other
        }
    }
}

impl From<Wire> for Deployment {
    fn from(Wire { spec, status }: Wire) -> Self {
        Self { role: spec.template.role(), problem: workload::problem(spec.replicas, &status) }
    }
}

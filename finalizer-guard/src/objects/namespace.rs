//! A Namespace: the labels that webhooks select it by, and why its deletion has not finished.

use std::collections::BTreeMap;

pub use outrigger_common::kinds::NAMESPACES;
use outrigger_common::kinds::ObservedCondition;
use serde::Deserialize;

#[derive(Debug, Deserialize)]
pub struct Namespace {
    metadata: Metadata,
    #[serde(default)]
    status: Status,
}

#[derive(Debug, Deserialize)]
struct Metadata {
    #[serde(default)]
    labels: BTreeMap<String, String>,
}

#[derive(Debug, Default, Deserialize)]
struct Status {
    #[serde(default)]
    conditions: Vec<ObservedCondition>,
}

impl Namespace {
    pub fn labels(&self) -> &BTreeMap<String, String> {
        &self.metadata.labels
    }

    /// The errors that the namespace controller got when it last tried to delete the contents.
    pub fn deletion_failure(&self) -> Option<&str> {
        let failure = self.status.conditions.iter().find(|it| it.is("NamespaceDeletionContentFailure", "True"));
        failure.map(ObservedCondition::message)
    }

    /// All that the namespace controller says is in its way.
    pub fn deletion_problems(&self) -> impl Iterator<Item = &str> {
        self.status.conditions.iter().filter(|it| it.is(it.type_(), "True")).map(ObservedCondition::message)
    }
}

//! A NetworkPolicySet as we keep it.

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use jiff::Timestamp;
use outrigger_common::{Readable, Reason, Unreadable};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{last_applied::Annotations, template::Template};
use crate::api::{Labels, NetworkPolicySet, OnDeselect, Selector, Status, check_set_name};

/// The spec is parsed apart from the rest, so that a bad one can still be reported in the status.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct Set {
    pub generation: i64,
    /// `None` for a set that is only in a file.
    pub created: Option<Timestamp>,
    pub rules: Result<Rc<Rules>, Unreadable>,
    pub status: Option<Status>,
    /// For a set in a file, the boolean fields that the file omits. Once the cluster's set of that name is known, only
    /// those that are true in the cluster remain.
    pub omitted: Vec<Switch>,
}

/// A field of the spec that is off unless it is written.
#[derive(Clone, Copy, Debug)]
pub struct Switch {
    pub field: &'static str,
    pub on: &'static str,
    pub is_on: fn(&Rules) -> bool,
}

pub const SWITCHES: [Switch; 3] = [
    Switch { field: "adopt", on: "true", is_on: |rules| rules.adopt },
    Switch { field: "suspend", on: "true", is_on: |rules| rules.suspend },
    Switch { field: "onDeselect", on: "Delete", is_on: |rules| rules.on_deselect == OnDeselect::Delete },
];

/// A spec that has passed every check.
#[derive(Debug)]
pub struct Rules {
    /// Empty for `allNamespaces`.
    pub selector: Selector,
    pub policies: BTreeMap<Arc<str>, Template>,
    pub adopt: bool,
    pub suspend: bool,
    pub on_deselect: OnDeselect,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    name: String,
    #[serde(default)]
    generation: i64,
    creation_timestamp: Option<Timestamp>,
    annotations: Option<Annotations>,
}

impl TryFrom<Map<String, Value>> for Set {
    type Error = serde_json::Error;

    fn try_from(mut document: Map<String, Value>) -> Result<Self, Self::Error> {
        let [metadata, status] = take_envelope(&mut document);
        let metadata = Metadata::deserialize(metadata)?;
        let document = document.into();
        let rules = match metadata.annotations.and_then(|annotations| annotations.dropped_label(&document)) {
            Some(path) => Err(Unreadable::new(&format!(
                r#"{path}: has no value, so kubectl apply dropped the key; write a value or "", and apply the file again"#
            ))),
            None => parse(&document).and_then(|set| Rules::new(&metadata.name, set)),
        };
        Ok(Self {
            generation: metadata.generation,
            created: metadata.creation_timestamp,
            rules: rules.map(Rc::new),
            status: Status::deserialize(status).ok(),
            omitted: Vec::new(),
        })
    }
}

/// Returns the metadata and the status. The spec stays in the map, along with any unknown top-level key.
pub fn take_envelope(document: &mut Map<String, Value>) -> [Value; 2] {
    let [_, _, rest @ ..] = ["apiVersion", "kind", "metadata", "status"].map(|key| document.remove(key));
    rest.map(Option::unwrap_or_default)
}

pub fn parse<T: DeserializeOwned>(declaration: &Value) -> Result<T, Unreadable> {
    Ok(serde_path_to_error::deserialize(declaration)?)
}

impl Set {
    /// The stored status, unless the spec has changed since it was written.
    pub fn current_status(&self) -> Option<&Status> {
        self.status.as_ref().filter(|status| status.observed_generation == self.generation)
    }

    /// Whether the stored status gives this reason for the spec as it is now.
    pub fn status_says(&self, reason: Reason) -> bool {
        self.current_status().is_some_and(|status| status.conditions.iter().any(|it| it.reason == reason.as_str()))
    }
}

/// The set's rules, unless it is invalid, suspended or terminating, so that nothing may be written for it.
pub fn rules_in_force<'a>(set: &Readable<'a, Set>) -> Option<&'a Rules> {
    set.value.rules.as_deref().ok().filter(|rules| !rules.suspend && !set.object.is_terminating())
}

impl Rules {
    pub fn new(name: &str, set: NetworkPolicySet) -> Result<Self, Unreadable> {
        check_set_name(name).and_then(|()| set.check()).map_err(|invalid| Unreadable::new(&invalid.to_string()))?;
        let spec = set.spec;
        let policies = spec.policies.into_iter();
        Ok(Self {
            selector: spec.namespace_selector.unwrap_or_default(),
            policies: policies.map(|entry| (entry.name.as_str().into(), Template::new(name, entry))).collect(),
            adopt: spec.adopt,
            suspend: spec.suspend,
            on_deselect: spec.on_deselect,
        })
    }

    /// A default deny in the wrong place takes the cluster down, or locks us out, so some namespaces must be named.
    pub fn selects(&self, namespace: &str, labels: &Labels, own_namespace: &str) -> bool {
        let is_system = ["kube-", "openshift-"].iter().any(|prefix| namespace.starts_with(prefix));
        let is_protected = is_system || namespace == own_namespace;
        self.selector.matches(labels) && (!is_protected || self.selector.names(namespace))
    }
}

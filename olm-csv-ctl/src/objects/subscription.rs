//! The little that we keep of a Subscription.

use std::{rc::Rc, sync::Arc};

use jiff::Timestamp;
use outrigger_common::{Name, ObservedCondition, Resource, namespace_name};
use serde::{Deserialize, Serialize};

use super::{
    Annotations,
    message::{Bundle, Conflict},
};

pub const SUBSCRIPTIONS: Resource = Resource::new("operators.coreos.com", "v1alpha1", "Subscription", "subscriptions");
const FAILED_INSTALL: [&str; 2] = ["BundleUnpackFailed", "InstallPlanFailed"];

#[derive(Debug, Deserialize)]
#[serde(from = "Wire")]
pub struct Subscription {
    pub package: Box<str>,
    pub catalog: Name,
    /// Empty for the package's default.
    channel: Box<str>,
    pub starting_csv: Option<Box<str>>,
    pub is_manual: bool,
    pub link: Link,
    /// What its `ResolutionFailed` condition says. OLM gives the same to every Subscription in a namespace.
    pub conflict: Option<Rc<Conflict>>,
    /// The type of a condition that says that OLM could not unpack a bundle or carry out an InstallPlan.
    pub failed_install: Option<Box<str>>,
    pub created: Timestamp,
    pub annotations: Annotations,
}

/// The fields of the status that a relink writes.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Link {
    /// The only field that OLM takes as a reference.
    #[serde(rename = "installedCSV")]
    pub installed: Option<Box<str>>,
    #[serde(rename = "currentCSV")]
    pub current: Option<Box<str>>,
    /// The CRD refuses a status without it, and a new Subscription has none yet.
    #[serde(rename = "lastUpdated")]
    pub last_updated: Option<Box<str>>,
}

impl Subscription {
    pub fn references(&self, csv: &str) -> bool {
        self.link.installed.as_deref() == Some(csv)
    }

    /// Whether `bundle` is in its catalog and channel. A message from before an edit offers one that is not.
    pub fn draws_from(&self, bundle: &Bundle) -> bool {
        let catalog = format!("{}/{}/", self.catalog.name, self.catalog.namespace.as_deref().unwrap_or_default());
        bundle.origin.strip_prefix(&catalog).is_some_and(|channel| self.channel.is_empty() || *self.channel == *channel)
    }

    /// The catalog's namespace, unless no namespace could have that name.
    pub fn catalog_home(&self) -> Option<&Arc<str>> {
        self.catalog.namespace.as_ref().filter(|home| namespace_name(home).as_ref() == Ok(home))
    }

    /// Changes whenever OLM writes the status. `lastUpdated` alone has only whole seconds.
    pub fn status_id(&self) -> Box<str> {
        let fields = [&self.link.last_updated, &self.link.installed];
        fields.into_iter().flatten().map(|field| &**field).collect::<Vec<_>>().join(",").into()
    }

    /// Whether we nudged OLM about `csv` and it has not answered. If the status was written since and still
    /// names that CSV, then a CSV of the same name has gone again.
    pub fn awaits_answer_about(&self, csv: &str) -> bool {
        let Annotations { nudged_for, nudged_status, deleted_uid, .. } = &self.annotations;
        let is_unanswered = match nudged_status {
            Some(status) => *status == self.status_id(),
            // Version 0.1.0 recorded no status. A link that came after its delete shows that OLM answered.
            None => deleted_uid.is_none() || self.link.installed.is_none(),
        };
        is_unanswered && nudged_for.iter().flat_map(|names| names.split(',')).any(|name| name == csv)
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
    annotations: Annotations,
    creation_timestamp: Timestamp,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    name: Box<str>,
    channel: Box<str>,
    source: String,
    source_namespace: String,
    #[serde(rename = "startingCSV")]
    starting_csv: Box<str>,
    install_plan_approval: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    #[serde(rename = "installedCSV")]
    installed: Box<str>,
    #[serde(rename = "currentCSV")]
    current: Box<str>,
    #[serde(rename = "lastUpdated")]
    last_updated: Option<Box<str>>,
    conditions: Vec<ObservedCondition>,
}

impl From<Wire> for Subscription {
    fn from(Wire { metadata, spec, status }: Wire) -> Self {
        let named = |csv: Box<str>| (!csv.is_empty()).then_some(csv);
        let failure = status.conditions.iter().find(|condition| {
            condition.is("ResolutionFailed", "True") && condition.reason() == "ConstraintsNotSatisfiable"
        });
        Self {
            package: spec.name,
            catalog: Name::namespaced(spec.source_namespace, spec.source),
            channel: spec.channel,
            starting_csv: named(spec.starting_csv),
            is_manual: spec.install_plan_approval == "Manual",
            conflict: failure.map(|condition| Rc::new(Conflict::parse(condition.message()))),
            link: Link {
                installed: named(status.installed),
                current: named(status.current),
                last_updated: status.last_updated,
            },
            failed_install: FAILED_INSTALL
                .into_iter()
                .find(|type_| status.conditions.iter().any(|one| one.is(type_, "True")))
                .map(Box::from),
            created: metadata.creation_timestamp,
            annotations: metadata.annotations,
        }
    }
}

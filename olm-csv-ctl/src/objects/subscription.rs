//! The little that we keep of a Subscription, and the two parts of it that we write.

use std::{rc::Rc, sync::Arc};

use outrigger_common::{Name, ObservedCondition, Resource, namespace_name};
use serde::{Deserialize, Serialize};

use super::message::{Bundle, Conflict};

pub const SUBSCRIPTIONS: Resource =
    Resource::new("operators.coreos.com", "v1alpha1", "Subscription", "subscriptions").page_size(20);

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
    pub nudges: Nudges,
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

/// Our annotations. Any change makes OLM resolve; their values keep us from doing that twice.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Nudges {
    /// The names of the CSVs that were gone, joined by commas.
    #[serde(rename = "outrigger.dev/nudged-for")]
    pub gone: Option<Box<str>>,
    /// The UID of the CSV that we deleted last. A CSV that is reinstalled has its old name again.
    #[serde(rename = "outrigger.dev/deleted-csv-uid")]
    pub deleted_uid: Option<Box<str>>,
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

    pub fn was_nudged_for(&self, csv: &str) -> bool {
        self.nudges.gone.iter().flat_map(|names| names.split(',')).any(|name| name == csv)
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
    annotations: Nudges,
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
            nudges: metadata.annotations,
        }
    }
}

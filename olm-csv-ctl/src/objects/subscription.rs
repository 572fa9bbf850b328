//! The fields of a Subscription that the plan needs.

use std::{rc::Rc, sync::Arc};

use jiff::Timestamp;
use outrigger_common::{Name, Resource, kinds::ObservedCondition, namespace_name};
use serde::{Deserialize, Serialize};

use super::{
    Annotations,
    conditions::{ConditionType, Conditions},
    message::{Bundle, Conflict, unreachable_catalogs},
};

pub const SUBSCRIPTIONS: Resource = Resource::new("operators.coreos.com", "v1alpha1", "Subscription", "subscriptions");

#[derive(Debug, Deserialize)]
#[serde(from = "Wire")]
pub struct Subscription {
    pub package: Box<str>,
    pub catalog: Name,
    /// Empty for the package's default.
    pub channel: Box<str>,
    pub starting_csv: Option<Box<str>>,
    pub is_manual: bool,
    pub link: Link,
    /// What its `ResolutionFailed` condition says. OLM gives the same to every Subscription in a namespace.
    pub conflict: Option<Rc<Conflict>>,
    /// The catalogs that the same condition calls unreachable.
    pub unreachable_catalogs: Vec<Name>,
    pub conditions: Conditions,
    /// The InstallPlan in `status.installPlanRef`.
    pub install_plan: Option<Box<str>>,
    /// The InstallPlan that created it as a dependency of another operator.
    pub generated_by: Option<Box<str>>,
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

    /// The CSV that OLM wants it to have.
    pub fn desired_csv(&self) -> Option<&str> {
        self.link.current.as_deref().or(self.link.installed.as_deref())
    }

    /// When OLM last wrote the status. Whatever the status says has been so at least since then.
    pub fn updated(&self) -> Timestamp {
        self.link.last_updated.as_deref().and_then(|time| time.parse().ok()).unwrap_or(self.created)
    }

    /// The earliest time at which it is known to have existed.
    pub fn first_seen(&self) -> Timestamp {
        self.created.min(self.updated())
    }

    pub fn shows_pending_approval(&self) -> bool {
        self.conditions.get(ConditionType::InstallPlanPending).is_some_and(|words| &*words.reason == "RequiresApproval")
    }

    /// OLM reads the InstallPlan that generated a Subscription only while the status refers to none.
    pub fn plan_to_adopt(&self) -> Option<&str> {
        self.generated_by.as_deref().filter(|_| self.install_plan.is_none())
    }

    /// The namespaces of its catalog and of those that its condition blames, if a namespace could have that name.
    pub fn catalog_homes(&self) -> impl Iterator<Item = Arc<str>> {
        let homes = self.unreachable_catalogs.iter().chain([&self.catalog]).filter_map(|name| name.namespace.clone());
        homes.filter(|home| namespace_name(home).as_ref() == Ok(home))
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
    annotations: AllAnnotations,
    creation_timestamp: Timestamp,
}

#[derive(Default, Deserialize)]
struct AllAnnotations {
    #[serde(rename = "olm.generated-by")]
    generated_by: Option<Box<str>>,
    #[serde(flatten)]
    ours: Annotations,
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
    #[serde(rename = "installPlanRef")]
    install_plan: Option<Reference>,
    conditions: Vec<ObservedCondition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reference {
    name: Box<str>,
}

impl From<Wire> for Subscription {
    fn from(Wire { metadata, spec, status }: Wire) -> Self {
        let named = |csv: Box<str>| (!csv.is_empty()).then_some(csv);
        let failure =
            |reason| status.conditions.iter().find(|one| one.is("ResolutionFailed", "True") && one.reason() == reason);
        Self {
            package: spec.name,
            catalog: Name::namespaced(spec.source_namespace, spec.source),
            channel: spec.channel,
            starting_csv: named(spec.starting_csv),
            is_manual: spec.install_plan_approval == "Manual",
            conflict: failure("ConstraintsNotSatisfiable").map(|one| Rc::new(Conflict::parse(one.message()))),
            unreachable_catalogs: failure("ErrorPreventedResolution")
                .map(|one| unreachable_catalogs(one.message()))
                .unwrap_or_default(),
            link: Link {
                installed: named(status.installed),
                current: named(status.current),
                last_updated: status.last_updated,
            },
            conditions: Conditions::new(&status.conditions),
            install_plan: status.install_plan.and_then(|plan| named(plan.name)),
            generated_by: metadata.annotations.generated_by,
            created: metadata.creation_timestamp,
            annotations: metadata.annotations.ours,
        }
    }
}

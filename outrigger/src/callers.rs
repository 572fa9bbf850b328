//! The objects that make the API server call a Service: webhook configurations, APIServices, and CRDs with a conversion
//! webhook.

use std::rc::Rc;

use outrigger_common::{
    Resource, Source,
    kinds::{
        API_SERVICES, CRDS, or_default,
        webhook::{CONFIGURATIONS, ClientConfig, ServiceReference, Webhook},
    },
};
use serde::Deserialize;

use crate::{
    lookup::Lookup,
    reader::{Conditions, Object},
};

/// Any of these kinds.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Caller {
    #[serde(deserialize_with = "or_default")]
    pub webhooks: Vec<Webhook>,
    spec: Spec,
    #[serde(deserialize_with = "or_default")]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    group: String,
    service: Option<ServiceReference>,
    conversion: Option<Conversion>,
    versions: Vec<Version>,
}

#[derive(Deserialize)]
struct Conversion {
    webhook: Option<ConversionWebhook>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConversionWebhook {
    #[serde(default)]
    client_config: ClientConfig,
}

#[derive(Deserialize)]
struct Version {
    name: String,
    #[serde(default)]
    storage: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    #[serde(flatten)]
    conditions: Conditions,
    #[serde(deserialize_with = "or_default")]
    stored_versions: Vec<String>,
}

/// A CRD can be 1 MB, so a caller that can do without them says so.
pub async fn all(lookup: &Lookup<'_>, with_crds: bool) -> Vec<Rc<Object<Caller>>> {
    let mut all = Vec::new();
    for resource in CONFIGURATIONS.into_iter().chain([API_SERVICES]).chain(with_crds.then(|| CRDS.page_size(100))) {
        all.extend(lookup.list::<Caller>(Source::all(resource)).await);
    }
    all.retain(|caller| caller.fields.services().next().is_some());
    all
}

pub fn is_configuration(resource: &Resource) -> bool {
    CONFIGURATIONS.iter().any(|configurations| configurations.is(resource))
}

/// Unlike a CRD, a webhook configuration or an APIService is nothing without its server.
pub fn can_be_deleted(resource: &Resource) -> bool {
    is_configuration(resource) || resource.is(&API_SERVICES)
}

impl Caller {
    /// Each Service, and whether a request fails while that does not respond.
    pub fn services(&self) -> impl Iterator<Item = (&ServiceReference, bool)> {
        let webhooks =
            self.webhooks.iter().filter_map(|it| Some((it.client_config.service.as_ref()?, it.fails_closed())));
        let converter = self.converter().and_then(|config| config.service.as_ref());
        let converts = self.spec.versions.iter().any(|version| self.converts_to(&version.name));
        webhooks.chain(self.spec.service.iter().map(|it| (it, true))).chain(converter.map(|it| (it, converts)))
    }

    pub fn converter(&self) -> Option<&ClientConfig> {
        Some(&self.spec.conversion.as_ref()?.webhook.as_ref()?.client_config)
    }

    /// The API group of a CRD or an APIService.
    pub fn group(&self) -> &str {
        &self.spec.group
    }

    pub fn conditions(&self) -> &Conditions {
        &self.status.conditions
    }

    pub fn storage_version(&self) -> Option<&str> {
        self.spec.versions.iter().find(|version| version.storage).map(|version| &*version.name)
    }

    /// Whether reading a CRD's objects at `version` can call its conversion webhook.
    pub fn converts_to(&self, version: &str) -> bool {
        let mut stored = self.status.stored_versions.iter().map(String::as_str).chain(self.storage_version());
        self.converter().is_some() && stored.any(|stored| stored != version)
    }
}

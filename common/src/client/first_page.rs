//! What a list of one object says about all of them.

use kube::api::{ListMeta, ListParams};
use serde::{Deserialize, de::IgnoredAny};

use super::{Connection, Form, requests};
use crate::{Error, Resource, Source, kinds::or_default};

#[derive(Deserialize)]
pub(super) struct FirstPage {
    metadata: ListMeta,
    #[serde(deserialize_with = "or_default")]
    items: Vec<IgnoredAny>,
}

impl Connection {
    /// How many objects a namespace or the cluster has, if the API server says so.
    pub async fn count(&self, resource: Resource, namespace: Option<&str>) -> Option<usize> {
        self.first_page(&Source::within(resource.metadata_only(), namespace)).await.ok()?.count()?.try_into().ok()
    }

    /// The storage's latest resourceVersion.
    pub(crate) async fn latest_version(&self, source: &Source) -> Result<String, Error> {
        self.rate_limiter.charge();
        Ok(self.first_page(source).await?.version().to_owned())
    }

    pub(super) async fn first_page(&self, source: &Source) -> Result<FirstPage, Error> {
        let params = ListParams { limit: Some(1), field_selector: source.field_selector(), ..ListParams::default() };
        let request = requests(&source.resource, source.namespace.as_deref()).list(&params)?;
        self.open(&source.resource, Form::List, request).await?.parse(|json| serde_json::from_str(json)).await
    }
}

impl FirstPage {
    pub fn version(&self) -> &str {
        self.metadata.resource_version.as_deref().unwrap_or_default()
    }

    /// `None` if the server does not say how many objects remain.
    pub fn count(&self) -> Option<i64> {
        let is_last = self.metadata.continue_.as_deref().is_none_or(str::is_empty);
        let remaining = if is_last { Some(0) } else { self.metadata.remaining_item_count };
        remaining?.checked_add(self.items.len().try_into().ok()?)
    }
}

//! Shows that a kind has not changed since some moment, for far fewer bytes than another list.
//!
//! A count is a consistent read, so it shows a create or a delete at once. A watch shows the other changes.

use std::pin::pin;

use futures::future::{Either, select};
use kube::api::{ListMeta, ListParams, WatchParams};
use serde::{Deserialize, de::IgnoredAny};

use super::{BodyReader, Connection, Form, requests};
use crate::{Error, Resource, kinds::or_default};

pub struct Checkpoint {
    connection: Connection,
    resource: Resource,
    count: Option<i64>,
    events: BodyReader,
}

#[derive(Deserialize)]
struct FirstPage {
    metadata: ListMeta,
    #[serde(deserialize_with = "or_default")]
    items: Vec<IgnoredAny>,
}

impl Checkpoint {
    /// Take it before the lists that it is to vouch for.
    pub async fn take(connection: &Connection, resource: Resource) -> Result<Self, Error> {
        let resource = resource.metadata_only();
        let page = first_page(connection, &resource, None).await?;
        let version = page.metadata.resource_version.as_deref().filter(|version| !version.is_empty());
        let version = version.ok_or_else(|| Error::unexpected_response("a list has no resourceVersion"))?;
        let request = requests(&resource, None).watch(&WatchParams::default().disable_bookmarks(), version)?;
        let events = connection.watch(&resource, request).await?;
        Ok(Self { connection: connection.clone(), resource, count: page.count(), events })
    }

    /// False after any event or failure. The checkpoint is then of no further use.
    pub async fn holds(&mut self) -> bool {
        match select(pin!(self.events.lines()), pin!(first_page(&self.connection, &self.resource, None))).await {
            Either::Right((Ok(page), _)) => self.count.is_some() && page.count() == self.count,
            Either::Left(_) | Either::Right((Err(_), _)) => false,
        }
    }
}

impl Connection {
    /// How many objects a namespace or the cluster has, if the API server says so.
    pub async fn count(&self, resource: Resource, namespace: Option<&str>) -> Option<usize> {
        first_page(self, &resource.metadata_only(), namespace).await.ok()?.count()?.try_into().ok()
    }
}

async fn first_page(connection: &Connection, resource: &Resource, namespace: Option<&str>) -> Result<FirstPage, Error> {
    let request = requests(resource, namespace).list(&ListParams::default().limit(1))?;
    connection.open(resource, Form::List, request).await?.parse(|json| serde_json::from_str(json)).await
}

impl FirstPage {
    /// `None` if the server does not say how many objects remain.
    fn count(&self) -> Option<i64> {
        let is_last = self.metadata.continue_.as_deref().is_none_or(str::is_empty);
        let remaining = if is_last { Some(0) } else { self.metadata.remaining_item_count };
        remaining?.checked_add(self.items.len().try_into().ok()?)
    }
}

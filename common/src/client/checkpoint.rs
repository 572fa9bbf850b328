//! Shows that a kind has not changed since some moment, for far fewer bytes than another list.
//!
//! A count is a consistent read, so it shows a create or a delete at once. A watch shows the other changes.

use std::pin::pin;

use futures::future::{Either, select};
use kube::api::WatchParams;

use super::{BodyReader, Connection, requests};
use crate::{Error, Resource, Source};

pub struct Checkpoint {
    connection: Connection,
    source: Source,
    count: Option<i64>,
    events: BodyReader,
}

impl Checkpoint {
    /// Take it before the lists that it is to vouch for.
    pub async fn take(connection: &Connection, resource: Resource) -> Result<Self, Error> {
        let source = Source::all(resource.metadata_only());
        let page = connection.first_page(&source).await?;
        let version = Some(page.version()).filter(|version| !version.is_empty());
        let version = version.ok_or_else(|| Error::unexpected_response("a list has no resourceVersion"))?;
        let request = requests(&source.resource, None).watch(&WatchParams::default().disable_bookmarks(), version)?;
        let events = connection.watch(&source.resource, request).await?;
        Ok(Self { connection: connection.clone(), source, count: page.count(), events })
    }

    /// False after any event or failure. The checkpoint is then of no further use.
    pub async fn holds(&mut self) -> bool {
        match select(pin!(self.events.lines()), pin!(self.connection.first_page(&self.source))).await {
            Either::Right((Ok(page), _)) => self.count.is_some() && page.count() == self.count,
            Either::Left(_) | Either::Right((Err(_), _)) => false,
        }
    }
}

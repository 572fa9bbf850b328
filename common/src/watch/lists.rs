//! Answers the watcher's requests for a list.
//!
//! The watcher would hold each page whole, twice. Large pages would then cost us memory, and small ones would cost the
//! API server quadratic time. So the objects go to the outbox as they arrive, and the watcher gets an empty list with the
//! resourceVersion to watch from.
//!
//! A streaming list is no way out. kube asks for it at resourceVersion 0, which may be stale, and older servers lack it.

use bytes::Bytes;
use serde_json::json;
use tokio::sync::Mutex;

use super::{outbox::Outbox, update::Update};
use crate::{
    Cause, Connection, Error, Source,
    client::{Listed, Pager},
};

#[derive(Default)]
pub(super) struct Lists {
    /// A list whose later page has failed. The next attempt goes on with that page.
    unfinished: Mutex<Option<Box<Pager>>>,
}

impl Lists {
    pub async fn answer(&self, connection: &Connection, source: &Source, outbox: &Outbox) -> Result<Bytes, Error> {
        let mut unfinished = self.unfinished.lock().await;
        unfinished.take_if(|pager| pager.is_on_first_page());
        if unfinished.is_none() {
            connection.rate_limiter.ready().await;
            outbox.send(Some(Ok(Update::ListStarted))).await;
        }
        let pager = unfinished.get_or_insert_with(|| Pager::new(connection, source).into());
        let version = loop {
            match pager.next().await? {
                Listed::Object(raw) => outbox.send(Some(Ok(Update::Listed(raw)))).await,
                Listed::End(Some(version)) => break version,
                Listed::End(None) => {
                    *unfinished = None;
                    return Err(Error::new(Cause::Unavailable, "the list has no resourceVersion to watch from"));
                }
            }
        };
        *unfinished = None;
        outbox.send(Some(Ok(Update::ListDone))).await;
        Ok(json!({"metadata": {"resourceVersion": version}, "items": []}).to_string().into())
    }
}

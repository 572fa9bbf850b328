//! Keeps a source's objects coming: from kube-runtime's `watcher`, or by polling what can't be watched.
//!
//! ```text
//! API server ◄── lists, liveness ◄── watcher ──► retries ──► Update
//!                      └──────────── outbox ────────┘
//! ```
//!
//! The watcher lists, watches, and resumes from its resourceVersion. The service below it adds what client-go does and
//! kube does not: [`lists`] parses a page as it arrives, and [`liveness`] notices that a watch is dead or has recovered.

mod lists;
mod liveness;
mod object;
mod outbox;
mod poll;
mod retries;
mod update;
mod watcher;

use futures::{Stream, stream};

use self::retries::Retries;
pub(crate) use self::update::Update;
use crate::{Connection, Source};

/// With `list_only`, the stream ends after the first list or its failure. Otherwise it never ends.
pub(crate) fn updates(connection: Connection, source: Source, list_only: bool) -> impl Stream<Item = Update> {
    stream::unfold(Some(Box::new(Retries::new(connection, source))), move |retries| async move {
        let mut retries = retries?;
        let update = retries.next().await;
        let done = list_only && matches!(update, Update::ListDone | Update::Broken(_));
        Some((update, (!done).then_some(retries)))
    })
}

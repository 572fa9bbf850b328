//! Reads a source again and again: discovery, or an object that we may get but not watch.

use std::{convert::Infallible, time::Duration};

use futures::{Stream, StreamExt, stream};

use super::{outbox::Outbox, update::Update};
use crate::{Connection, Error, Source};

/// How soon we notice a new CRD, or a change to an object that we may not watch.
pub(super) const INTERVAL: Duration = Duration::from_secs(10);
const DISCOVERY_INTERVAL: Duration = Duration::from_mins(1);

/// The stream ends after its first error.
pub(super) fn poll(connection: &Connection, source: &Source) -> impl Stream<Item = Result<Update, Error>> + use<> {
    let (connection, source, outbox) = (connection.clone(), source.clone(), Outbox::default());
    let sender = outbox.clone();
    let polling = async move {
        let Err(error) = read_for_ever(&connection, &source, &sender).await;
        sender.send(Some(Err(error))).await;
        sender.send(None).await;
    };
    outbox.messages(stream::once(polling).boxed_local())
}

async fn read_for_ever(connection: &Connection, source: &Source, outbox: &Outbox) -> Result<Infallible, Error> {
    loop {
        connection.rate_limiter.ready().await;
        outbox.send(Some(Ok(Update::ListStarted))).await;
        let mut updates = Vec::new();
        connection.read(source, |raw| updates.push(Update::Listed(raw))).await?;
        for update in updates.into_iter().chain([Update::ListDone]) {
            outbox.send(Some(Ok(update))).await;
        }
        tokio::time::sleep(if source.is_discovery() { DISCOVERY_INTERVAL } else { INTERVAL }).await;
    }
}

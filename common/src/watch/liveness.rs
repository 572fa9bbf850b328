//! Passes on the watcher's requests for a watch, and keeps track of whether that watch works.
//!
//! The watcher does not say when a watch has been opened again, reopens one that ends at once without a pause, and
//! waits for ever on one that an etcd restore has silenced.

use std::{
    cmp::Ordering,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use bytes::Bytes;
use futures::{Stream, stream};
use http::Request;
use serde::de::IgnoredAny;
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use super::{outbox::Outbox, update::Update};
use crate::{Cause, Connection, Error, Source, backoff, client::BodyReader, object::compare_versions};

/// With etcd's defaults, an idle watch gets no bookmarks. So after this long we only ask whether etcd was restored.
const LONGEST_SILENCE: Duration = Duration::from_mins(10);
/// An outage may have been an etcd restore, after which a resumed watch is silent instead of failing.
const SILENCE_AFTER_OUTAGE: Duration = Duration::from_secs(10);
/// A resumed watch first replays what we missed, or reports that its version has expired.
const CATCH_UP: Duration = Duration::from_millis(250);
/// After this, the watcher would give up on the watch without an error.
const RESTORE_CHECK: Duration = Duration::from_secs(45);
const AT_ONCE: Duration = Duration::from_secs(1);

/// What one watch request needs to know of those before it.
#[derive(Clone, Default)]
pub(super) struct Liveness(Arc<Mutex<History>>);

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
struct History {
    /// When the rate limiter lets the next request go.
    turn: Option<Instant>,
    silent_since: Option<Instant>,
    /// No error has been reported since the latest request was answered.
    is_open: bool,
    /// The engine has been told that the watch is broken.
    is_broken: bool,
    /// The server was away, and the watch has said nothing since.
    follows_outage: bool,
    last_ended_at_once: bool,
}

/// The response to one request.
struct Events {
    liveness: Liveness,
    connection: Connection,
    source: Source,
    outbox: Outbox,
    body: BodyReader,
    /// The resourceVersion that the request asked for.
    version: String,
    opened: Instant,
    is_empty: bool,
}

impl Liveness {
    pub fn broke(&self, error: &Error) {
        let mut history = self.history();
        (history.is_open, history.is_broken) = (false, true);
        history.follows_outage |= error.throttled_until().is_none();
    }

    pub fn listed(&self) {
        *self.history() = History::default();
    }

    pub async fn open(
        &self,
        connection: &Connection,
        source: &Source,
        outbox: &Outbox,
        request: Request<Vec<u8>>,
    ) -> Result<impl Stream<Item = Bytes> + use<>, Error> {
        let mut query = request.uri().query().unwrap_or_default().split('&');
        let version = query.find_map(|pair| pair.strip_prefix("resourceVersion=")).unwrap_or_default().to_owned();
        // An empty version would start the watch at the present, and skip what has happened in between.
        if version.is_empty() {
            return Err(Error::new(Cause::Expired, "a bookmark has no resourceVersion"));
        }
        // The watcher drops a request after 65 seconds and sends it again, which must not lose its place in the queue.
        let turn = *self.history().turn.get_or_insert_with(|| connection.rate_limiter.next_turn());
        if turn > Instant::now() {
            sleep_until(turn).await;
        }
        self.history().turn = None;
        let body = connection.watch(&source.resource, request).await?;
        self.history().is_open = true;
        let (liveness, connection, source, outbox) = (self.clone(), connection.clone(), source.clone(), outbox.clone());
        let events =
            Events { liveness, connection, source, outbox, body, version, opened: Instant::now(), is_empty: true };
        Ok(stream::unfold(Box::new(events), |mut events| async {
            match events.next().await {
                Ok(lines) => Some((lines?, events)),
                // The watcher would take some of these errors for an ordinary end.
                Err(error) => {
                    events.liveness.broke(&error);
                    events.outbox.send(Some(Err(error))).await;
                    None
                }
            }
        }))
    }

    fn history(&self) -> MutexGuard<'_, History> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Events {
    /// The next lines, or `None` if the watcher is to open another watch.
    async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        while let Some(deadline) = self.deadline() {
            match timeout_at(deadline, self.body.lines()).await {
                // The watcher would skip such a line without an error, and its change would be lost.
                Ok(Ok(Some(lines))) if lines.split_inclusive(|byte| *byte == b'\n').any(ends_early) => {
                    return Err(Error::unexpected_response("a watch event is cut short"));
                }
                Ok(Ok(Some(lines))) => {
                    let mut history = self.liveness.history();
                    (history.silent_since, history.follows_outage, history.last_ended_at_once) = (None, false, false);
                    self.is_empty = false;
                    return Ok(Some(lines.freeze()));
                }
                Ok(Ok(None)) => return self.ended().await.map(|()| None),
                Ok(Err(error)) => return Err(error),
                Err(_) => self.fell_silent().await?,
            }
        }
        Ok(None)
    }

    /// How long the watch may say nothing. `None` once it has reported an error.
    fn deadline(&self) -> Option<Instant> {
        let mut history = self.liveness.history();
        let silence = if history.follows_outage { SILENCE_AFTER_OUTAGE } else { LONGEST_SILENCE };
        let silent_since = *history.silent_since.get_or_insert_with(Instant::now);
        history.is_open.then(|| if history.is_broken { self.opened + CATCH_UP } else { silent_since + silence })
    }

    async fn fell_silent(&mut self) -> Result<(), Error> {
        self.liveness.history().silent_since = None;
        if !std::mem::take(&mut self.liveness.history().is_broken) {
            return self.check_for_restore().await;
        }
        self.outbox.send(Some(Ok(Update::Resumed))).await;
        Ok(())
    }

    /// A restored etcd has not reached our version yet.
    async fn check_for_restore(&mut self) -> Result<(), Error> {
        let latest = timeout(RESTORE_CHECK, self.connection.latest_version(&self.source)).await;
        let latest = latest.map_err(|_| Error::new(Cause::Unavailable, "a list of one object timed out"))??;
        let ours = &self.version;
        if compare_versions(&latest, ours) == Some(Ordering::Less) {
            return Err(Error::new(Cause::Expired, format!("the resourceVersion went back from {ours} to {latest}")));
        }
        self.liveness.history().follows_outage = false;
        Ok(())
    }

    /// To end at once is normal the first time, because the server ends the watches of a CRD that changes.
    async fn ended(&mut self) -> Result<(), Error> {
        let at_once = self.is_empty && self.opened.elapsed() < AT_ONCE;
        if std::mem::replace(&mut self.liveness.history().last_ended_at_once, at_once) && at_once {
            return Err(Error::new(Cause::Unavailable, "the server ends each watch at once"));
        }
        if at_once {
            sleep(backoff::after(1)).await;
        }
        Ok(())
    }
}

fn ends_early(line: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(line).is_err_and(|error| error.is_eof())
}

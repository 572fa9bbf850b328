//! One watch as a stream that never ends: kube's watcher, restarted with backoff.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures::{
    Stream, StreamExt,
    stream::{self, BoxStream},
};
use kube::{
    Api,
    runtime::watcher::{self, Event, watcher},
};
use tokio::time::Instant;

use super::backoff;
use crate::{
    Cause, Error, Source,
    client::{Connection, WATCH_SECONDS},
    types::RawObject,
};

/// After an etcd restore a watch can stay open and never speak again.
const LONGEST_SILENCE: Duration = Duration::from_mins(10);
/// How soon we notice a new CRD, or a change to an object that we may read but not watch.
const POLL: Duration = Duration::from_secs(10);
const DISCOVERY_POLL: Duration = Duration::from_mins(1);
/// A watch that breaks sooner than this has not recovered, so its backoff keeps growing.
const STABLE: Duration = Duration::from_secs(10);
/// A busy server gets this many chances at the first list before `check` gives up on it.
const FIRST_LIST_ATTEMPTS: u32 = 4;

pub(super) enum Update {
    ListStarted,
    Listed(RawObject),
    ListDone,
    Applied(RawObject),
    Deleted(RawObject),
    Broken(Error),
}

/// With `list_only`, the stream ends after the first list or its failure.
pub(super) fn follow(connection: Connection, source: Source, list_only: bool) -> impl Stream<Item = Update> {
    let polling = source.is_discovery();
    let reflector = Reflector {
        connection,
        source,
        watcher: None,
        observed_at: Arc::new(Mutex::new(Instant::now())),
        queued: polling.then_some(Update::ListStarted).into_iter().collect(),
        pause: Duration::ZERO,
        failures: 0,
        synced_at: None,
        has_synced: false,
        polling,
    };
    stream::unfold(Some(reflector), move |reflector| async move {
        let mut reflector = reflector?;
        let update = reflector.next().await;
        let done = list_only && matches!(update, Update::ListDone | Update::Broken(_));
        Some((update, (!done).then_some(reflector)))
    })
}

struct Reflector {
    connection: Connection,
    source: Source,
    watcher: Option<BoxStream<'static, watcher::Result<Event<RawObject>>>>,
    observed_at: Arc<Mutex<Instant>>,
    queued: VecDeque<Update>,
    /// Before the next list.
    pause: Duration,
    failures: u32,
    /// When the present watcher finished its list.
    synced_at: Option<Instant>,
    has_synced: bool,
    polling: bool,
}

impl Reflector {
    async fn next(&mut self) -> Update {
        loop {
            if let Some(update) = self.queued.pop_front() {
                if matches!(update, Update::ListDone) {
                    (self.synced_at, self.has_synced) = (Some(Instant::now()), true);
                }
                return update;
            }
            if let Err(error) = self.advance().await {
                self.recover(error);
            }
        }
    }

    async fn advance(&mut self) -> Result<(), Error> {
        let Some(watcher) = &mut self.watcher else {
            if self.polling {
                return self.poll().await;
            }
            tokio::time::sleep(self.pause).await;
            self.watcher = Some(self.start());
            return Ok(());
        };
        let Ok(Some(event)) = tokio::time::timeout(LONGEST_SILENCE / 10, watcher.next()).await else {
            if self.observed_at.lock().is_ok_and(|observed_at| observed_at.elapsed() >= LONGEST_SILENCE) {
                (self.watcher, self.pause) = (None, Duration::ZERO);
            }
            return Ok(());
        };
        self.queued.push_back(match event.map_err(|error| self.explain(error))? {
            Event::Init => Update::ListStarted,
            Event::InitApply(raw) => Update::Listed(raw),
            Event::InitDone => Update::ListDone,
            Event::Apply(raw) => Update::Applied(raw),
            Event::Delete(raw) => Update::Deleted(raw),
        });
        Ok(())
    }

    fn start(&self) -> BoxStream<'static, watcher::Result<Event<RawObject>>> {
        let Source { resource, namespace, labels, .. } = &self.source;
        let client = self.connection.client_for_watch(resource.clone(), self.observed_at.clone());
        let api = match namespace {
            Some(namespace) => Api::namespaced_with(client, namespace, resource),
            None => Api::all_with(client, resource),
        };
        let mut config = watcher::Config::default().page_size(resource.page_size).timeout(WATCH_SECONDS);
        config.label_selector = labels.as_deref().map(str::to_owned);
        config.field_selector = self.source.field_selector();
        watcher(api, config).boxed()
    }

    /// Takes two steps, so that the start of the list is known before its request is sent.
    async fn poll(&mut self) -> Result<(), Error> {
        if !self.pause.is_zero() {
            tokio::time::sleep(std::mem::take(&mut self.pause)).await;
            self.queued.push_back(Update::ListStarted);
            return Ok(());
        }
        self.connection.read(&self.source, |raw| self.queued.push_back(Update::Listed(raw))).await?;
        self.queued.push_back(Update::ListDone);
        self.pause = if self.source.is_discovery() { DISCOVERY_POLL } else { POLL };
        Ok(())
    }

    fn recover(&mut self, mut error: Error) {
        if error.cause == Cause::Expired && !self.has_synced {
            error = Error::new(Cause::Unavailable, format!("the list expired between two pages: {error}"));
        }
        self.watcher = None;
        // A Role can grant `get` on its own Namespace, but never `list` or `watch`.
        let try_get = !self.polling && self.source.name.is_some() && error.cause == Cause::MissingRight;
        self.polling = try_get || self.source.is_discovery();
        if try_get {
            self.pause = Duration::ZERO;
            self.queued.push_back(Update::ListStarted);
            return;
        }
        if self.synced_at.take().is_some_and(|synced| synced.elapsed() > STABLE) {
            self.failures = 0;
        }
        self.failures = self.failures.saturating_add(1);
        self.pause = backoff::after(self.failures);
        if error.cause == Cause::NotServed {
            self.pause = self.pause.min(POLL);
        }
        let patient = !self.has_synced && error.cause == Cause::Unavailable && self.failures < FIRST_LIST_ATTEMPTS;
        if !patient {
            self.queued.push_back(Update::Broken(error));
        }
    }

    fn explain(&self, error: watcher::Error) -> Error {
        let error = match error {
            watcher::Error::InitialListFailed(error)
            | watcher::Error::WatchStartFailed(error)
            | watcher::Error::WatchFailed(error) => Error::from(error),
            watcher::Error::WatchError(status) => Error::from(&*status),
            watcher::Error::NoResourceVersion => Error::new(Cause::Unavailable, error.to_string()),
        };
        error.needing("get, list, watch", &self.source.resource, None)
    }
}

//! Decides what follows an error: when to go on, whether to list again, and whether to tell the engine yet.
//!
//! kube-runtime's backoff does not see the error, so it can't honour `Retry-After`.

use std::time::Duration;

use futures::{StreamExt, stream::LocalBoxStream};
use tokio::time::Instant;

use super::{
    poll::{self, poll},
    update::Update,
    watcher::watch,
};
use crate::{Cause, Connection, Error, Source, backoff, duration};

/// A watch that breaks sooner than this has not recovered, so its backoff keeps growing.
const STABLE: Duration = Duration::from_secs(10);
/// How many attempts a busy server gets at the first list, before `check` gives up on it.
const FIRST_LIST_ATTEMPTS: u32 = 4;
/// The same if it sends `Retry-After`. client-go retries ten times too.
const THROTTLED_ATTEMPTS: u32 = 11;

pub(super) struct Retries {
    connection: Connection,
    source: Source,
    /// `None` until the next list is due.
    updates: Option<LocalBoxStream<'static, Result<Update, Error>>>,
    is_polling: bool,
    not_before: Option<Instant>,
    failures: u32,
    healthy_since: Option<Instant>,
    has_synced: bool,
}

impl Retries {
    pub fn new(connection: Connection, source: Source) -> Self {
        let (updates, not_before, failures, healthy_since, has_synced) = Default::default();
        Self {
            is_polling: source.is_discovery(),
            connection: connection.without_retries(),
            source,
            updates,
            not_before,
            failures,
            healthy_since,
            has_synced,
        }
    }

    pub async fn next(&mut self) -> Update {
        loop {
            if let Some(not_before) = self.not_before.take() {
                tokio::time::sleep_until(not_before).await;
            }
            let Self { connection, source, is_polling, updates, .. } = self;
            let start = || {
                if *is_polling {
                    poll(connection, source).boxed_local()
                } else {
                    watch(connection, source).boxed_local()
                }
            };
            match updates.get_or_insert_with(start).next().await {
                Some(Ok(update)) => {
                    if matches!(update, Update::ListDone | Update::Resumed) {
                        self.healthy_since.get_or_insert_with(Instant::now);
                        self.has_synced = true;
                    }
                    return update;
                }
                Some(Err(error)) => {
                    if let Some(error) = self.recover(error) {
                        return Update::Broken(error);
                    }
                }
                None => (self.updates, self.is_polling) = (None, self.source.is_discovery()),
            }
        }
    }

    /// Returns the error to report, unless the first list gets another attempt.
    fn recover(&mut self, mut error: Error) -> Option<Error> {
        if !self.is_polling {
            error = error.needing("get, list, watch", &self.source.resource, None);
            // A Role can grant `get` on its own Namespace, but never `list` or `watch`.
            if self.source.name.is_some() && !self.source.in_any_namespace && error.cause == Cause::Forbidden {
                (self.updates, self.is_polling) = (None, true);
                return None;
            }
            // The watcher itself would go on asking for an expired version, or for a kind that was removed.
            self.updates.take_if(|_| error.is_routine());
        }
        let throttled_until = error.throttled_until();
        self.back_off(throttled_until);
        if error.cause == Cause::NotServed {
            self.not_before = self.not_before.min(Some(Instant::now() + poll::INTERVAL));
        }
        if error.cause == Cause::Expired && !self.has_synced {
            error = Error::new(Cause::Unavailable, format!("the list expired between two pages: {error}"));
        }
        let attempts = if throttled_until.is_some() { THROTTLED_ATTEMPTS } else { FIRST_LIST_ATTEMPTS };
        if self.has_synced || self.failures >= attempts || !(error.cause == Cause::Unavailable || error.timed_out) {
            // Without its time, the same failure compares equal and causes no new plans.
            error.retry_at = None;
            return Some(error);
        }
        if let Some(wait) = throttled_until.map(|until| until - Instant::now()).filter(|wait| wait.as_secs() > 3) {
            tracing::info!("the API server is busy, so {} are listed in {}", self.source, duration::human(wait));
        }
        None
    }

    fn back_off(&mut self, throttled_until: Option<Instant>) {
        let was_stable = self.healthy_since.take().is_some_and(|since| since.elapsed() > STABLE);
        self.failures = if was_stable { 1 } else { self.failures.saturating_add(1) };
        // A server that names a time knows better than our backoff. The jitter keeps its clients apart.
        self.not_before = Some(match throttled_until {
            Some(until) => until + backoff::after(1),
            None => Instant::now() + backoff::after(self.failures),
        });
    }
}

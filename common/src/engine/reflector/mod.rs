//! Lists a source and then watches it, as client-go's reflector does.
//!
//! A watch that breaks or is refused resumes from its resourceVersion, because a list is the most
//! expensive request that a server in trouble can get. Only an expired version and a silent watch
//! lead to a new list.

mod watching;

use std::{collections::VecDeque, time::Duration};

use futures::{Stream, stream};
use tokio::time::Instant;

use self::watching::{Step, Watching};
use super::backoff;
use crate::{
    Cause, Connection, Error, Source,
    client::{Listed, Pager},
    duration,
    types::{RawMetadata, RawObject},
};

/// How soon we notice a new CRD, or a change to an object that we may read but not watch.
const POLL: Duration = Duration::from_secs(10);
const DISCOVERY_POLL: Duration = Duration::from_mins(1);
/// A watch that breaks sooner than this has not recovered, so its backoff keeps growing.
const STABLE: Duration = Duration::from_secs(10);
/// How many attempts a busy server gets at the first list, before `check` gives up on it.
const FIRST_LIST_ATTEMPTS: u32 = 4;
/// The same if it sends `Retry-After`. client-go retries ten times too.
const THROTTLED_ATTEMPTS: u32 = 11;

pub(super) enum Update {
    ListStarted,
    Listed(RawObject),
    ListDone,
    Applied(RawObject),
    Deleted(RawMetadata),
    Broken(Error),
    /// The watch works again, and has missed nothing.
    Resumed,
}

/// With `list_only`, the stream ends after the first list or its failure. Otherwise it never ends.
pub(super) fn updates(connection: Connection, source: Source, list_only: bool) -> impl Stream<Item = Update> {
    let reflector = Reflector {
        connection,
        phase: Phase::ToList { polls: source.is_discovery() },
        source,
        queued: VecDeque::new(),
        not_before: None,
        failures: 0,
        healthy_since: None,
        has_synced: false,
    };
    stream::unfold(Some(Box::new(reflector)), move |reflector| async move {
        let mut reflector = reflector?;
        let update = reflector.next().await;
        let done = list_only && matches!(update, Update::ListDone | Update::Broken(_));
        Some((update, (!done).then_some(reflector)))
    })
}

struct Reflector {
    connection: Connection,
    source: Source,
    phase: Phase,
    queued: VecDeque<Update>,
    /// The end of the backoff, or the time of the next poll.
    not_before: Option<Instant>,
    failures: u32,
    healthy_since: Option<Instant>,
    has_synced: bool,
}

enum Phase {
    /// A step of its own, so that the cache knows of a list before its request is sent.
    ToList {
        polls: bool,
    },
    Listing(Box<Pager>),
    Polling,
    Watching(Watching),
}

impl Reflector {
    async fn next(&mut self) -> Update {
        loop {
            if let Some(update) = self.queued.pop_front() {
                return update;
            }
            if let Some(not_before) = self.not_before.take() {
                tokio::time::sleep_until(not_before).await;
            }
            if let Err(error) = self.advance().await {
                self.recover(error);
            }
        }
    }

    async fn advance(&mut self) -> Result<(), Error> {
        match &mut self.phase {
            &mut Phase::ToList { polls } => {
                self.connection.rate_limiter.ready().await;
                self.phase = if polls {
                    Phase::Polling
                } else {
                    Phase::Listing(Pager::new(&self.connection, &self.source).into())
                };
                self.queued.push_back(Update::ListStarted);
            }
            Phase::Listing(pager) => match pager.next().await? {
                Listed::Object(raw) => self.queued.push_back(Update::Listed(raw)),
                Listed::End(version) => self.end_list(Phase::Watching(Watching::after(version))),
            },
            Phase::Polling => {
                self.connection.read(&self.source, |raw| self.queued.push_back(Update::Listed(raw))).await?;
                self.not_before = Some(Instant::now() + if self.source.is_discovery() { DISCOVERY_POLL } else { POLL });
                self.end_list(Phase::ToList { polls: true });
            }
            Phase::Watching(watching) => match watching.step(&self.connection, &self.source).await? {
                Step::Nothing => self.healthy_since = self.healthy_since.or(Some(Instant::now())),
                Step::Update(update) => self.queued.push_back(update),
                Step::Silent => self.phase = Phase::ToList { polls: false },
                // Once is normal: the server ends the watches of a CRD that changes.
                Step::EndedAtOnce if self.failures_in_a_row() == 0 => self.back_off(None),
                Step::EndedAtOnce => return Err(Error::new(Cause::Unavailable, "the server ends each watch at once")),
            },
        }
        Ok(())
    }

    fn end_list(&mut self, next: Phase) {
        self.queued.push_back(Update::ListDone);
        self.healthy_since.get_or_insert_with(Instant::now);
        (self.phase, self.has_synced) = (next, true);
    }

    fn recover(&mut self, mut error: Error) {
        let is_polling = matches!(self.phase, Phase::Polling);
        if !is_polling {
            error = error.needing("get, list, watch", &self.source.resource, None);
        }
        // A Role can grant `get` on its own Namespace, but never `list` or `watch`.
        let is_one = self.source.name.is_some() && !self.source.in_any_namespace;
        if !is_polling && is_one && error.cause == Cause::MissingRight {
            self.phase = Phase::ToList { polls: true };
            return;
        }
        let throttled_until = error.throttled_until();
        match &mut self.phase {
            Phase::Watching(watching) if !error.is_routine() => watching.broke(&error),
            Phase::Listing(pager) if !error.is_routine() && !pager.is_on_first_page() => {}
            phase => *phase = Phase::ToList { polls: self.source.is_discovery() },
        }
        self.back_off(throttled_until);
        if error.cause == Cause::NotServed {
            self.not_before = self.not_before.min(Some(Instant::now() + POLL));
        }
        if error.cause == Cause::Expired && !self.has_synced {
            error = Error::new(Cause::Unavailable, format!("the list expired between two pages: {error}"));
        }
        let attempts = if throttled_until.is_some() { THROTTLED_ATTEMPTS } else { FIRST_LIST_ATTEMPTS };
        if self.has_synced || self.failures >= attempts || !(error.cause == Cause::Unavailable || error.timed_out) {
            // Without its time, the same failure compares equal and causes no new plans.
            error.retry_at = None;
            self.queued.push_back(Update::Broken(error));
        } else if let Some(wait) = throttled_until.map(|until| until - Instant::now()).filter(|wait| wait.as_secs() > 3)
        {
            tracing::info!("the API server is busy, so {} are listed in {}", self.source, duration::human(wait));
        }
    }

    fn failures_in_a_row(&self) -> u32 {
        if self.healthy_since.is_some_and(|since| since.elapsed() > STABLE) { 0 } else { self.failures }
    }

    fn back_off(&mut self, throttled_until: Option<Instant>) {
        (self.failures, self.healthy_since) = (self.failures_in_a_row().saturating_add(1), None);
        // A server that names a time knows better than our backoff. The jitter keeps its clients apart.
        self.not_before = Some(match throttled_until {
            Some(until) => until + backoff::after(1),
            None => Instant::now() + backoff::after(self.failures),
        });
    }
}

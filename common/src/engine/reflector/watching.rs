//! The watch that follows one list, over as many requests as it takes.

use std::{cmp::Ordering, time::Duration};

use tokio::time::Instant;

use super::Update;
use crate::{
    Cause, Connection, Error, Source,
    client::{WATCH_SECONDS, WatchEvent, WatchStream},
    types::compare_versions,
};

/// A healthy watch gets bookmarks. One that is silent for this long may never speak again.
const LONGEST_SILENCE: Duration = Duration::from_mins(10);
/// An outage may have been an etcd restore, after which a resumed watch is silent instead of failing.
const SILENCE_AFTER_OUTAGE: Duration = Duration::from_secs(10);
/// The server should have ended the watch by then, so the connection is dead.
const OVERDUE: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 30);
/// A resumed watch first replays what we missed, or reports that its version has expired.
const CATCH_UP: Duration = Duration::from_millis(250);

pub(super) struct Watching {
    /// Where the watch resumes.
    version: String,
    /// The open request, and when it was opened.
    stream: Option<(WatchStream, Instant)>,
    silent_since: Instant,
    /// The cache has been told that the watch is broken.
    is_broken: bool,
    /// The server was away, and the watch has said nothing since.
    follows_outage: bool,
}

pub(super) enum Step {
    Nothing,
    Update(Update),
    Silent,
    EndedAtOnce,
}

impl Watching {
    pub fn after(version: String) -> Self {
        Self { version, stream: None, silent_since: Instant::now(), is_broken: false, follows_outage: false }
    }

    pub fn broke(&mut self, error: &Error) {
        (self.stream, self.is_broken) = (None, true);
        self.follows_outage |= error.throttled_until().is_none();
    }

    pub async fn step(&mut self, connection: &Connection, source: &Source) -> Result<Step, Error> {
        let Some((stream, opened)) = &mut self.stream else {
            connection.rate_limiter.turn().await;
            self.stream = Some((connection.watch(source, &self.version).await?, Instant::now()));
            return Ok(Step::Nothing);
        };
        let opened = *opened;
        let silence = if self.follows_outage { SILENCE_AFTER_OUTAGE } else { LONGEST_SILENCE };
        let wake = if self.is_broken { opened + CATCH_UP } else { (opened + OVERDUE).min(self.silent_since + silence) };
        match tokio::time::timeout_at(wake, stream.next()).await {
            Ok(event) => self.take(event?, opened),
            Err(_) if std::mem::take(&mut self.is_broken) => {
                self.silent_since = Instant::now();
                Ok(Step::Update(Update::Resumed))
            }
            Err(_) if self.silent_since.elapsed() < silence => self.take(None, opened),
            Err(_) if self.follows_outage => self.check_for_restore(connection, source).await,
            Err(_) => Ok(Step::Silent),
        }
    }

    fn take(&mut self, event: Option<WatchEvent>, opened: Instant) -> Result<Step, Error> {
        let (version, step) = match event {
            Some(WatchEvent::Added(raw) | WatchEvent::Modified(raw)) => {
                (raw.metadata.version().to_owned(), Step::Update(Update::Applied(raw)))
            }
            Some(WatchEvent::Deleted(gone)) => {
                (gone.metadata.version().to_owned(), Step::Update(Update::Deleted(gone.metadata)))
            }
            Some(WatchEvent::Bookmark(bookmark)) => (bookmark.metadata.version().to_owned(), Step::Nothing),
            Some(WatchEvent::Error(status)) => return Err(Error::from(&*status)),
            None => {
                self.stream = None;
                let at_once = opened.elapsed() < Duration::from_secs(1) && self.silent_since <= opened;
                return Ok(if at_once { Step::EndedAtOnce } else { Step::Nothing });
            }
        };
        // An empty version would start the next watch at the present, and skip what happens in between.
        if version.is_empty() {
            return Err(Error::unexpected_response("a watch event has no resourceVersion"));
        }
        (self.version, self.silent_since, self.follows_outage) = (version, Instant::now(), false);
        Ok(step)
    }

    /// A restored etcd has not reached our version yet.
    async fn check_for_restore(&mut self, connection: &Connection, source: &Source) -> Result<Step, Error> {
        let (latest, ours) = (connection.latest_version(source).await?, &self.version);
        if compare_versions(&latest, ours) == Some(Ordering::Less) {
            return Err(Error::new(Cause::Expired, format!("the resourceVersion went back from {ours} to {latest}")));
        }
        self.follows_outage = false;
        Ok(Step::Nothing)
    }
}

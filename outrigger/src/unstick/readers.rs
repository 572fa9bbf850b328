//! Reads the cluster again and again, without listing its workloads and its RBAC objects while they stay the same.

use std::{
    rc::Rc,
    time::{Duration, Instant},
};

use finalizer_guard::owner;
use futures::future::join_all;
use outrigger_common::{Checkpoint, Connection, Error, Resource};
use tokio::time::timeout;

use crate::reader::Reader;

/// A watch can lag, and a count does not show an update. So no list is used for longer than this.
const LONGEST_KEPT: Duration = Duration::from_secs(1);
/// A proxy may hold up a watch, and a checkpoint is not worth waiting for.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Readers {
    latest: Rc<Reader>,
    kinds: Vec<Kind>,
}

struct Kind {
    resource: Resource,
    checkpoint: Option<Checkpoint>,
    /// False once a checkpoint could not be taken, as without the permission to watch.
    can_be_watched: bool,
    /// When the reading of its lists ended.
    read_at: Option<Instant>,
}

impl Kind {
    fn is_fresh(&self) -> bool {
        self.read_at.is_some_and(|time| time.elapsed() < LONGEST_KEPT)
    }

    /// If it is not, this prepares for its next lists.
    async fn is_unchanged(&mut self, connection: &Connection) -> bool {
        if self.is_fresh()
            && let Some(checkpoint) = &mut self.checkpoint
            && timeout(PATIENCE, checkpoint.holds()).await == Ok(true)
            && self.is_fresh()
        {
            return true;
        }
        (self.checkpoint, self.read_at) = (None, None);
        if self.can_be_watched {
            let taken = timeout(PATIENCE, Checkpoint::take(connection, self.resource.clone())).await;
            self.checkpoint = taken.ok().and_then(Result::ok);
            self.can_be_watched = self.checkpoint.is_some();
        }
        false
    }
}

impl Readers {
    pub fn new(first: Reader) -> Self {
        let kind = |resource| Kind { resource, checkpoint: None, can_be_watched: true, read_at: None };
        Self { latest: first.into(), kinds: owner::listed_kinds().map(kind).collect() }
    }

    pub fn latest(&self) -> Rc<Reader> {
        self.latest.clone()
    }

    /// Whether all that the latest reader shows was read within the last second.
    pub fn is_fresh(&self) -> bool {
        self.kinds.iter().all(Kind::is_fresh)
    }

    /// A reader that shows the cluster as it is now. Call [`have_read`](Self::have_read) after using it.
    pub async fn next(&mut self) -> Rc<Reader> {
        let connection = &self.latest.origin.connection;
        let kinds =
            self.kinds.iter_mut().map(async |kind| kind.is_unchanged(connection).await.then(|| kind.resource.clone()));
        let unchanged: Vec<_> = join_all(kinds).await.into_iter().flatten().collect();
        self.latest = self.latest.keeping(&unchanged).into();
        self.latest()
    }

    pub fn have_read(&mut self) {
        for kind in &mut self.kinds {
            kind.read_at.get_or_insert_with(Instant::now);
        }
    }

    /// A deleted APIService or CRD changes what is served.
    pub async fn rediscover(&mut self) -> Result<(), Error> {
        let discovery = self.latest.origin.connection.discovery(None).await?;
        self.latest = self.latest.with_discovery(discovery).into();
        Ok(())
    }
}

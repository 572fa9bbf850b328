//! Reads the cluster again and again, without listing its workloads and its RBAC objects while they stay the same.

use std::{
    rc::Rc,
    time::{Duration, Instant},
};

use finalizer_guard::owner;
use futures::future::join_all;
use outrigger_common::{Checkpoint, Error, Resource};

use crate::reader::Reader;

/// A watch can fall silent, and a count does not show an update. So no list is kept for longer than this.
const LONGEST_KEPT: Duration = Duration::from_secs(10);

pub struct Readers {
    latest: Rc<Reader>,
    kinds: Vec<(Resource, Option<(Checkpoint, Instant)>)>,
}

impl Readers {
    pub fn new(first: Reader) -> Self {
        Self { latest: first.into(), kinds: owner::listed_kinds().map(|resource| (resource, None)).collect() }
    }

    pub fn latest(&self) -> Rc<Reader> {
        self.latest.clone()
    }

    /// A reader that shows the cluster as it is now.
    pub async fn next(&mut self) -> Rc<Reader> {
        let connection = &self.latest.origin.connection;
        let unchanged = self.kinds.iter_mut().map(async |(resource, checkpoint)| {
            if let Some((checkpoint, taken)) = checkpoint
                && taken.elapsed() < LONGEST_KEPT
                && checkpoint.holds().await
            {
                return Some(resource.clone());
            }
            // Without the permission to watch it, the kind is listed each time.
            *checkpoint = Checkpoint::take(connection, resource.clone()).await.ok().map(|new| (new, Instant::now()));
            None
        });
        let unchanged: Vec<_> = join_all(unchanged).await.into_iter().flatten().collect();
        self.latest = self.latest.keeping(&unchanged).into();
        self.latest()
    }

    /// A deleted APIService or CRD changes what is served.
    pub async fn rediscover(&mut self) -> Result<(), Error> {
        let discovery = self.latest.origin.connection.discovery(None).await?;
        self.latest = self.latest.with_discovery(discovery).into();
        Ok(())
    }
}

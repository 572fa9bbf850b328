//! Leader election: compare-and-swap on a Lease, timed on the monotonic clock.
//!
//! A leader stops writing 10 s after it *sent* its last good renewal. A standby takes over only
//! when it has seen the Lease unchanged for 15 s. No two machines' clocks are ever compared.

use std::{cell::Cell, time::Duration};

use k8s_openapi::{api::coordination::v1::Lease, apimachinery::pkg::apis::meta::v1::MicroTime};
use kube::api::{GetParams, PostParams};
use tokio::{sync::Notify, time::Instant};

use crate::{Cause, Connection, Error, client, kinds::LEASES, metrics::SHARED};

const LEASE_SECONDS: i32 = 15;
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_secs(2);
/// Leaves room for a second try before the renew deadline.
const REQUEST_DEADLINE: Duration = Duration::from_secs(4);

/// Whether this process may write.
pub(crate) struct Leadership {
    elected: bool,
    until: Cell<Option<Instant>>,
    changed: Notify,
}

impl Leadership {
    pub fn new(elected: bool) -> Self {
        Self { elected, until: Cell::new(None), changed: Notify::new() }
    }

    pub fn holds(&self) -> bool {
        !self.elected || self.until.get().is_some_and(|until| Instant::now() < until)
    }

    /// Ends as soon as we may not write.
    pub async fn lost(&self) {
        while self.holds() {
            match self.until.get() {
                Some(until) => tokio::time::sleep_until(until).await,
                None => std::future::pending().await,
            }
        }
    }

    pub async fn changed(&self) {
        self.changed.notified().await;
    }
}

pub(crate) struct LeaderElector<'a> {
    connection: &'a Connection,
    leadership: &'a Leadership,
    namespace: String,
    name: String,
    identity: String,
    /// The Lease as we last saw it, and when we saw it change.
    seen: Option<(Lease, Instant)>,
}

impl<'a> LeaderElector<'a> {
    pub fn new(connection: &'a Connection, leadership: &'a Leadership, namespace: String, name: String) -> Self {
        Self {
            connection,
            leadership,
            namespace,
            name,
            identity: format!("{}_{:016x}", connection.instance, fastrand::u64(..)),
            seen: None,
        }
    }

    /// Never returns.
    pub async fn run(&mut self) {
        let (leadership, lease) = (self.leadership, format!("{}/{}", self.namespace, self.name));
        let gauge = SHARED.leading.with_label_values(&[&self.name]);
        let (mut leading, mut trouble) = (false, None);
        loop {
            let sent = Instant::now();
            let round = self.round(trouble.is_none()).await;
            let earlier_trouble = std::mem::replace(&mut trouble, round.as_ref().err().map(|error| error.cause));
            match round {
                Ok(won) => leadership.until.set(won.then(|| sent + RENEW_DEADLINE)),
                Err(error) if trouble != earlier_trouble => {
                    tracing::warn!("cannot take or renew the lease {lease}: {error}");
                }
                Err(_) => {}
            }
            match (std::mem::replace(&mut leading, leadership.holds()), leading) {
                (false, true) => tracing::info!("became the leader, and holds the lease {lease}"),
                (true, false) => {
                    tracing::warn!("lost the lease {lease}; this replica writes nothing until it is the leader again");
                }
                _ => {}
            }
            gauge.set(leading.into());
            leadership.changed.notify_one();
            tokio::time::sleep_until(sent + RETRY).await;
        }
    }

    /// Lets another replica take over at its next attempt, without waiting for the Lease to expire.
    pub async fn release(&mut self) {
        self.leadership.until.set(None);
        let release = async {
            // A renewal may have been cut short, so the version that we remember can't be trusted.
            let Some(mut lease) = self.read().await?.filter(|lease| self.is_ours(lease)) else { return Ok(()) };
            lease.spec.get_or_insert_default().holder_identity = None;
            self.write(&lease).await.map(drop)
        };
        if release.await.is_err() {
            tracing::warn!("cannot release the lease, so it will have to expire");
        }
    }

    /// Returns whether we hold the Lease. After a failed round, a write may have landed unseen.
    async fn round(&mut self, seen_is_current: bool) -> Result<bool, Error> {
        if let Some((lease, _)) = self.seen.clone().filter(|(lease, _)| seen_is_current && self.is_ours(lease))
            && self.claim(lease).await?
        {
            return Ok(true);
        }
        let lease = self.read().await?;
        // The holder of a deleted Lease may still be writing, so treat the deletion like a renewal.
        let lease = lease.unwrap_or_else(|| self.vanished());
        let unchanged = self.seen.take().filter(|(seen, _)| *seen == lease);
        let since = unchanged.map_or_else(Instant::now, |(_, since)| since);
        self.seen = Some((lease.clone(), since));

        let spec = lease.spec.clone().unwrap_or_default();
        let seconds = spec.lease_duration_seconds.unwrap_or(LEASE_SECONDS).unsigned_abs();
        let free = spec.holder_identity.is_none_or(|holder| holder.is_empty() || holder == self.identity);
        Ok((free || since.elapsed() >= Duration::from_secs(seconds.into())) && self.claim(lease).await?)
    }

    /// A Lease to create, which still names the last holder that we saw.
    fn vanished(&self) -> Lease {
        let mut lease = Lease { spec: self.seen.as_ref().and_then(|(seen, _)| seen.spec.clone()), ..Lease::default() };
        lease.metadata.name = Some(self.name.clone());
        lease
    }

    async fn claim(&mut self, mut lease: Lease) -> Result<bool, Error> {
        let (now, ours) = (Some(MicroTime(self.connection.now())), self.is_ours(&lease));
        let spec = lease.spec.get_or_insert_default();
        if !ours {
            spec.holder_identity = Some(self.identity.clone());
            spec.acquire_time.clone_from(&now);
            spec.lease_transitions = Some(spec.lease_transitions.map_or(0, |count| count.saturating_add(1)));
        }
        (spec.renew_time, spec.lease_duration_seconds) = (now, Some(LEASE_SECONDS));
        match self.write(&lease).await {
            Ok(lease) => self.seen = Some((lease, Instant::now())),
            Err(error) if error.is_lost_race() && lease.metadata.uid.is_some() => return Ok(false),
            Err(error) if error.cause == Cause::Conflict => return Ok(false),
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    fn is_ours(&self, lease: &Lease) -> bool {
        lease.spec.as_ref().is_some_and(|spec| spec.holder_identity.as_ref() == Some(&self.identity))
    }

    async fn read(&self) -> Result<Option<Lease>, Error> {
        match self.send(client::requests(&LEASES, Some(&self.namespace)).get(&self.name, &GetParams::default())).await {
            Err(error) if error.cause == Cause::NotFound => Ok(None),
            lease => lease.map(Some),
        }
    }

    async fn write(&self, lease: &Lease) -> Result<Lease, Error> {
        let (requests, body) = (client::requests(&LEASES, Some(&self.namespace)), serde_json::to_vec(lease)?);
        let params = PostParams { field_manager: Some(self.connection.program.name.to_owned()), dry_run: false };
        let exists = lease.metadata.resource_version.is_some();
        self.send(if exists { requests.replace(&self.name, &params, body) } else { requests.create(&params, body) })
            .await
    }

    /// Skips the rate limit, so that a rollout can't starve a renewal.
    async fn send(&self, request: Result<http::Request<Vec<u8>>, kube::core::request::Error>) -> Result<Lease, Error> {
        let leases = LEASES;
        let answer = self.connection.send(&leases, request?);
        let answer = tokio::time::timeout(REQUEST_DEADLINE, answer).await;
        let answer = answer.map_err(|_| Error::new(Cause::Unreachable, "the API server did not respond in time"))?;
        let lease = answer.map_err(|error| error.needing("get, create, update", &LEASES, None))?;
        serde_json::from_str(lease.json()).map_err(Error::unexpected_response)
    }
}

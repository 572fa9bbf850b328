//! Sends a request again after `Retry-After`, for callers that have no work queue to do that.

use std::{
    pin::pin,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

use http::{Method, Request};
use tokio::sync::Mutex;

use super::{BodyReader, Connection};
use crate::{Cause, Error, backoff};

/// As in client-go.
const MOST_RETRIES: usize = 10;
/// That covers the lists of most clusters, and costs a few seconds if the 429 was a single one.
const REQUESTS_IN_TURN: usize = 200;
/// A request that hangs must not hold up the others.
const LONGEST_TURN: Duration = Duration::from_millis(250);

/// For a while after a 429, requests go one at a time. Otherwise they would be refused again, and the API server asks for
/// longer and longer waits while it keeps refusing some.
#[derive(Default)]
pub(super) struct Lane {
    turn: Mutex<()>,
    requests_left: AtomicUsize,
}

impl Lane {
    async fn send(&self, request: impl Future<Output = Result<BodyReader, Error>>) -> Result<BodyReader, Error> {
        let takes_turns = self.requests_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok();
        let (turn, mut request) = (if takes_turns { Some(self.turn.lock().await) } else { None }, pin!(request));
        let prompt = tokio::time::timeout(LONGEST_TURN, &mut request).await;
        drop(turn);
        let response = if let Ok(response) = prompt { response } else { request.await };
        if response.as_ref().is_err_and(|error| error.is_too_many_requests) {
            self.requests_left.store(REQUESTS_IN_TURN, Relaxed);
        }
        response
    }
}

impl Connection {
    /// Honours `Retry-After` by itself. The engine does not use this, because it decides again before each attempt.
    #[must_use]
    pub fn with_retries(self) -> Self {
        Self { retry_lane: Some(self.retry_lane.unwrap_or_default()), ..self }
    }

    pub(crate) fn without_retries(self) -> Self {
        Self { retry_lane: None, ..self }
    }

    pub(super) async fn request_with_retries(
        &self,
        request: Request<Vec<u8>>,
        lane: &Lane,
    ) -> Result<BodyReader, Error> {
        let mut response = lane.send(self.request_once(request.clone())).await;
        for _ in 0..MOST_RETRIES {
            // After a 5xx, a write may have landed.
            let is_safe = |error: &&Error| error.is_too_many_requests || request.method() == Method::GET;
            let Some(until) = response.as_ref().err().filter(is_safe).and_then(Error::throttled_until) else { break };
            tokio::time::sleep_until(until + backoff::after(1)).await;
            response = lane.send(self.request_once(request.clone())).await;
        }
        // This says nothing of the cluster, whose own controllers have other limits than this user.
        response.map_err(|error| {
            let message = || format!("the API server keeps throttling this user: {error}");
            if error.is_too_many_requests { Error::new(Cause::Unreachable, message()) } else { error }
        })
    }
}

//! Sends a request again after `Retry-After`, for callers that have no work queue to do that.

use std::{pin::pin, time::Duration};

use http::{Method, Request};
use tokio::sync::Mutex;

use super::{BodyReader, Connection};
use crate::{Cause, Error, backoff};

/// As in client-go.
const MOST_RETRIES: usize = 10;
/// A request that hangs must not hold up the others.
const LONGEST_TURN: Duration = Duration::from_millis(250);

impl Connection {
    /// Honours `Retry-After` by itself. The engine does not use this, because it decides again before each attempt.
    #[must_use]
    pub fn with_retries(self) -> Self {
        Self { retry_lane: Some(self.retry_lane.unwrap_or_default()), ..self }
    }

    pub(crate) fn without_retries(self) -> Self {
        Self { retry_lane: None, ..self }
    }

    /// Retries hold `lane`, because requests that were refused together would be refused again if they came back together.
    pub(super) async fn request_with_retries(
        &self,
        request: Request<Vec<u8>>,
        lane: &Mutex<()>,
    ) -> Result<BodyReader, Error> {
        let mut response = self.request_once(request.clone()).await;
        for _ in 0..MOST_RETRIES {
            // After a 5xx, a write may have landed.
            let is_safe = |error: &&Error| error.is_too_many_requests || request.method() == Method::GET;
            let Some(until) = response.as_ref().err().filter(is_safe).and_then(Error::throttled_until) else { break };
            tokio::time::sleep_until(until + backoff::after(1)).await;
            let (turn, mut retry) = (lane.lock().await, pin!(self.request_once(request.clone())));
            let prompt = tokio::time::timeout(LONGEST_TURN, &mut retry).await;
            drop(turn);
            response = if let Ok(response) = prompt { response } else { retry.await };
        }
        // This says nothing of the cluster, whose own controllers have other limits than this user.
        response.map_err(|error| {
            let message = || format!("the API server keeps throttling this user: {error}");
            if error.is_too_many_requests { Error::new(Cause::Unreachable, message()) } else { error }
        })
    }
}

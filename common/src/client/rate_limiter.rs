//! The client-side rate limit.
//!
//! An action waits for its turn once, before it is confirmed. Its other requests are charged and go
//! at once, so that no decision goes stale in the queue. A dry run stores nothing, so each one waits.

use std::{sync::Mutex, time::Duration};

use tokio::time::Instant;

/// After a quiet spell, a second's worth of requests may go at once.
const BURST: Duration = Duration::from_secs(1);

pub(crate) struct RateLimiter {
    interval: Option<Duration>,
    /// When the requests admitted so far would have been sent, at an even rate.
    paid_until: Mutex<Instant>,
}

impl RateLimiter {
    /// Zero means no limit.
    pub fn new(per_second: u32) -> Self {
        Self { interval: Duration::from_secs(1).checked_div(per_second), paid_until: Mutex::new(Instant::now()) }
    }

    /// Waits until one more request may go. Returns whether it had to wait.
    pub async fn turn(&self) -> bool {
        let wait = self.reserve(Instant::now());
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
        !wait.is_zero()
    }

    /// Takes a turn, and leaves the waiting to the caller.
    pub fn next_turn(&self) -> Instant {
        let now = Instant::now();
        now + self.reserve(now)
    }

    /// Waits until the requests so far are paid for, without counting another.
    pub async fn ready(&self) {
        let paid_until = self.paid_until.lock().map(|paid_until| *paid_until).ok();
        let wait = paid_until.map(|paid_until| paid_until.saturating_duration_since(Instant::now() + BURST));
        if let Some(wait) = wait.filter(|wait| !wait.is_zero()) {
            tokio::time::sleep(wait).await;
        }
    }

    /// Counts a request that must not wait, and leaves the waiting to later turns.
    pub fn charge(&self) {
        self.reserve(Instant::now());
    }

    fn reserve(&self, now: Instant) -> Duration {
        let (Some(interval), Ok(mut paid_until)) = (self.interval, self.paid_until.lock()) else {
            return Duration::ZERO;
        };
        *paid_until = now.max(*paid_until) + interval;
        paid_until.saturating_duration_since(now + BURST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_the_rest_is_spread_evenly() {
        let (rate_limiter, now) = (RateLimiter::new(4), Instant::now());
        let waits: Vec<_> = (0..7).map(|_| rate_limiter.reserve(now).as_millis()).collect();
        assert_eq!(waits, [0, 0, 0, 0, 250, 500, 750]);
    }

    #[test]
    fn zero_is_no_limit() {
        let rate_limiter = RateLimiter::new(0);
        assert!((0..1000).all(|_| rate_limiter.reserve(Instant::now()).is_zero()));
    }
}

//! The API server's time, from the `Date` header of its responses.
//!
//! Timestamps in objects come from the cluster's clocks, so ours must not judge their age. Between
//! two responses the estimate follows the monotonic clock, so setting our clock has no effect.

use std::sync::{Mutex, MutexGuard, PoisonError};

use http::{HeaderMap, HeaderName, header};
use jiff::{SignedDuration, Timestamp, fmt::rfc2822::DateTimeParser};
use tokio::time::Instant;

use crate::duration;

const LARGEST_UNREPORTED_SKEW: SignedDuration = SignedDuration::from_secs(30);
/// The header is rounded down to a second.
const RESOLUTION: std::time::Duration = std::time::Duration::from_secs(1);

pub(super) struct ServerClock(Mutex<Estimate>);

struct Estimate {
    time: Timestamp,
    at: Instant,
    warned: bool,
}

impl Estimate {
    fn time_at(&self, instant: Instant) -> Timestamp {
        let earlier = self.time.checked_sub(self.at.saturating_duration_since(instant)).unwrap_or(Timestamp::MIN);
        duration::later(earlier, instant.saturating_duration_since(self.at))
    }
}

impl ServerClock {
    /// Until a response says otherwise, the server's time is ours.
    pub fn new() -> Self {
        Self(Mutex::new(Estimate { time: Timestamp::now(), at: Instant::now(), warned: false }))
    }

    pub fn now(&self) -> Timestamp {
        self.estimate().time_at(Instant::now())
    }

    /// How far our clock is ahead of the server's.
    pub fn skew(&self) -> SignedDuration {
        Timestamp::now().duration_since(self.now())
    }

    /// The server read its clock between `sent` and now. If that rules the estimate out, the estimate
    /// becomes the earliest time that is possible, so that nothing falls due too soon.
    pub fn observe(&self, headers: &HeaderMap, sent: Instant) {
        let Some(date) = date(headers, &header::DATE) else { return };
        let (mut estimate, received) = (self.estimate(), Instant::now());
        if estimate.time_at(received) < date || estimate.time_at(sent) >= duration::later(date, RESOLUTION) {
            (estimate.time, estimate.at) = (date, received);
        }
        let skew = Timestamp::now().duration_since(estimate.time_at(received));
        if skew.abs() > LARGEST_UNREPORTED_SKEW && !std::mem::replace(&mut estimate.warned, true) {
            let (amount, side) =
                (duration::human(skew.unsigned_abs()), if skew.is_positive() { "ahead of" } else { "behind" });
            tracing::warn!(
                "this machine's clock is {amount} {side} the API server's, so ages are measured with the \
                 API server's time; check the time synchronisation of both"
            );
        }
        // The gap keeps a skew close to the limit from being reported again and again.
        estimate.warned &= skew.abs() > LARGEST_UNREPORTED_SKEW / 2;
    }

    fn estimate(&self) -> MutexGuard<'_, Estimate> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn date(headers: &HeaderMap, name: &HeaderName) -> Option<Timestamp> {
    DateTimeParser::new().parse_timestamp(headers.get(name)?.as_bytes()).ok()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use jiff::fmt::rfc2822::DateTimePrinter;

    use super::*;

    fn dated(time: Timestamp) -> HeaderMap {
        let date = DateTimePrinter::new().timestamp_to_rfc9110_string(&time).unwrap();
        HeaderMap::from_iter([(header::DATE, date.parse().unwrap())])
    }

    #[tokio::test(start_paused = true)]
    async fn the_estimate_is_within_a_second_and_the_round_trip_whatever_our_clock_says() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..100 {
            let (clock, start) = (ServerClock::new(), Instant::now());
            let origin = Timestamp::now() + SignedDuration::from_millis(random.i64(-90_000_000..90_000_000));
            let truth = || origin + start.elapsed();
            for _ in 0..10 {
                let sent = Instant::now();
                tokio::time::advance(Duration::from_millis(random.u64(..200))).await;
                let headers = dated(truth());
                tokio::time::advance(Duration::from_millis(random.u64(..200))).await;
                clock.observe(&headers, sent);
                tokio::time::advance(Duration::from_millis(random.u64(..60_000))).await;
                let ahead = clock.now().duration_since(truth()).as_millis();
                assert!((-1200..=0).contains(&ahead), "{ahead} ms");
            }
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_date_that_agrees_or_does_not_parse_changes_nothing() {
        let clock = ServerClock::new();
        let before = clock.now();
        clock.observe(&dated(before), Instant::now());
        clock.observe(&HeaderMap::from_iter([(header::DATE, "today".parse().unwrap())]), Instant::now());
        assert_eq!(clock.now(), before);
    }
}

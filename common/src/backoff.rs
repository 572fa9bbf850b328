//! How long to wait before trying again.

use std::time::Duration;

use tokio::time::Instant;

const FIRST: Duration = Duration::from_millis(250);
const LONGEST: Duration = Duration::from_secs(30);

/// Doubles with each attempt, less up to a quarter so that retries drift apart.
pub(crate) fn after(attempts: u32) -> Duration {
    let doubled = FIRST.saturating_mul(2u32.saturating_pow(attempts.saturating_sub(1)));
    doubled.min(LONGEST).mul_f64(1.0 - fastrand::f64() / 4.0)
}

/// Spaces out the retries of all keys, so that a thousand failures are not a thousand times the load.
#[derive(Default)]
pub(crate) struct RetrySlots {
    booked_until: Option<Instant>,
}

impl RetrySlots {
    const SPACING: Duration = Duration::from_millis(100);
    const HORIZON: Duration = Duration::from_mins(5);

    pub fn book(&mut self, attempts: u32, now: Instant) -> Instant {
        let own = now + after(attempts);
        // One failure may be a blip, so the first retry does not queue.
        if attempts <= 1 {
            return own;
        }
        let slot = (self.booked_until.map_or(now, |booked| booked.max(now)) + Self::SPACING).min(now + Self::HORIZON);
        self.booked_until = Some(slot);
        own.max(slot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_up_to_a_limit() {
        for (attempts, most) in [(1, 250), (2, 500), (5, 4000), (9, 30_000), (u32::MAX, 30_000)] {
            assert!((most * 3 / 4..=most).contains(&after(attempts).as_millis()), "{attempts}");
        }
    }

    #[test]
    fn many_retries_are_spread_but_a_first_one_does_not_queue() {
        let (mut slots, now) = (RetrySlots::default(), Instant::now());
        let last = (0..600).map(|_| slots.book(2, now)).max();
        assert_eq!(last, Some(now + Duration::from_mins(1)));
        assert!(slots.book(1, now) <= now + FIRST);
    }
}

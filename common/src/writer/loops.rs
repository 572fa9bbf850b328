//! Notices that someone keeps undoing a repair.

use std::{collections::BTreeMap, time::Duration};

use tokio::time::Instant;

pub(super) const MOST_REPAIRS: u32 = 5;
const WINDOW: Duration = Duration::from_mins(1);

/// Recent repairs, by a hash of the object's name. The name outlives a delete and a create.
#[derive(Default)]
pub(super) struct Repairs {
    recent: BTreeMap<u64, Streak>,
    swept: Option<Instant>,
}

struct Streak {
    count: u32,
    warned: bool,
    /// The first repair or, once there is a write loop, the latest.
    since: Instant,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Permit {
    Free,
    /// Go ahead, but this is a write loop that has not been reported yet.
    Warn,
    Looping,
    Wait(Instant),
}

impl Streak {
    fn is_over(&self, now: Instant) -> bool {
        // The record of a write loop has to outlast its own longest pause.
        now - self.since >= if self.count > MOST_REPAIRS { WINDOW * 2 } else { WINDOW }
    }
}

impl Repairs {
    pub fn permit(&mut self, object: u64, now: Instant) -> Permit {
        let streak = self.recent.get_mut(&object).filter(|streak| !streak.is_over(now) && streak.count >= MOST_REPAIRS);
        let Some(streak) = streak else { return Permit::Free };
        if !std::mem::replace(&mut streak.warned, true) {
            return Permit::Warn;
        }
        let allowed = streak.since + Duration::from_secs(2u64.saturating_pow(streak.count - MOST_REPAIRS)).min(WINDOW);
        if now < allowed { Permit::Wait(allowed) } else { Permit::Looping }
    }

    pub fn count(&mut self, object: u64, now: Instant) {
        if self.swept.is_none_or(|swept| now - swept >= WINDOW / 4) {
            self.recent.retain(|_, streak| !streak.is_over(now));
            self.swept = Some(now);
        }
        let earlier = self.recent.remove(&object).filter(|streak| !streak.is_over(now));
        let mut streak = earlier.unwrap_or(Streak { count: 0, warned: false, since: now });
        streak.count = streak.count.saturating_add(1);
        if streak.count > MOST_REPAIRS {
            streak.since = now;
        }
        self.recent.insert(object, streak);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries a repair every `interval` seconds, and returns the seconds of the repairs and of the warnings.
    fn undone_every(interval: usize, seconds: u64) -> (Vec<u64>, Vec<u64>) {
        let (mut repairs, start) = (Repairs::default(), Instant::now());
        let (mut made, mut warnings) = (Vec::new(), Vec::new());
        for second in (0..seconds).step_by(interval) {
            let now = start + Duration::from_secs(second);
            match repairs.permit(7, now) {
                Permit::Wait(_) => continue,
                Permit::Warn => warnings.push(second),
                Permit::Free | Permit::Looping => {}
            }
            repairs.count(7, now);
            made.push(second);
        }
        (made, warnings)
    }

    #[test]
    fn a_repair_that_keeps_being_undone_gets_one_warning_and_backs_off_to_a_minute() {
        assert_eq!(undone_every(1, 250), (vec![0, 1, 2, 3, 4, 5, 7, 11, 19, 35, 67, 127, 187, 247], vec![5]));
    }

    #[test]
    fn five_repairs_a_minute_are_not_a_write_loop() {
        let (made, warnings) = undone_every(12, 600);
        assert_eq!((made.len(), warnings.len()), (50, 0));
    }
}

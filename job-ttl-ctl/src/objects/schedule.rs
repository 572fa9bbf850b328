//! When a CronJob's next run is due.
//!
//! The image has no time zone database, and without `spec.timeZone` the zone is that of kube-controller-manager, which
//! the API does not show. So every zone is tried, and the last run narrows them down.

use std::time::Duration;

use chrono::{DateTime, NaiveDateTime};
use croner::{Cron, parser::CronParser};
use jiff::Timestamp;
use outrigger_common::duration;

const HOUR: i64 = 3600;

/// What is known of the schedule's time zone.
#[derive(Clone, Copy)]
pub enum Zone {
    Utc,
    /// This schedule started a Job then.
    Fitting(Timestamp),
    Any,
}

/// The latest time at which the first run after `after` can be due. `None` if there is none, or if we can't tell.
pub fn next_run(schedule: &str, zone: Zone, after: Timestamp) -> Option<Timestamp> {
    let fields: Vec<_> = schedule.split_whitespace().filter(|field| !field.contains("TZ=")).collect();
    if let ["@every", interval] = fields[..] {
        return Some(duration::later(after, duration::parse(interval).ok()?.max(Duration::from_secs(1))));
    }
    let cron = CronParser::builder().sloppy_ranges(true).build().parse(&fields.join(" ").replace('?', "*")).ok()?;
    let offsets = (-12 * HOUR..=14 * HOUR).step_by(900);
    let fits = |offset: &i64| match zone {
        Zone::Utc => *offset == 0,
        Zone::Fitting(run) => matches(&cron, run.as_second() + offset),
        Zone::Any => true,
    };
    let is_any_zone = !offsets.clone().any(|offset| fits(&offset));
    let mut latest = after.as_second();
    for offset in offsets.filter(|offset| is_any_zone || fits(offset)) {
        let next = cron.find_next_occurrence(&clock(after.as_second() + offset)?, false).ok()?.and_utc().timestamp();
        // When daylight saving time ends, the clock shows an hour less.
        let slack = if matches!(zone, Zone::Utc) || matches(&cron, next - HOUR) { 0 } else { HOUR };
        latest = latest.max(next - offset + slack);
    }
    Timestamp::from_second(latest).ok()
}

fn clock(seconds: i64) -> Option<NaiveDateTime> {
    DateTime::from_timestamp(seconds, 0).map(|time| time.naive_utc())
}

fn matches(cron: &Cron, seconds: i64) -> bool {
    clock(seconds).is_some_and(|time| cron.is_time_matching(&time).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_due_only_once_it_is_due_in_every_zone_that_fits_the_last_run() {
        // That day is a Friday.
        let time = |text: &str| format!("2030-03-{text}:00Z").parse::<Timestamp>().unwrap();
        let cases = [
            ("*/5 * * * *", true, Some("01T08:05")),
            ("0/10 * ? * *", true, Some("01T08:10")),
            ("@hourly", true, Some("01T09:00")),
            ("@every 90m", true, Some("01T09:30")),
            ("0 3 * * *", true, Some("02T09:00")),
            ("CRON_TZ=America/New_York 0 3 * * *", true, Some("02T09:00")),
            ("0 8 * * mon-fri", true, Some("04T09:00")),
            ("0 8 * * mon-fri", false, Some("04T09:00")),
            ("0 9 * * *", false, Some("02T09:00")),
            ("0 0 30 2 *", false, None),
            ("soon", true, None),
            ("", false, None),
        ];
        for (schedule, has_run, expected) in cases {
            let last = time("01T08:00");
            assert_eq!(
                next_run(schedule, if has_run { Zone::Fitting(last) } else { Zone::Any }, last),
                expected.map(time),
                "{schedule}"
            );
        }
        assert_eq!(next_run("0 9 * * *", Zone::Utc, time("01T08:00")), Some(time("01T09:00")));
    }
}

//! Durations as people type and read them: `90s`, `1h30m`, `7d`.

use std::time::Duration;

use jiff::{SpanRelativeTo, Timestamp, fmt::friendly::SpanParser};

use crate::text;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidDuration {
    #[error("{0} is not a duration; write a whole number with a unit, such as 0s, 90s, 1h30m or 7d")]
    Malformed(String),
    #[error(
        "{typed} is ambiguous, because M can mean minutes or months; write {minutes} for minutes, or {days}d for months"
    )]
    Ambiguous { typed: String, minutes: String, days: String },
}

/// Ignores surrounding spaces, and case except in `6M`, which people also write for months. Refuses a bare number,
/// because tools disagree on what `0` means, and months and years, because they have no fixed length. Also refuses
/// `1,440m`, in which the comma may separate thousands or decimals.
pub fn parse(typed: &str) -> Result<Duration, InvalidDuration> {
    if let Some(ambiguity) = ambiguity(typed) {
        return Err(ambiguity);
    }
    let plain = typed.trim().to_ascii_lowercase();
    let separates_thousands = |(before, after): (&str, &str)| {
        before.ends_with(|last: char| last.is_ascii_digit())
            && after.bytes().take_while(u8::is_ascii_digit).count() == 3
    };
    if plain.split(',').zip(plain.split(',').skip(1)).any(separates_thousands) {
        return Err(InvalidDuration::Malformed(text::quoted(typed)));
    }
    SpanParser::new()
        .parse_span(&plain)
        .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
        .and_then(Duration::try_from)
        .map_err(|_| InvalidDuration::Malformed(text::quoted(typed)))
}

/// Finds a capital `M` that is a whole unit, as in `6M` but not in `6MIN`.
fn ambiguity(typed: &str) -> Option<InvalidDuration> {
    let (before, _) =
        typed.match_indices('M').filter_map(|(at, _)| typed.split_at_checked(at)).find(|(before, rest)| {
            before.trim_end().ends_with(|last: char| last.is_ascii_digit())
                && !rest.chars().nth(1).is_some_and(char::is_alphabetic)
        })?;
    let minutes = before.trim_end().rsplit(|character: char| !character.is_ascii_digit() && character != '.').next()?;
    let days = minutes.parse::<f64>().ok()? * 30.0;
    Some(InvalidDuration::Ambiguous {
        typed: text::quoted(typed),
        minutes: text::printable(&typed.replace(' ', "").to_ascii_lowercase()),
        days: format!("{days:.0}"),
    })
}

/// The two largest units, as kubectl prints an age.
pub fn human(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let (large, small) = match seconds {
        0..60 => return format!("{seconds}s"),
        60..3600 => ((seconds / 60, 'm'), (seconds % 60, 's')),
        3600..86400 => ((seconds / 3600, 'h'), (seconds % 3600 / 60, 'm')),
        _ => ((seconds / 86400, 'd'), (seconds % 86400 / 3600, 'h')),
    };
    match small {
        (0, _) => format!("{}{}", large.0, large.1),
        _ => format!("{}{}{}{}", large.0, large.1, small.0, small.1),
    }
}

/// A timeout that the user typed, which must not be rounded to `0s`.
pub fn of_flag(timeout: Duration) -> String {
    if timeout.subsec_nanos() == 0 { human(timeout) } else { format!("{timeout:?}") }
}

/// `start + wait`, or the end of time.
pub fn later(start: Timestamp, wait: Duration) -> Timestamp {
    start.checked_add(wait).unwrap_or(Timestamp::MAX)
}

/// `end - start`, or zero.
pub fn between(start: Timestamp, end: Timestamp) -> Duration {
    end.duration_since(start).try_into().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timeout_reads_as_it_was_typed() {
        for typed in ["1ms", "1.5s", "30s", "5m", "1h30m"] {
            assert_eq!(of_flag(parse(typed).unwrap()), typed);
        }
    }

    #[test]
    fn durations_are_read_as_people_type_them() {
        let cases = [
            ("0s", 0),
            ("90s", 90),
            ("1h30m", 5400),
            (" 7D\n", 604_800),
            ("1.5h", 5400),
            ("1,5h", 5400),
            ("1h, 120s", 3720),
            ("2w", 1_209_600),
        ];
        for (typed, seconds) in cases {
            assert_eq!(parse(typed), Ok(Duration::from_secs(seconds)), "{typed:?}");
        }
    }

    #[test]
    fn what_is_ambiguous_or_absurd_is_refused() {
        for typed in ["", "0", "90", "-1h", "1h ago", "1mo", "1y", "soon", "1h30", "1,440m", "99999999999999999999d"] {
            assert!(parse(typed).is_err(), "{typed:?}");
        }
    }

    #[test]
    fn a_capital_m_is_ambiguous_only_as_a_whole_unit() {
        for (typed, minutes, days) in
            [("1M", "1m", "30d"), (" 6 M", "6m", "180d"), ("1.5M", "1.5m", "45d"), ("1H2M3S", "1h2m3s", "60d")]
        {
            let message = parse(typed).unwrap_err().to_string();
            assert!(message.ends_with(&format!("write {minutes} for minutes, or {days} for months")), "{message}");
        }
        for typed in ["1m", "7D", "5MIN", "5 Minutes", "500MS"] {
            assert!(parse(typed).is_ok(), "{typed:?}");
        }
    }

    #[test]
    fn durations_print_their_two_largest_units() {
        for (seconds, printed) in [(0, "0s"), (90, "1m30s"), (3600, "1h"), (5430, "1h30m"), (90_000, "1d1h")] {
            assert_eq!(human(Duration::from_secs(seconds)), printed);
        }
    }

    #[test]
    fn arithmetic_saturates() {
        assert_eq!(later(Timestamp::UNIX_EPOCH, Duration::MAX), Timestamp::MAX);
        assert_eq!(between(Timestamp::MAX, Timestamp::MIN), Duration::ZERO);
    }
}

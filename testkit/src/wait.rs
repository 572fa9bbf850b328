//! Waiting on conditions, and small helpers for time and names.

use std::{
    fmt::Debug,
    sync::LazyLock,
    time::{Duration, Instant},
};

use jiff::{SignedDuration, Timestamp};

/// Generous, because it only matters when a test is about to fail. `PATIENCE=20` makes it fail after 20 seconds.
static PATIENCE: LazyLock<Duration> = LazyLock::new(|| {
    Duration::from_secs(std::env::var("PATIENCE").map_or(90, |seconds| seconds.parse().expect("PATIENCE is a number")))
});

fn poll<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        let found = probe();
        if found.is_some() || started.elapsed() > *PATIENCE {
            return found;
        }
        std::thread::sleep((started.elapsed() / 10).clamp(Duration::from_millis(20), Duration::from_millis(250)));
    }
}

#[track_caller]
pub fn wait_for<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    let Some(found) = poll(probe) else { panic!("gave up waiting for {what}") };
    found
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// Waits until `read` gives `expected`, and shows what it gives instead if it never does.
#[track_caller]
pub fn wait_eq<T: PartialEq<E> + Debug, E: Debug>(mut read: impl FnMut() -> T, expected: E) {
    if poll(|| (read() == expected).then_some(())).is_none() {
        assert_eq!(read(), expected, "gave up waiting");
    }
}

/// A Kubernetes timestamp, `seconds` in the past.
pub fn ago(seconds: i64) -> String {
    format!("{:.0}", Timestamp::now() - SignedDuration::from_secs(seconds))
}

/// A name that no other test has.
pub fn unique(prefix: &str) -> String {
    format!("{prefix}-{}", std::iter::repeat_with(fastrand::lowercase).take(6).collect::<String>())
}

//! The time at which a snapshot was taken, which the plans use as the current time.

use jiff::Timestamp;

use super::{Snapshot, files::File};

impl Snapshot {
    /// The time, and where it comes from.
    pub fn taken_at(&self) -> (Timestamp, &'static str) {
        if let Some(time) = self.started_at {
            return (time, "the start of the must-gather");
        }
        let parts = self.parts.values().flat_map(|by_namespace| by_namespace.values().flatten());
        let objects = parts.filter_map(|part| part.read().ok()).flat_map(|parsed| &parsed.objects);
        match objects.filter_map(|object| object.newest_time).max() {
            Some(time) => {
                (time, "the newest time in any object's metadata or status; pass --as-of if the snapshot is later")
            }
            None => {
                (Timestamp::now(), "the current time, because the snapshot records no time; pass --as-of to change it")
            }
        }
    }
}

/// The first line of a `timestamp` file, such as `2024-10-24 14:43:32.75036013 +0000 UTC m=+0.34`.
pub(super) fn of_must_gather(file: &File) -> Option<Timestamp> {
    let text = file.text().ok()?;
    let mut words = text.split_whitespace();
    format!("{}T{}{}", words.next()?, words.next()?, words.next()?).parse().ok()
}

//! Orders what this process sends and observes.

use std::sync::atomic::{AtomicU64, Ordering};

/// A moment in the life of this process. Unlike two readings of a clock, no two are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sequence(u64);

impl Sequence {
    /// Later than every one before it.
    pub fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

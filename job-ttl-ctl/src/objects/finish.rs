//! What Jobs and pods have in common: they finish, and can then be deleted.

use jiff::Timestamp;
use outrigger_common::text::counted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Job,
    Pod,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finish {
    pub ending: Ending,
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    Succeeded,
    Failed,
}

impl Kind {
    /// `1 Job`, `2 pods`.
    pub fn counted(self, count: usize) -> String {
        match self {
            Self::Job => counted(count, "Job", "Jobs"),
            Self::Pod => counted(count, "pod", "pods"),
        }
    }
}

impl Ending {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
        }
    }
}

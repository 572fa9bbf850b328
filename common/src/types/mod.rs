//! The values that plans and the engine exchange. There is no I/O here.

mod by_name;
mod condition;
mod context;
mod error;
mod finding;
mod history;
mod program;
mod raw_object;
mod sequence;
mod source;
mod store;
mod timer;
mod watch;

pub(crate) use self::{
    by_name::{ByName, Named},
    context::Clock,
    finding::{FindingId, hash},
    history::{FindingState, History, Retry},
    raw_object::{Lifecycle, RawMetadata, RawObject},
    sequence::Sequence,
    timer::Deadline,
};
pub use self::{
    condition::{Condition, ConditionStatus},
    context::{Context, IfAbsent, Mode, NotSynced},
    error::{Cause, Error, Fatal},
    finding::{Due, Finding, Level},
    program::Program,
    source::Source,
    store::{Readable, Store, Stored},
    timer::{Timer, TimerId},
    watch::{Change, Unreadable, Watch, WatchStatus},
};

//! The values that every other module shares. There is no I/O here.

mod by_name;
mod condition;
mod context;
mod error;
mod finding;
mod history;
mod object;
mod program;
mod projection;
mod raw_object;
mod reason;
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
    object::compare_versions,
    raw_object::{Lifecycle, RawMetadata, RawObject},
    sequence::Sequence,
    timer::Deadline,
};
pub use self::{
    condition::{Condition, ConditionStatus},
    context::{Context, IfAbsent, Mode, NotSynced},
    error::{Cause, Error, Fatal},
    finding::{Due, Finding, Level},
    object::{Name, ObjectRef, Resource},
    program::Program,
    projection::{ManagedFields, ObservedCondition, Present},
    source::Source,
    store::{Readable, Store, Stored},
    timer::{Timer, TimerId},
    watch::{Change, Unreadable, Watch, WatchStatus},
};

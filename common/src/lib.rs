//! Everything that Outrigger's controllers share.
//!
//! ```text
//! watch ──► observed state ──► plan ──► findings ──► writer ──► log, metric, Event
//! ```
//!
//! A controller implements [`Controller`]: what to watch, a pure plan, and the writes that carry
//! an action out. [`main`] gives it the flags, modes, metrics and leader election of the family.

mod client;
mod condition;
mod context;
mod controller;
pub mod duration;
mod engine;
mod error;
mod finding;
mod leader;
pub mod manifest;
pub mod metrics;
mod object;
mod projection;
mod reason;
mod shell;
mod source;
mod store;
pub mod text;
mod timer;
mod watch;
mod writer;

pub use condition::{Condition, ConditionStatus};
pub use context::{Context, IfAbsent, Mode, NotSynced};
pub use controller::{Controller, Outcome};
pub use error::{Cause, Error, Fatal};
pub use finding::{Due, Finding, Level};
pub use object::{Name, ObjectRef, Resource};
pub use projection::{ObservedCondition, Present};
pub use shell::{CheckOptions, Namespaces, Program, RunOptions, Shell, enum_flag, main, namespace_name};
pub use source::Source;
pub use store::{Readable, Store, Stored};
pub use timer::{Timer, TimerId};
pub use watch::{Change, Unreadable, Watch, WatchStatus};
pub use writer::{Writer, Written};

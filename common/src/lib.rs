//! Everything that Outrigger's controllers share.
//!
//! ```text
//! watch ──► observed state ──► plan ──► findings ──► writer ──► log, metric, Event
//! ```
//!
//! A controller implements [`Controller`]: what to watch, a pure plan, and the writes that carry
//! an action out. [`main`] gives it the flags, modes, metrics and leader election of the family, and
//! [`check`] runs its plans once on any [`Connection`].

mod backoff;
mod client;
mod controller;
pub mod duration;
mod engine;
mod leader;
pub mod manifest;
pub mod metrics;
mod report;
mod shell;
pub mod text;
mod types;
mod watch;
mod writer;

pub use client::{Connection, kubeconfig};
pub use controller::{Controller, Outcome};
pub use engine::check;
pub use report::{FailedWatch, Report};
pub use shell::{
    CheckOptions, Namespaces, RunOptions, Shell, Variables, cumulative, enum_flag, main, namespace_name, parse_run,
};
pub use types::{
    Cause, Change, Condition, ConditionStatus, Context, Due, Error, Fatal, Finding, IfAbsent, Level, ManagedFields,
    Mode, Name, NotSynced, ObjectRef, ObservedCondition, Present, Program, Readable, Resource, Source, Store, Stored,
    Timer, TimerId, Unreadable, Watch, WatchStatus,
};
pub use writer::{Writer, Written};

//! Everything that Outrigger's controllers share.
//!
//! ```text
//! watch ──► observed state ──► plan ──► findings ──► writer ──► log, metric, Event
//! ```
//!
//! A controller implements [`Controller`]: what to watch, a pure plan, and the writes that carry
//! an action out. [`main`] gives it the flags, modes, metrics and leader election of the family, and
//! [`check`] runs its plans once on any [`Connection`].

mod app;
mod backoff;
mod client;
mod controller;
mod diagnosis;
pub mod duration;
mod engine;
pub mod kinds;
mod leader;
pub mod manifest;
pub mod metrics;
mod object;
mod report;
pub mod text;
mod types;
mod watch;
mod writer;

pub use app::{
    App, CheckOptions, LogFlags, Namespaces, PortFlags, Ports, RunOptions, Variables, causes, cumulative, enum_flag,
    main, namespace_name, parse_run, termination,
};
pub use client::{CachedReads, Checkpoint, Connection, Listing, discovery, kubeconfig};
pub use controller::{Controller, Outcome, Read};
pub use diagnosis::{Command, Diagnosis, Finalizer, Fix, Reason, Remedy, Severity, Step, Write, label};
pub use engine::{check, load};
pub use object::{Name, ObjectRef, Resource};
pub use report::{FailedWatch, Report};
pub use types::{
    Cause, Change, Condition, ConditionStatus, Context, Due, Error, Fatal, Finding, IfAbsent, Level, Mode, NotSynced,
    Program, Readable, Source, Store, Stored, Timer, TimerId, Unreadable, Watch, WatchStatus,
};
pub use writer::{Writer, Written};

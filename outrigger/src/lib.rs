//! The `outrigger` command runs the five controllers' own plans on clusters and snapshots.
//!
//! ```text
//! contexts ─┐                     ┌─► table
//!           ├─► checks ──► report ┼─► JSON
//! snapshot ─┘                     └─► Markdown
//! ```
//!
//! `contexts` and the crate `outrigger-snapshot` each give a `Connection`, and nothing after them can tell the two apart.
//! Each subcommand is a module of `commands`. `settings` has the flags and ignore rules that `check` and `serve` share.
//!
//! `why` reads single objects through a `lookup`, and builds a `Diagnosis`. For a deletion, `deletion` builds it,
//! `owner` finds each finalizer's controller and `admission` what refuses its removal. `signs` quotes conditions and
//! Events. `preview` asks the same of a deletion that has not begun, and `leftovers` finds what an uninstall left.
//! Only `unstick`, which applies the remedies, and `uninstall` change the cluster.

mod admission;
mod backup;
mod bindings;
mod callers;
mod checks;
mod commands;
mod confirmation;
mod contexts;
mod deletion;
mod fix;
mod fleet;
mod installed;
mod leftovers;
mod lookup;
mod missing;
mod olm;
mod output;
mod owner;
mod preview;
mod reader;
mod reason;
mod report;
mod role;
mod serve;
mod service;
mod settings;
mod signs;
mod tally;
mod uninstall;
mod unstick;
mod why;
mod workload;

pub use commands::main;
use outrigger_common::label;

//! The `outrigger` command runs the five controllers' own plans on clusters and snapshots.
//!
//! ```text
//! contexts ─┐                     ┌─► table
//!           ├─► checks ──► report ┼─► JSON
//! snapshot ─┘                     └─► Markdown
//! ```
//!
//! `contexts` and `snapshot` each give a `Connection`, and nothing after them can tell the two apart.
//! Each subcommand is a module of `commands`.
//!
//! `why` reads single objects through a `reader`, and builds a `tree`. For a deletion, `deletion` builds
//! that tree and `owner` finds each finalizer's controller. `unstick` applies the tree's remedies, and is
//! the only module that writes.

mod checks;
mod commands;
mod contexts;
mod deletion;
mod discovery;
mod fix;
mod fleet;
mod impact;
mod installed;
mod output;
mod owner;
mod reader;
mod report;
mod role;
mod snapshot;
mod tree;
mod unstick;
mod why;

pub use commands::main;

//! The `outrigger` command runs the five controllers' own plans on clusters and snapshots.
//!
//! ```text
//! contexts ─┐                     ┌─► table
//!           ├─► checks ──► report ┼─► JSON
//! snapshot ─┘                     └─► Markdown
//! ```
//!
//! `contexts` and `snapshot` each give a `Connection`, and nothing after them can tell the two apart.
//! Only `checks` names the controllers. Each subcommand is a module of `commands`.

mod checks;
mod commands;
mod contexts;
mod discovery;
mod fix;
mod fleet;
mod output;
mod report;
mod snapshot;

pub use commands::main;

//! The rules as pure functions.

mod incremental;
mod mistakes;
mod progress;
mod rules;
mod tenants;
mod world;

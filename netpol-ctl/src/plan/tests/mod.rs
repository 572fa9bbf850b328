//! The rules as pure functions.

mod incremental;
mod mistakes;
mod rules;
mod tenants;
mod world;

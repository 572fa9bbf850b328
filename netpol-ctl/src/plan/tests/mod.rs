//! The rules as pure functions.

mod incremental;
mod keep;
mod mistakes;
mod order;
mod progress;
mod rules;
mod tenants;
mod world;

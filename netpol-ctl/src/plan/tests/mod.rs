//! The rules as pure functions.

mod mistakes;
mod rules;
mod world;

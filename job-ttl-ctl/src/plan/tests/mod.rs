//! The rules as pure functions.

mod bulk;
mod case;
mod managers;
mod retention;

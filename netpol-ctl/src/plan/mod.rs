//! All the rules, with no I/O and no clock.
//!
//! [`survey`] decides what becomes of each policy in one namespace. [`namespace`] words that as
//! findings, and [`counts`] counts it for each set. [`set`] turns the counts into Events and a status.

pub mod counts;
mod leftovers;
mod missing_labels;
pub mod namespace;
pub mod reason;
pub mod set;
mod survey;
#[cfg(test)]
mod tests;

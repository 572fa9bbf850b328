//! All the rules, with no I/O and no clock.
//!
//! [`survey`] decides what becomes of each policy in one namespace. [`namespace`] words that as
//! findings, [`order`] says which writes wait for others, and [`counts`] counts it for each set. [`set`] turns the
//! counts into Events and a status.

pub mod counts;
mod keep;
mod leftovers;
mod missing_labels;
pub mod namespace;
mod order;
pub mod reason;
pub mod set;
pub mod survey;
#[cfg(test)]
mod tests;

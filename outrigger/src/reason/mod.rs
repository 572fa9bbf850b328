//! The reasons that only the CLI reports.

pub mod admission;
pub mod deletion;
pub mod leftover;
#[cfg(test)]
mod tests;
pub mod workload;

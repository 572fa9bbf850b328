//! Projections of the objects that the controller reads: only the fields that a decision needs.

pub mod backup;
mod catalog;
mod csv;
mod message;
mod subscription;

pub use backup::{BACKUPS, Backup};
pub use catalog::{CATALOGS, Catalog};
pub use csv::{CSVS, Csv, NOT_A_COPY, Phase};
pub use message::Conflict;
pub use subscription::{Link, Nudges, SUBSCRIPTIONS, Subscription};

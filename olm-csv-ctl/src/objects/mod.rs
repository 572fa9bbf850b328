//! Projections of the objects that the controller reads: only the fields that a decision needs.

mod annotations;
pub mod backup;
mod catalog;
mod csv;
mod install_plan;
mod message;
mod properties;
mod requirement;
mod subscription;

use outrigger_common::Resource;

pub use annotations::Annotations;
pub use backup::{BACKUPS, Backup};
pub use catalog::{CATALOGS, Catalog};
pub use csv::{CSVS, Csv, NOT_A_COPY, Phase};
pub use install_plan::{INSTALL_PLANS, InstallPlan};
pub use message::Conflict;
pub use subscription::{Link, SUBSCRIPTIONS, Subscription};

/// Only their names matter.
pub const OPERATOR_GROUPS: Resource =
    Resource::new("operators.coreos.com", "v1", "OperatorGroup", "operatorgroups").metadata_only();

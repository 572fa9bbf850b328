//! Projections of the objects that the controller reads: only the fields that a decision needs.

mod annotations;
pub mod backup;
mod catalog;
mod conditions;
mod csv;
mod install_plan;
mod message;
mod operator_group;
mod properties;
mod requirement;
mod subscription;
mod words;

pub use annotations::Annotations;
pub use backup::{BACKUPS, Backup};
pub use catalog::{CATALOGS, Catalog};
pub use conditions::{ConditionType, NO_INSTALL_PLAN};
pub use csv::{CSVS, Csv, InstallMode, NOT_A_COPY, Phase, Trouble};
pub use install_plan::{INSTALL_PLANS, InstallPlan, PlanPhase};
pub use message::{Conflict, Missing};
pub use operator_group::{OPERATOR_GROUPS, OperatorGroup};
pub use subscription::{Link, SUBSCRIPTIONS, Subscription};
pub use words::Words;

//! All the rules, with no I/O and no clock.
//!
//! [`job`] decides whether and when a Job goes. [`bulk`] may then put that delete off.

mod bulk;
mod job;
pub mod reason;
#[cfg(test)]
mod tests;

use outrigger_common::{Context, Finding};

pub use self::job::Rules;
use crate::{
    action::Delete,
    state::{Key, State},
};

pub fn plan(rules: &Rules, state: &State, key: &Key, context: &Context) -> Vec<Finding<Delete>> {
    let limit = rules.flags.bulk_limit();
    match key {
        Key::Namespace(name) => {
            let namespace = state.namespaces.get(name).filter(|_| !rules.flags.excludes(&name.name));
            namespace.and_then(job::namespace_mistake).into_iter().collect()
        }
        Key::Job(name) => {
            let Some(stored) = state.jobs.get(name) else { return Vec::new() };
            vec![match (job::plan(rules, state, stored, context), limit) {
                (Ok(delete), Some(limit)) => bulk::delay(delete, state, limit, context),
                (Ok(delete), None) => delete,
                (Err(stays), _) => *stays,
            }]
        }
        Key::Batches => limit.map(|limit| bulk::warnings(state, limit)).unwrap_or_default(),
    }
}

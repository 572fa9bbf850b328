//! All the rules, with no I/O and no clock.
//!
//! [`job`] and [`pod`] decide whether an object may be deleted, and [`retention`] when. [`bulk`] may then delay
//! the delete, and [`audit`] emits an Event for it. [`stalled`] only reports.

mod audit;
mod bulk;
mod job;
mod pod;
pub mod reason;
mod retention;
mod rules;
pub mod stalled;
#[cfg(test)]
mod tests;

use outrigger_common::{Context, Level};

use self::retention::{Finding, OrStays};
pub use self::rules::Rules;
use crate::state::{Key, State};

pub fn plan(rules: &Rules, state: &State, key: &Key, context: &Context) -> Vec<Finding> {
    let limit = rules.flags.bulk_limit();
    let delayed = |decision: OrStays<Finding>| match (decision, limit) {
        (Ok(delete), Some(limit)) => bulk::delay(delete, state, limit, context),
        (Ok(delete), None) => delete,
        (Err(stays), _) => *stays,
    };
    match key {
        Key::Namespace(name) => {
            let namespace = state.namespaces.get(name).filter(|_| !rules.flags.excludes(&name.name));
            namespace.and_then(retention::namespace_mistake).into_iter().collect()
        }
        Key::Job(name) => {
            let Some(stored) = state.jobs.get(name) else { return Vec::new() };
            let mut findings = stalled::plan(&rules.flags, state, stored, context);
            let fate = delayed(job::plan(rules, state, stored, context));
            if findings.is_empty() || fate.level != Level::Fine {
                findings.push(fate);
            }
            findings
        }
        Key::Pod(name) => {
            state.pods.get(name).map(|it| delayed(pod::plan(rules, state, it, context))).into_iter().collect()
        }
        Key::Batches => limit.map(|limit| bulk::warnings(state, limit)).unwrap_or_default(),
        Key::Audit(namespace) => {
            state.unrecorded.get(namespace).and_then(|it| audit::plan(namespace, it)).into_iter().collect()
        }
    }
}

//! All the rules, with no I/O and no clock.
//!
//! [`job`] and [`pod`] decide whether an object may be deleted, and [`retention`] when. [`awaited`] may still keep
//! a Job, [`bulk`] may delay the delete, and [`audit`] emits an Event for it. [`stalled`] and [`cronjob`] only report.

mod audit;
pub mod awaited;
mod bulk;
pub mod cronjob;
mod job;
mod pod;
pub mod reason;
mod retention;
mod rules;
pub mod stalled;
#[cfg(test)]
mod tests;

use outrigger_common::{Context, Level};

use self::retention::{Finding, NOT_YET, OrStays};
pub use self::rules::Rules;
use crate::state::{Key, State};

pub fn plan(rules: &Rules, state: &State, key: &Key, context: &Context) -> Vec<Finding> {
    let limit = rules.flags.bulk_limit();
    let delayed = |decision: OrStays<Finding>| match (decision, limit) {
        (Ok(delete), Some(limit)) => bulk::delay(delete, &rules.flags, state, limit, context),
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
            let decision = job::plan(rules, state, stored, context);
            let may_be_awaited = decision.as_ref().is_ok_and(|delete| awaited::applies_to(delete, context))
                && awaited::is_syncing(name.namespace.as_deref().unwrap_or_default(), &rules.flags, context);
            let fate = match decision {
                // It joins no batch yet. It stays the same finding, so that its age shows how long it has been expected.
                Ok(delete) if may_be_awaited && state.batches.of(key).is_none() => delete,
                decision => delayed(decision),
            };
            let fate = if may_be_awaited { fate.due(NOT_YET) } else { fate };
            if findings.is_empty() || fate.level != Level::Fine {
                findings.push(fate);
            }
            findings
        }
        Key::Pod(name) => {
            state.pods.get(name).map(|it| delayed(pod::plan(rules, state, it, context))).into_iter().collect()
        }
        Key::CronJob(name) => state
            .stalls
            .cronjobs
            .get(name)
            .map(|it| cronjob::plan(&rules.flags, state, it, context))
            .unwrap_or_default(),
        Key::Batches => limit.map(|limit| bulk::warnings(state, &rules.flags, limit, context)).unwrap_or_default(),
        Key::Workloads => Vec::new(),
        Key::Audit(namespace) => {
            state.unrecorded.get(namespace).and_then(|it| audit::plan(namespace, it)).into_iter().collect()
        }
    }
}

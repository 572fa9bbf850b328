//! All the rules.
//!
//! ```text
//! workloads, pods, CRDs ──► operator ─┬─► strip    one for each object
//!                           per guard ├─► hold     one for each workload
//!                                     └─► report   phase, status and Events
//! ```

mod finding;
mod hold;
mod obstacle;
pub mod operator;
pub mod report;
mod strip;
#[cfg(test)]
mod tests;

use outrigger_common::Context;

pub use self::finding::Finding;
use crate::state::{Key, Origin, State};

pub fn plan(state: &State, key: &Key, context: &Context) -> Vec<Finding> {
    match key {
        Key::Operator(name) => match state.guards.get(name) {
            Some(guard) if !context.explain => operator::assess(state, guard, context).1,
            _ => Vec::new(),
        },
        Key::Report(name) => match state.guards.get(name) {
            Some(guard) if guard.origin == Origin::Bystander => Vec::new(),
            Some(guard) => report::plan(state, guard, context),
            None => {
                let unreadable = state.unreadable_guards.get(name).into_iter();
                unreadable.map(|(object, unreadable)| Finding::unreadable(object, &unreadable.why).blocked()).collect()
            }
        },
        Key::Workload(workload) => hold::plan(state, workload, context),
        Key::Object(key) => strip::plan(state, key, context).into_iter().collect(),
    }
}

//! All the rules.
//!
//! ```text
//! workloads, pods, CRDs ──► operator ─┬─► strip    one for each object
//! inquiry ────────────────► per guard ├─► hold     one for each workload
//!                                     └─► report   phase, status and Events
//! ```

pub mod finding;
mod hold;
pub mod inquiry;
mod notes;
mod obstacle;
pub mod operator;
mod other_operator;
pub mod reason;
pub mod report;
mod strip;
#[cfg(test)]
mod tests;
mod webhook;

use outrigger_common::{Context, Timer};

pub use self::finding::Finding;
use crate::state::{Key, Origin, State};

pub fn plan(state: &State, key: &Key, context: &Context) -> Vec<Finding> {
    match key {
        Key::Operator(_) => Vec::new(),
        Key::Report(name) => of_guard(state, name, context).unwrap_or_default(),
        Key::Workload(workload) => hold::plan(state, workload, context),
        Key::Object(key) => strip::plan(state, key, context).into_iter().collect(),
    }
}

pub fn timers(state: &State, key: &Key, context: &Context) -> Vec<Timer> {
    match key {
        Key::Operator(name) if let Some(guard) = state.guards.get(name) => {
            [operator::assess(state, guard, context).1, inquiry::timers(guard, context)].concat()
        }
        Key::Report(name) if let Some(guard) = state.guards.get(name) => {
            Vec::from_iter(notes::timer(state, guard, context))
        }
        _ => Vec::new(),
    }
}

fn of_guard(state: &State, name: &str, context: &Context) -> Option<Vec<Finding>> {
    if let Some(holder) = state.holders.get(name) {
        let message = "a running controller will add this guard's holds again; delete the guard, or set hold: false";
        return Some(vec![Finding::notice(holder, reason::HOLD_ENABLED, message)]);
    }
    let Some(guard) = state.guards.get(name) else {
        let (object, unreadable) = state.unreadable_guards.get(name)?;
        return Some(vec![Finding::unreadable(object, &unreadable.why).blocked()]);
    };
    let report = report::of(state, guard, context).filter(|_| guard.origin != Origin::Bystander)?;
    let notes = notes::plan(state, guard, &report, context);
    Some(report::plan(guard, report, context).into_iter().chain(notes).collect())
}

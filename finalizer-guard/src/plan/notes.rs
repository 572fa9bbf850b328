//! Findings about a guard that are not faults. Each is logged once, and does not change the exit code.

use std::{collections::BTreeSet, time::Duration};

use outrigger_common::{Command, Context, Mode, Reason, Timer, TimerId, duration, text};

use super::{
    finding::Finding,
    report::{self, Report},
};
use crate::{
    api::Phase,
    plan::reason,
    state::{Guard, Origin, Stage, State},
};

/// The namespace controller looks again after 8 s while finalizers remain, and 5 s after a namespace changes.
const NAMESPACE_WAIT: Duration = Duration::from_secs(15);

pub fn plan(state: &State, guard: &Guard, report: &Report, context: &Context) -> Vec<Finding> {
    let not_installed = report.not_installed.iter().map(|resource| {
        let message = format!("{resource} is not installed in this cluster");
        note(guard, reason::NOT_INSTALLED, &message).about(resource.to_string())
    });
    let mut notes: Vec<_> = not_installed.chain(matches(state, guard, report)).collect();
    if guard.origin == Origin::File {
        notes.extend(out_of_scope(state, guard));
        notes.extend(missing_namespaces(state, guard, context));
        notes.extend(still_terminating(state, guard, report, context));
    }
    notes
}

/// Keeps a rescue running while a namespace that it may have freed is still terminating.
pub fn timer(state: &State, guard: &Guard, context: &Context) -> Option<Timer> {
    let waits = guard.phase == Some(Phase::Released)
        && state.related.terminating_namespaces().any(|(name, _)| may_finish(guard, name, context));
    waits.then(|| Timer::after(namespace_timer(guard), NAMESPACE_WAIT).holding_once())
}

/// The wait starts again after each strip.
fn namespace_timer(guard: &Guard) -> TimerId {
    TimerId::new(guard.removals.total)
}

/// Whether the namespace controller may yet finish, or delete objects that we then have to strip.
fn may_finish(guard: &Guard, namespace: &str, context: &Context) -> bool {
    context.mode() == Mode::Run && guard.has_matched_in(namespace)
}

fn still_terminating(state: &State, guard: &Guard, report: &Report, context: &Context) -> Vec<Finding> {
    let is_waiting = match report.phase {
        Phase::Released => duration::between(context.started(namespace_timer(guard)), context.now) < NAMESPACE_WAIT,
        Phase::Blocked => false,
        _ => return Vec::new(),
    };
    let is_concerned = |name: &str| {
        let mut operators = guard.awaited().map(|operator| &*operator.namespace);
        guard.has_matched_in(name) || named_namespaces(state, guard).contains(name) || operators.any(|it| it == name)
    };
    let terminating = state.related.terminating_namespaces();
    let left = terminating.filter(|(name, _)| is_concerned(name) && !(is_waiting && may_finish(guard, name, context)));
    left.map(|(name, namespace)| {
        let problems = namespace.deletion_problems().collect::<Vec<_>>().join(". ");
        let cause = if problems.is_empty() { "It reports no cause yet".to_owned() } else { problems };
        let describe = Command::kubectl(&["describe", "namespace", name]);
        let message = format!("namespace {name} is still terminating; see {describe}. {cause}");
        note(guard, reason::STILL_TERMINATING, &message).about(name)
    })
    .collect()
}

/// The namespaces that `--namespace` and the guard's entries name.
fn named_namespaces<'a>(state: &'a State, guard: &'a Guard) -> BTreeSet<&'a str> {
    state.scope.only.iter().map(|name| &**name).chain(guard.spec.namespaces()).collect()
}

fn missing_namespaces(state: &State, guard: &Guard, context: &Context) -> Vec<Finding> {
    let missing = named_namespaces(state, guard)
        .into_iter()
        .filter(|name| state.related.lacks_namespace(name, context) && !guard.has_matched_in(name));
    missing
        .map(|name| note(guard, reason::NO_SUCH_NAMESPACE, &format!("there is no namespace {name}")).about(name))
        .collect()
}

fn out_of_scope(state: &State, guard: &Guard) -> Option<Finding> {
    let mut resources = guard.resources();
    resources.retain(|it| !state.scope.is_all() && state.served(it).is_some_and(|served| !served.namespaced));
    let message = format!("--namespace leaves out these cluster-scoped resources: {}", report::listed(&resources));
    (!resources.is_empty()).then(|| note(guard, reason::OUT_OF_SCOPE, &message))
}

fn note(guard: &Guard, reason: Reason, message: &str) -> Finding {
    Finding::fine(&guard.object, reason, message).logged()
}

/// What a guard from a file has found, in place of a status. `None` until every guard's operator has been looked for.
fn matches(state: &State, guard: &Guard, report: &Report) -> Option<Finding> {
    if guard.origin != Origin::File || state.guards.values().any(|guard| guard.operator.stage == Stage::Unknown) {
        return None;
    }
    let operator = match guard.operator.stage {
        Stage::Guarding | Stage::Leaving | Stage::Held(_) => {
            let is_there = |operator: &&_| state.workloads.contains_key(*operator) || state.has_pods(operator);
            format!("found {}", report::listed(guard.awaited().filter(is_there).collect::<BTreeSet<_>>()))
        }
        Stage::Gone(_) => report::gone(guard),
        Stage::Unknown | Stage::Invalid | Stage::Unarmed | Stage::Ambiguous => return None,
    };
    let (objects, terminating) = (guard.counts.objects(), guard.counts.terminating());
    let (reason, advice) = match report.phase {
        // The counts may be incomplete, and the obstacle has its own finding.
        Phase::Blocked => return None,
        _ if guard.matched_in.is_empty() => (
            reason::NOTHING_MATCHED,
            "; nothing matched, so if something is stuck, compare its finalizers with spec.resources",
        ),
        Phase::Guarding | Phase::Released if guard.removals.total == 0 => {
            (reason::MATCHED, "; no finalizer is due to be removed, and check --verbose says why")
        }
        _ => (reason::MATCHED, ""),
    };
    let objects = text::counted(objects, "object carries", "objects carry");
    Some(note(guard, reason, &format!("{operator}; {objects} a listed finalizer, {terminating} terminating{advice}")))
}

//! Decides when to ask whether something else is a guard's operator, and for how long the answer holds.
//!
//! A finalizer is removed only under an answer that was asked for after its removal fell due.

use std::{rc::Rc, time::Duration};

use jiff::Timestamp;
use outrigger_common::{Context, Mode, ObjectRef, Resource, Source, Timer, TimerId, WatchStatus, duration};

use crate::{
    api::{Guarded, Workload},
    owner::{Hints, Ignored, KnownWorkload, Owner},
    state::{Answer, Guard, State, Verdict, WATCH_LAG},
};

/// No finalizer is removed under an older answer.
const VALID_FOR: Duration = Duration::from_secs(25);
const WHILE_RELEASING: Duration = Duration::from_secs(5);
const WHILE_BLOCKED: Duration = Duration::from_secs(10);
const WHILE_IDLE: Duration = Duration::from_secs(20);
const AT_MOST_EVERY: Duration = Duration::from_secs(1);
/// While a workload blocks a guard, the inquiries in between only ask whether it still exists.
const IN_FULL_EVERY: u32 = 6;

pub struct Inquiry {
    pub now: Timestamp,
    pub entries: Vec<(Guarded, Resource)>,
    /// The lists that have an object with a listed finalizer.
    pub sources: Vec<Source>,
    pub hints: Rc<Hints>,
    /// Whether a listed operator, or one of its pods, still exists.
    pub is_operator_present: bool,
    /// A write until then may have come from a workload that we knew of, and is no sign of another.
    pub writes_explained_until: Option<Timestamp>,
    pub last_obstacle: Option<Owner>,
}

/// The inquiry to start now, if any.
pub fn due(state: &State, guard: &Guard, context: &Context) -> Option<Inquiry> {
    let is_listing = |resource| *state.list_status(resource, context) == WatchStatus::Syncing;
    if !guard.needs_answer() || context.is_standby() || guard.resources().iter().any(is_listing) {
        return None;
    }
    if let Some(answer) = &guard.inquiries.answer
        && age(answer, context) < interval(guard, answer, context)?
    {
        return None;
    }
    let served = |guarded: &Guarded| Some(state.served(&guarded.group_resource())?.resource(&guarded.group_resource()));
    let sources = guard.resources().into_iter().filter_map(|resource| {
        let served = state.served(&resource).filter(|_| state.list_status(&resource, context).is_synced())?;
        let (kind, _) = (served.resource(&resource), guard.counts.of(resource, None).next()?);
        Some(if served.namespaced { state.scope.sources(&kind) } else { vec![Source::all(kind)] })
    });
    let inquiries = &guard.inquiries;
    let is_operator_present = guard.awaited().any(|it| state.workloads.contains_key(it) || state.has_pods(it));
    let was_blocked_by_workload = inquiries.obstacle().is_some_and(|it| it.workloads.iter().any(ObjectRef::is_stored));
    let may_have_written = is_operator_present || inquiries.has_operator_run || was_blocked_by_workload;
    Some(Inquiry {
        now: context.now,
        entries: guard.spec.resources.iter().filter_map(|it| Some((it.clone(), served(it)?))).collect(),
        sources: sources.flatten().collect(),
        hints: hints(state, guard).into(),
        is_operator_present,
        writes_explained_until: may_have_written
            .then(|| duration::later(context.now, WATCH_LAG))
            .or(inquiries.writes_explained_until),
        last_obstacle: inquiries.obstacle().filter(|_| !inquiries.started().is_multiple_of(IN_FULL_EVERY)).cloned(),
    })
}

/// `check` does not try a failed read again.
pub fn is_blocked(guard: &Guard, context: &Context) -> bool {
    guard.inquiries.obstacle().is_some() && (!guard.inquiries.is_retrying() || context.mode() == Mode::Check)
}

/// The number of the answer that lets the guard remove finalizers, if there is one.
pub fn clearance(guard: &Guard, context: &Context) -> Option<u32> {
    let answer = guard.inquiries.answer.as_ref().filter(|answer| matches!(answer.verdict, Verdict::Clear))?;
    (context.mode() == Mode::Check || age(answer, context) < VALID_FOR).then_some(answer.number)
}

pub fn timers(guard: &Guard, context: &Context) -> Vec<Timer> {
    let Some(answer) = &guard.inquiries.answer else { return Vec::new() };
    let waits = interval(guard, answer, context).into_iter().chain([VALID_FOR]);
    waits.map(|wait| Timer::after(timer(answer), wait)).collect()
}

fn timer(answer: &Answer) -> TimerId {
    TimerId::new(("answer", answer.number))
}

fn age(answer: &Answer, context: &Context) -> Duration {
    duration::between(context.started(timer(answer)), context.now)
}

/// How long after this answer to ask again. `None` while nothing depends on it.
fn interval(guard: &Guard, answer: &Answer, context: &Context) -> Option<Duration> {
    let (counts, is_outdated) = (&guard.counts, guard.inquiries.is_outdated());
    let is_awaited = counts.due() > 0 && (is_outdated || counts.newest_due() >= answer.number);
    match guard.inquiries.obstacle() {
        None if is_awaited && context.mode() == Mode::Check => Some(Duration::ZERO),
        _ if context.mode() == Mode::Check => None,
        Some(_) if guard.inquiries.is_retrying() => Some(AT_MOST_EVERY * 2),
        Some(_) => Some(WHILE_BLOCKED),
        None if is_awaited => Some(AT_MOST_EVERY),
        None if !counts.all_tried() && context.mode() == Mode::Run => Some(WHILE_RELEASING),
        None => (counts.due() > 0 || (is_outdated && counts.objects() > 0)).then_some(WHILE_IDLE),
    }
}

fn hints(state: &State, guard: &Guard) -> Hints {
    let known = |listed: &Workload| KnownWorkload {
        namespace: Some(listed.namespace.to_string()),
        name: listed.name.to_string(),
        ..KnownWorkload::default()
    };
    // A guard that limits its namespaces says that there are other instances, and another guard speaks for its own.
    let is_per_namespace = guard.spec.limits_namespaces();
    let is_instance = |other: &&Workload| guard.operator.seen.iter().any(|seen| seen.has_kind_and_name_of(other));
    let instances = state.workloads.keys().filter(|other| is_per_namespace && is_instance(other));
    let shares_finalizer = |other: &&Guard| {
        let is_shared = |(ours, theirs): (&Guarded, &Guarded)| {
            ours.group_resource() == theirs.group_resource()
                && ours.finalizers.iter().any(|it| theirs.finalizers.contains(it))
        };
        let mut pairs =
            guard.spec.resources.iter().flat_map(|ours| other.spec.resources.iter().map(move |it| (ours, it)));
        other.grace.is_ok() && pairs.any(is_shared)
    };
    let guarded = state.guards.values().filter(shares_finalizer).flat_map(Guard::awaited);
    let listed =
        guarded.chain(instances).map(|it| Ignored { kind: Some(it.kind.resource().kind.into()), name: it.key() });
    let ignored = listed.chain(state.ignored_workloads.iter().map(|name| Ignored { kind: None, name: name.clone() }));
    Hints {
        operator: "the listed operator".to_owned(),
        controllers: guard.awaited().map(known).collect(),
        is_per_namespace,
        ignored_workloads: ignored.collect(),
        ignored_users: state.ignored_users.clone(),
        ..Hints::default()
    }
}

//! Connects the watches, the plans and the writes.

use std::{path::PathBuf, sync::Arc, time::Instant};

use outrigger_common::{
    Cause, Change, Context, Controller, Error, Fatal, Finding, Name, ObjectRef, Outcome, Source, Timer, Watch, Writer,
    kinds, metrics::Gauges,
};

use crate::{
    action::{Action, Edit, Write, events::EventKind, send},
    api::SETS,
    flags::Flags,
    metrics,
    objects::{
        namespace::Namespace,
        policy::{Body, POLICIES},
        set::Set,
    },
    plan::{self, counts::BySet, survey::Survey},
    preview,
    state::{Key, State, admitted::Admission},
};

/// The controller. Pass it to `App::run` or `App::check`.
pub struct Netpol {
    own_namespace: Arc<str>,
    /// The sets that `check -f` asks about.
    previewed: Vec<(ObjectRef, Set)>,
}

pub enum Event {
    Set(Change<Set>),
    Namespace(Change<Namespace>),
    Policy(Change<Body>),
}

impl Netpol {
    pub fn new(flags: Flags) -> Self {
        Self { own_namespace: flags.own_namespace, previewed: Vec::new() }
    }

    /// Previews the sets in these files, in place of the cluster's sets of the same names.
    pub fn previewing(self, paths: &[PathBuf]) -> Result<Self, Fatal> {
        Ok(Self { previewed: preview::read(paths)?, ..self })
    }

    /// One survey gives the findings, and what they add to the counts of each set.
    fn plan_namespace(&self, state: &State, namespace: &Arc<str>, context: &Context) -> (Vec<Finding<Action>>, BySet) {
        let Some(survey) = Survey::of(state, namespace, &self.own_namespace) else { return Default::default() };
        let decisions = survey.decisions();
        let findings = plan::namespace::plan(state, namespace, &survey, &decisions, context);
        let counts = plan::counts::by_set(&survey, namespace, decisions, &findings, context);
        (findings, counts)
    }
}

impl Controller for Netpol {
    type Key = Key;
    type Event = Event;
    type State = State;
    type Action = Action;

    fn initial_state(&self) -> State {
        let mut state = State::default();
        for (object, set) in self.previewed.iter().cloned() {
            state.observe_set(Change::present(object, set));
        }
        state
    }

    fn watches(&self, _: &State) -> Vec<Watch<Event>> {
        vec![
            Watch::new(Source::all(SETS), Event::Set),
            Watch::new(Source::all(kinds::NAMESPACES.metadata_only()), Event::Namespace),
            // Watch every policy, because one that we don't manage may have a name that a set declares.
            Watch::new(Source::all(POLICIES), Event::Policy),
        ]
    }

    fn observe(&self, state: &mut State, event: Event) -> Vec<Key> {
        match event {
            Event::Set(change) => state.observe_set(change),
            Event::Namespace(change) => state.observe_namespace(change),
            Event::Policy(change) => state.observe_policy(change),
        }
    }

    fn keys(&self, state: &State) -> Vec<Key> {
        state.keys()
    }

    fn plan(&self, state: &State, key: &Key, context: &Context) -> Vec<Finding<Action>> {
        match key {
            Key::Namespace(name) => self.plan_namespace(state, name, context).0,
            Key::Set(name) => plan::set::plan(state, name, context),
        }
    }

    fn plan_and_record(&self, state: &mut State, key: &Key, context: &Context) -> (Vec<Finding<Action>>, Vec<Key>) {
        let Key::Namespace(namespace) = key else { return (self.plan(state, key, context), Vec::new()) };
        state.admitted.expire(namespace, Instant::now());
        let (findings, counts) = self.plan_namespace(state, namespace, context);
        if findings.iter().all(|finding| finding.action.is_none()) {
            state.admitted.forget(namespace);
        }
        (findings, state.rollups.record(namespace, counts).into_iter().map(Key::Set).collect())
    }

    fn timers(&self, state: &State, key: &Key, _: &Context) -> Vec<Timer> {
        let Key::Set(name) = key else { return Vec::new() };
        plan::set::timer(state, name).into_iter().collect()
    }

    /// A policy in the wrong namespace blocks traffic, and one from an outdated spec may allow some. So the namespace and
    /// the set are read live before every write.
    fn evidence(&self, _: &State, action: &Action) -> Vec<Source> {
        let Action::Write(Write { set, policy, edit, .. }) = action else { return Vec::new() };
        let namespace = policy.namespace().unwrap_or_default();
        let mut sources = vec![Source::one(kinds::NAMESPACES.metadata_only(), Name::cluster(namespace))];
        match edit {
            Edit::Create(_) | Edit::Update(..) => sources.push(Source::object(set)),
            Edit::Adopt(..) => sources.push(Source::all(SETS)),
            Edit::Delete(_) => sources.extend([Source::object(set), Source::in_namespace(POLICIES, namespace)]),
        }
        sources
    }

    async fn act(&self, action: &Action, writer: &Writer) -> Result<(), Error> {
        match action {
            Action::Write(write) => send::write(write, writer).await,
            Action::EmitEvents { set, events, .. } => {
                for (reason, note) in events.render() {
                    writer.event(set, reason, &note).await;
                }
                Ok(())
            }
            Action::Record { set, before, after, warning } => {
                writer.record_status(set, &before.as_ref(), &Some(after)).await?;
                if let Some((reason, note)) = warning {
                    writer.warn(set, reason.as_str(), note).await;
                }
                Ok(())
            }
        }
    }

    fn acted(&self, state: &mut State, action: &Action, outcome: &Outcome) -> Vec<Key> {
        match action {
            Action::Write(write) if matches!(outcome, Outcome::Failed(it) if it.cause != Cause::WriteLoop) => {
                state.admitted.failed(write);
            }
            Action::Write(write) if *outcome == Outcome::Admitted => {
                for (policy, edit) in &write.dry_run_first {
                    state.admitted.add(write, policy, edit, Admission::DryRun);
                }
            }
            Action::Write(write @ Write { set, policy, edit, .. }) if *outcome == Outcome::Changed => {
                state.admitted.add(write, policy, edit, Admission::Stored);
                let place = policy.key();
                // A mutating webhook may undo the whole patch, which leaves nothing to report.
                if let Edit::Update(before, _) | Edit::Adopt(before, _) = edit
                    && state.policies.get(place).is_some_and(|now| now.value.as_ref().ok() == Some(before))
                {
                    return Vec::new();
                }
                let Some(events) = state.pending_events(set) else { return Vec::new() };
                match edit {
                    Edit::Create(_) => events.add(EventKind::Created, || place.to_string()),
                    Edit::Update(..) | Edit::Adopt(..) => {
                        events.add(EventKind::Updated, || format!("{place} ({})", edit.diff(place).summary()));
                    }
                    Edit::Delete(_) => events.add(EventKind::Deleted, || place.to_string()),
                }
                return vec![Key::Set(set.key().name.clone())];
            }
            Action::EmitEvents { set, events: emitted, at } if let Some(events) = state.pending_events(set) => {
                events.forget(emitted, *at);
            }
            _ => {}
        }
        Vec::new()
    }

    fn measure(&self, state: &State, gauges: &mut Gauges) {
        metrics::measure(state, gauges);
    }
}

//! The engine on a mock service. Time is paused, so an hour of waiting takes a moment.

mod actions;
mod cache;
mod check;
mod evidence;
mod server;
mod timers;
mod watches;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use serde::de::IgnoredAny;
use tokio::time::{Instant, sleep};

use self::server::{Fault, Server, THINGS, Verb};
use super::{End, Engine, Settings};
use crate::{
    Cause, Change, Context, Controller, Due, Error, Finding, Mode, Name, ObjectRef, Source, Store, Timer, Watch,
    Writer, leader::Leadership,
};

const WORKERS: usize = 4;
const SECOND: Duration = Duration::from_secs(1);
const MINUTE: Duration = Duration::from_mins(1);

#[derive(Clone, Debug, PartialEq)]
enum Action {
    Delete(ObjectRef),
    /// Succeeds without a request.
    Nothing,
    /// Reads the thing live, and then sets the flag.
    Note(ObjectRef, Rc<Cell<bool>>),
    Fail(Cause),
}

type Rule<T> = Box<dyn Fn(&ObjectRef, &Context) -> Vec<T>>;
/// The keys that a plan of the given one affects.
type Dependants = Box<dyn Fn(&Name) -> Vec<Name>>;

/// A controller whose plan for each thing is a closure.
struct Scripted {
    plan: Rule<Finding<Action>>,
    timers: Rule<Timer>,
    planned: Dependants,
    is_optional: bool,
    reads_live: bool,
    /// Each change, as `+name` or `-name`.
    observed: RefCell<Vec<String>>,
    acted_at: RefCell<Vec<Instant>>,
}

impl Scripted {
    fn new(plan: impl Fn(&ObjectRef, &Context) -> Vec<Finding<Action>> + 'static) -> Self {
        let (is_optional, reads_live, observed, acted_at) = Default::default();
        Self {
            plan: Box::new(plan),
            timers: Box::new(|_, _| Vec::new()),
            planned: Box::new(|_| Vec::new()),
            is_optional,
            reads_live,
            observed,
            acted_at,
        }
    }

    fn idle() -> Self {
        Self::new(|_, _| Vec::new())
    }

    fn deleting(due: Due) -> Self {
        Self::new(move |thing, _| vec![repair(thing, Action::Delete(thing.clone())).due(due)])
    }

    /// Runs the engine until `meanwhile` is over or, with `once`, until it has finished.
    async fn run(&self, server: &Server, once: bool, meanwhile: impl Future<Output = ()>) -> End {
        let settings = Settings { mode: Mode::Run, once, concurrency: WORKERS, now: None };
        Engine::new(self, settings, server.connect(), Leadership::new(false)).run(meanwhile).await
    }
}

fn repair(thing: &ObjectRef, action: Action) -> Finding<Action> {
    Finding::notice(thing, BROKEN, "it is broken").action("repair", action)
}

impl Controller for Scripted {
    type Key = Name;
    type Event = Change<IgnoredAny>;
    type State = Store<IgnoredAny>;
    type Action = Action;

    fn watches(&self, _: &Self::State) -> Vec<Watch<Self::Event>> {
        let watch = Watch::new(Source::all(THINGS), |change| change);
        vec![if self.is_optional { watch.optional().or_else("things are not repaired") } else { watch }]
    }

    fn observe(&self, state: &mut Self::State, change: Self::Event) -> Vec<Name> {
        let key = change.object.key().clone();
        self.observed.borrow_mut().push(format!("{}{key}", if change.value.is_some() { '+' } else { '-' }));
        state.apply(change);
        vec![key]
    }

    fn keys(&self, state: &Self::State) -> Vec<Name> {
        state.names().cloned().collect()
    }

    fn plan(&self, state: &Self::State, key: &Name, context: &Context) -> Vec<Finding<Action>> {
        state.get(key).map_or_else(Vec::new, |thing| (self.plan)(&thing.object, context))
    }

    fn planned(&self, _: &mut Self::State, key: &Name, _: &[Finding<Action>], _: &Context) -> Vec<Name> {
        (self.planned)(key)
    }

    fn timers(&self, state: &Self::State, key: &Name, context: &Context) -> Vec<Timer> {
        state.get(key).map_or_else(Vec::new, |thing| (self.timers)(&thing.object, context))
    }

    fn evidence(&self, _: &Self::State, action: &Action) -> Vec<Source> {
        match action {
            Action::Delete(thing) if self.reads_live => vec![Source::object(thing)],
            Action::Note(thing, _) => vec![Source::object(thing)],
            _ => Vec::new(),
        }
    }

    async fn act(&self, action: &Action, writer: &Writer) -> Result<(), Error> {
        self.acted_at.borrow_mut().push(Instant::now());
        // A spin would otherwise keep the paused clock from ever reaching the end of the test.
        assert!(self.acted_at.borrow().len() < 1000, "the engine spins");
        match action {
            Action::Delete(thing) => writer.delete(thing).await,
            Action::Nothing => Ok(()),
            Action::Note(_, is_done) => {
                is_done.set(true);
                Ok(())
            }
            Action::Fail(cause) => Err(Error::new(*cause, "it failed")),
        }
    }
}

const BROKEN: crate::Reason = crate::Reason::new(&("Broken", crate::Severity::Error, "Repair it."));

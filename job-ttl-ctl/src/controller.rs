//! Connects the watches, the plan and the one write.

use outrigger_common::{
    Change, Context, Controller, Error, Finding, Outcome, Resource, Source, Watch, Writer, metrics::Gauges,
};

use crate::{
    action::Delete,
    flags::Flags,
    metrics,
    objects::{
        job::{JOBS, Job},
        namespace::{Namespace, namespace_source},
    },
    plan,
    state::{Key, State},
};

/// The controller. Pass it to `Shell::run` or `Shell::check`.
pub struct JobTtl {
    flags: Flags,
}

pub enum Seen {
    Job(Change<Job>),
    Namespace(Change<Namespace>),
}

impl JobTtl {
    pub fn new(flags: Flags) -> Self {
        metrics::start_at_zero();
        Self { flags }
    }
}

impl Controller for JobTtl {
    type Key = Key;
    type Seen = Seen;
    type State = State;
    type Action = Delete;

    fn watches(&self, _: &State) -> Vec<Watch<Seen>> {
        let namespaces = &self.flags.namespaces;
        let jobs = namespaces.sources(&JOBS).into_iter().map(|jobs| match self.flags.selector() {
            Some(selector) => Watch::new(jobs.labelled(selector), Seen::Job),
            None => Watch::new(jobs, Seen::Job),
        });
        let every = namespaces.is_all().then(|| Watch::new(Source::all(Resource::NAMESPACES), Seen::Namespace));
        let named = namespaces.only.iter().map(|name| Watch::new(namespace_source(name), Seen::Namespace));
        let named =
            named.map(|watch| watch.optional().or_else("a keep-for annotation on it does not protect its Jobs"));
        jobs.chain(every).chain(named).collect()
    }

    fn observe(&self, state: &mut State, seen: Seen) -> Vec<Key> {
        match seen {
            Seen::Job(change) => {
                let key = Key::Job(change.object.key().clone());
                state.jobs.apply(change);
                vec![key]
            }
            Seen::Namespace(change) => {
                let name = change.object.key().clone();
                let was_annotated = state.namespaces.apply(change.filter_map(Namespace::keep_for)).is_some();
                if !was_annotated && state.namespaces.get(&name).is_none() {
                    return Vec::new();
                }
                let jobs = state.jobs.in_namespace(&name.name).map(|job| Key::Job(job.object.key().clone()));
                jobs.chain([Key::Namespace(name)]).collect()
            }
        }
    }

    fn keys(&self, state: &State) -> Vec<Key> {
        let namespaces = state.namespaces.names().cloned().map(Key::Namespace);
        namespaces.chain(state.jobs.names().cloned().map(Key::Job)).collect()
    }

    fn plan(&self, state: &State, key: &Key, context: &Context) -> Vec<Finding<Delete>> {
        plan::plan(&self.flags, state, key, context).into_iter().collect()
    }

    fn evidence(&self, _: &State, delete: &Delete) -> Vec<Source> {
        delete.job.namespace().filter(|_| delete.rests_on_namespace).map(namespace_source).into_iter().collect()
    }

    async fn act(&self, delete: &Delete, writer: &Writer) -> Result<(), Error> {
        writer.delete(&delete.job).await
    }

    fn acted(&self, _: &mut State, delete: &Delete, outcome: &Outcome) -> Vec<Key> {
        if *outcome == Outcome::Changed {
            metrics::count(delete);
        }
        Vec::new()
    }

    fn measure(&self, _: &State, gauges: &mut Gauges) {
        metrics::measure(gauges);
    }
}

//! Connects the watches, the plan and the one write.

use outrigger_common::{Change, Context, Controller, Error, Finding, Resource, Source, Watch, Writer, metrics::Gauges};

use crate::{
    action::Delete,
    flags::Flags,
    metrics,
    objects::{
        job::{JOBS, Job, RawJob},
        keys::KnownKeys,
        namespace::{Namespace, namespace_source},
        retention::KeepFor,
    },
    plan::{self, Rules},
    state::{Key, State},
};

/// The controller. Pass it to `Shell::run` or `Shell::check`.
pub struct JobTtl {
    rules: Rules,
    known_keys: KnownKeys,
}

pub enum Seen {
    Job(Change<RawJob>),
    Namespace(Change<Namespace>),
}

impl JobTtl {
    pub fn new(flags: Flags) -> Self {
        metrics::start_at_zero();
        Self { known_keys: flags.known_keys(), rules: Rules { markers: flags.markers(), flags } }
    }
}

impl Controller for JobTtl {
    type Key = Key;
    type Seen = Seen;
    type State = State;
    type Action = Delete;

    fn watches(&self, _: &State) -> Vec<Watch<Seen>> {
        let namespaces = &self.rules.flags.namespaces;
        let jobs = namespaces.sources(&JOBS).into_iter().map(|jobs| match self.rules.flags.selector() {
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
                state.observe_job(change.map(|job| Job::new(job, &self.rules.markers, &self.known_keys)))
            }
            Seen::Namespace(change) => {
                let name = &change.object.key().name;
                let affects_others =
                    self.rules.flags.excludes(name) && state.observe_exclusion(name, change.value.is_some());
                let keys = state
                    .observe_namespace(change.filter_map(|it| KeepFor::of_namespace(&it.metadata, &self.known_keys)));
                if affects_others { state.keys() } else { keys }
            }
        }
    }

    fn keys(&self, state: &State) -> Vec<Key> {
        state.keys()
    }

    fn plan(&self, state: &State, key: &Key, context: &Context) -> Vec<Finding<Delete>> {
        plan::plan(&self.rules, state, key, context)
    }

    fn planned(&self, state: &mut State, key: &Key, findings: &[Finding<Delete>], context: &Context) -> Vec<Key> {
        let Key::Job(name) = key else { return Vec::new() };
        let delete = findings.iter().find_map(|finding| finding.action.as_ref());
        if delete.is_none_or(|delete| delete.is_sudden || context.now < delete.due) {
            state.just_finished.remove(name);
        }
        let changed = match delete.filter(|delete| delete.is_sudden).zip(self.rules.flags.bulk_limit()) {
            Some((delete, limit)) => state.batches.add(&delete.job, context.now, limit),
            None => state.batches.remove(name),
        };
        changed.then_some(Key::Batches).into_iter().collect()
    }

    fn evidence(&self, _: &State, delete: &Delete) -> Vec<Source> {
        delete.job.namespace().filter(|_| delete.rests_on_namespace).map(namespace_source).into_iter().collect()
    }

    async fn act(&self, delete: &Delete, writer: &Writer) -> Result<(), Error> {
        writer.delete(&delete.job).await?;
        metrics::count(delete, writer.now());
        Ok(())
    }

    fn measure(&self, state: &State, gauges: &mut Gauges) {
        metrics::measure(state, gauges);
    }
}

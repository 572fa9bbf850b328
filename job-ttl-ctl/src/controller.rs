//! Connects the watches, the plan and the writes.

use outrigger_common::{
    Change, Context, Controller, Error, Finding, Name, Outcome, Source, Timer, Watch, Writer, metrics::Gauges,
};

use crate::{
    action::{Action, Delete},
    flags::Flags,
    metrics,
    objects::{
        cronjob::CronJob,
        finish::Kind,
        job::{JOBS, Job, RawJob},
        manager::Manager,
        namespace::namespace_source,
        obstacle::Obstacle,
        pod::Pod,
        retention::KeepFor,
    },
    plan::{self, Rules, awaited, cronjob, reason, stalled},
    state::{Key, State},
    watches::{self, Event},
};

/// With a larger `--keep-last`, one list of the namespace costs less than a read of each Job.
const MOST_SINGLE_READS: usize = 20;

/// The controller. Pass it to `App::run` or `App::check`.
pub struct JobTtl {
    rules: Rules,
}

impl JobTtl {
    pub fn new(flags: Flags) -> Self {
        metrics::start_at_zero();
        Self { rules: Rules::new(flags) }
    }

    fn keep_last(&self) -> usize {
        self.rules.flags.keep_last().map_or(0, |keep| keep.count)
    }

    /// The Jobs that `--keep-last` keeps in place of this one. If one of them has been deleted, this one is kept.
    fn successors(&self, state: &State, delete: &Delete) -> Vec<Source> {
        let group = state.groups.of(delete.object.key()).filter(|_| delete.kind == Kind::Job);
        match group.zip(delete.object.namespace()) {
            None => Vec::new(),
            Some((_, namespace)) if self.keep_last() > MOST_SINGLE_READS => vec![Source::in_namespace(JOBS, namespace)],
            Some((group, _)) => {
                state.groups.newest(group, self.keep_last()).map(|name| Source::one(JOBS, name.clone())).collect()
            }
        }
    }

    fn track_manual_run(&self, state: &mut State, Change { object, value }: &Change<Job>) {
        let is_manual =
            |found| self.rules.job_markers.get(found).is_some_and(|(class, _)| class == Manager::ManualCronjob);
        match value {
            Some(Ok(job)) if job.finish().is_some() && !job.has_ttl && job.markers.iter().any(is_manual) => {
                state.manual_runs.insert(object.key().clone())
            }
            _ => state.manual_runs.remove(object.key()),
        };
    }

    /// Returns whether that is a change.
    fn track_batch(&self, state: &mut State, key: &Key, delete: Option<&Delete>, context: &Context) -> bool {
        if delete.is_none_or(|delete| delete.is_sudden || context.now < delete.due) {
            state.recent_finishes.remove(key);
        }
        match delete.filter(|delete| delete.is_sudden).zip(self.rules.flags.bulk_limit()) {
            Some((delete, limit)) => state.batches.add(delete, limit, context),
            None => state.batches.remove(key),
        }
    }

    /// Returns the keys to plan again, after which the watches may differ.
    fn track_stall(&self, state: &mut State, job: &Name, context: &Context) -> Vec<Key> {
        let deadline = state.jobs.get(job).and_then(|stored| stalled::deadline(&self.rules.flags, stored));
        let stalled = deadline.filter(|(deadline, _)| *deadline <= context.now).map(|(_, progress)| progress);
        let mut keys = state.stalls.runs.set(job, stalled.and_then(|progress| progress.cronjob.as_deref()));
        keys.extend(state.stalls.jobs.set(job, stalled.is_some()).then(|| Key::Job(job.clone())));
        keys
    }
}

impl Controller for JobTtl {
    type Key = Key;
    type Event = Event;
    type State = State;
    type Action = Action;

    fn watches(&self, state: &State) -> Vec<Watch<Event>> {
        let flags = &self.rules.flags;
        let always = watches::jobs(flags).chain(watches::namespaces(flags));
        let on_demand =
            watches::for_stalls(flags, &state.stalls).into_iter().chain(watches::workloads(flags, &state.demand));
        always.chain(watches::finished_pods(flags)).chain(on_demand).collect()
    }

    fn observe(&self, state: &mut State, event: Event) -> Vec<Key> {
        let Rules { flags, job_markers, pod_markers, known_keys } = &self.rules;
        match event {
            Event::Job(change) => {
                let job = change.value.as_ref().and_then(|value| value.as_ref().ok());
                let group = job.zip(flags.keep_last()).and_then(|(job, keep)| job.label(keep.label)).map(Into::into);
                let waiters = Change::present(change.object.clone(), job.map(RawJob::waiters).unwrap_or_default());
                let change = change.map(|job| Job::new(job, job_markers, known_keys));
                self.track_manual_run(state, &change);
                let cronjob = state.stalls.runs.cronjob_of(change.object.key()).cloned();
                let mut keys = state.observe_job(change, group, self.keep_last());
                keys.extend(cronjob.map(Key::CronJob));
                if flags.selector.is_empty() {
                    keys.extend(state.observe_workload(waiters, flags.only_reports));
                }
                keys
            }
            Event::Namespace(change) => {
                let name = &change.object.key().name;
                let affects_others = flags.excludes(name) && state.observe_exclusion(name, change.value.is_some());
                let keys =
                    state.observe_namespace(change.filter_map(|it| KeepFor::of_namespace(&it.metadata, known_keys)));
                if affects_others { state.keys() } else { keys }
            }
            Event::FinishedPod(change) => state.observe_pod(change.map(|pod| Pod::new(&pod, pod_markers, known_keys))),
            Event::JobPod(change) => {
                let object = change.object.clone();
                state.stalls.observe_pod(change.filter_map(|pod| Obstacle::in_pod(object.name(), &pod)))
            }
            Event::Refusal(change) => state.stalls.observe_event(change.map(Obstacle::in_event)),
            Event::CronJob(change) => state.stalls.observe_cronjob(change.map(CronJob::new)),
            Event::Workload(change) => state.observe_workload(change.map(|it| it.waiters()), flags.only_reports),
        }
    }

    fn keys(&self, state: &State) -> Vec<Key> {
        state.keys()
    }

    fn plan(&self, state: &State, key: &Key, context: &Context) -> Vec<Finding<Action>> {
        plan::plan(&self.rules, state, key, context)
    }

    fn planned(&self, state: &mut State, key: &Key, findings: &[Finding<Action>], context: &Context) -> Vec<Key> {
        state.has_planned = true;
        let delete = findings.iter().find_map(|finding| finding.action.as_ref()?.as_delete());
        let batches = self.track_batch(state, key, delete, context).then_some(Key::Batches);
        let stalls = if let Key::Job(name) = key { self.track_stall(state, name, context) } else { Vec::new() };
        let has_demand_changed = match key {
            Key::Job(name) => {
                state.demand.set(name, findings.iter().any(|it| awaited::applies_to(it, context)), context.now)
            }
            Key::Workloads => state.demand.expire(context.now),
            _ => false,
        };
        batches.into_iter().chain(stalls).chain(has_demand_changed.then_some(Key::Workloads)).collect()
    }

    fn timers(&self, state: &State, key: &Key, _: &Context) -> Vec<Timer> {
        let flags = &self.rules.flags;
        let times = match key {
            Key::Job(name) if let Some(job) = state.jobs.get(name) => stalled::times(flags, job),
            Key::CronJob(name) => [state.stalls.cronjobs.get(name).and_then(|it| cronjob::deadline(flags, it)), None],
            Key::Workloads => [state.demand.next_expiry(), None],
            _ => [None, None],
        };
        times.into_iter().flatten().map(Timer::at).collect()
    }

    fn evidence(&self, state: &State, action: &Action) -> Vec<Source> {
        let Action::Delete(delete) = action else { return Vec::new() };
        let workloads =
            awaited::evidence(delete.object.namespace().unwrap_or_default()).filter(|_| delete.kind == Kind::Job);
        let namespace = delete.object.namespace().map(namespace_source);
        workloads.chain(namespace).chain(self.successors(state, delete)).collect()
    }

    async fn act(&self, action: &Action, writer: &Writer) -> Result<(), Error> {
        match action {
            Action::Delete(delete) => {
                writer.delete(&delete.object).await?;
                metrics::count_delete(delete, writer.now());
            }
            Action::Record(record) => {
                for (object, note) in &record.events {
                    writer.event(object, reason::DELETED.as_str(), note).await;
                }
            }
        }
        Ok(())
    }

    fn acted(&self, state: &mut State, action: &Action, outcome: &Outcome) -> Vec<Key> {
        match action {
            Action::Delete(delete) if self.rules.flags.events && *outcome == Outcome::Changed => {
                state.deleted(delete).into_iter().collect()
            }
            Action::Delete(_) => Vec::new(),
            Action::Record(record) => {
                state.recorded(&record.namespace, record.deletes);
                metrics::count_events(record);
                Vec::new()
            }
        }
    }

    fn measure(&self, state: &State, gauges: &mut Gauges) {
        metrics::measure(&self.rules, state, gauges);
    }
}

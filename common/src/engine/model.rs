//! All that the engine knows, and the steps that change it. There is no I/O here.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use futures::stream::AbortRegistration;
use jiff::Timestamp;
use tokio::time::Instant;

use super::{
    Settings,
    cache::Cache,
    logging,
    queue::{Priority, Queue},
    scheduler::{Scheduler, Task},
};
use crate::{
    Connection, Context, Controller, Finding, Mode, Read, Source, WatchStatus,
    metrics::{SHARED, WorkQueue},
    types::{Clock, History},
    watch::Update,
};

/// A change that affects more keys than this is a fan-out.
const FEW_KEYS: usize = 4;

#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub(super) struct Model<'c, C: Controller> {
    controller: &'c C,
    connection: Connection,
    settings: Settings,
    pub state: C::State,
    pub cache: Cache<C::Event>,
    pub scheduler: Scheduler<C::Key>,
    /// Keys to plan.
    dirty: Queue<C::Key>,
    /// Keys with a task that is due.
    ready: Queue<C::Key>,
    /// Keys with a task in flight, and when it started.
    processing: BTreeMap<C::Key, (Priority, Instant)>,
    /// Keys with a one-off read in flight, and the reads that the loop has yet to poll.
    reading: BTreeSet<C::Key>,
    pub new_reads: Vec<(C::Key, Read<C::Event>)>,
    /// The key that was claimed last, until something is observed or another plan changes the state.
    just_planned: Option<C::Key>,
    pub queue_metrics: WorkQueue,
    /// Whether tasks are ours to do.
    leading: bool,
    watches_may_differ: bool,
    plan_everything: bool,
    watch_gap: bool,
    /// `check`, and `run --once` until it has seen the cluster, do not wait for a watch to recover.
    pub fails_fast: bool,
    pub requires_no_watch: bool,
}

impl<'c, C: Controller> Model<'c, C> {
    pub fn new(controller: &'c C, connection: Connection, settings: Settings) -> Self {
        Self {
            controller,
            queue_metrics: WorkQueue::new(connection.program.name),
            connection,
            settings,
            state: controller.initial_state(),
            cache: Cache::new(),
            scheduler: Scheduler::new(),
            dirty: Queue::new(),
            ready: Queue::new(),
            processing: BTreeMap::new(),
            reading: BTreeSet::new(),
            new_reads: Vec::new(),
            just_planned: None,
            leading: false,
            watches_may_differ: true,
            plan_everything: true,
            watch_gap: false,
            fails_fast: settings.once,
            requires_no_watch: false,
        }
    }

    /// Stops the watches that the controller no longer wants, and returns those to start.
    pub fn align_watches(&mut self) -> Vec<(Source, AbortRegistration)> {
        let mut started = Vec::new();
        while std::mem::take(&mut self.watches_may_differ) {
            let mut watches = self.controller.watches(&self.state);
            for watch in &mut watches {
                watch.required &= !self.requires_no_watch;
            }
            started.extend(self.cache.align(watches));
            self.observe(Priority::Bulk);
        }
        started
    }

    pub fn update(&mut self, source: &Source, update: Update) {
        let priority =
            if matches!(update, Update::Applied(_) | Update::Deleted(_)) { Priority::Urgent } else { Priority::Bulk };
        if matches!(&update, Update::Broken(error) if !error.is_routine()) {
            SHARED.watch_errors.with_label_values(&[self.connection.program.name]).inc();
        }
        let is_list = matches!(update, Update::Listed(_) | Update::ListDone);
        let (is_in_list, differed) = (matches!(update, Update::Listed(_)), self.watches_may_differ);
        let ends_list = matches!(update, Update::ListDone | Update::Broken(_));
        let was_trusted =
            self.cache.is_required(source) && self.cache.statuses.get(source).is_some_and(WatchStatus::is_synced);
        if let Some((before, after)) = self.cache.update(source, update) {
            let required = self.cache.is_required(source);
            // A command that may be about to exit keeps to its one line, and reports the rest later.
            if !self.fails_fast {
                logging::watch_status(source, &before, &after, self.cache.failure(source));
            }
            self.watch_gap |= required && before.is_current() && !after.is_current();
            self.plan_everything = true;
        }
        // A list that brings changes shows that the watch had missed something.
        self.watch_gap |= is_list && !self.cache.deltas.is_empty() && was_trusted;
        self.observe(priority);
        // While nothing can be planned, the watches that a list calls for wait for its end.
        self.watches_may_differ =
            if is_in_list && !self.can_plan() { differed } else { self.watches_may_differ || ends_list };
    }

    /// From now on a watch that fails is waited for. Logs the trouble that was held back.
    pub fn stop_failing_fast(&mut self) {
        if std::mem::take(&mut self.fails_fast) {
            for (source, status) in &self.cache.statuses {
                logging::watch_status(source, &WatchStatus::Syncing, status, self.cache.failure(source));
            }
        }
    }

    /// Hands the cache's deltas to the controller.
    pub fn observe(&mut self, priority: Priority) {
        // Every watch update, live read and write ends here, so no action is taken on a plan from before it.
        self.just_planned = None;
        for event in std::mem::take(&mut self.cache.deltas) {
            let keys = self.controller.observe(&mut self.state, event);
            self.watches_may_differ = true;
            self.wake(keys, priority);
        }
    }

    pub fn finish_read(&mut self, key: C::Key, event: C::Event) {
        self.reading.remove(&key);
        self.cache.deltas.push(event);
        self.wake(vec![key], Priority::Urgent);
        self.observe(Priority::Urgent);
    }

    pub fn wake(&mut self, keys: Vec<C::Key>, priority: Priority) {
        let priority = if keys.len() <= FEW_KEYS { priority } else { Priority::Bulk };
        // A key that is being processed is planned again when its task ends.
        for key in keys.into_iter().filter(|key| !self.processing.contains_key(key)) {
            self.dirty.push(key, priority);
        }
    }

    pub fn set_leading(&mut self, leading: bool) {
        if std::mem::replace(&mut self.leading, leading) != leading {
            self.ready = Queue::new();
            self.plan_everything = true;
        }
    }

    pub fn now(&self) -> Timestamp {
        self.settings.now.unwrap_or_else(|| self.connection.now())
    }

    pub fn can_plan(&self) -> bool {
        self.cache.required().all(|(_, status)| status.is_current())
    }

    /// Plans up to `limit` dirty keys.
    pub fn plan_dirty(&mut self, limit: usize) {
        if !self.can_plan() {
            // Everything is planned when the watches are back.
            (self.dirty, self.ready, self.plan_everything) = (Queue::new(), Queue::new(), true);
            return;
        }
        if std::mem::take(&mut self.watch_gap) {
            self.scheduler.restart_clocks();
        }
        let now = Instant::now();
        if std::mem::take(&mut self.plan_everything) | self.scheduler.take_resync(now) {
            self.dirty.resync(self.all_keys());
        }
        let expired = std::iter::from_fn(|| self.scheduler.pop_expired(now)).collect();
        self.wake(expired, Priority::Urgent);
        for _ in 0..limit {
            let Some((key, priority, _)) = self.dirty.pop() else { break };
            if !self.processing.contains_key(&key) && !self.plan(&key).is_empty() && self.leading {
                self.queue_metrics.adds.inc_by(self.ready.push(key, priority).into());
            }
        }
    }

    /// The controller's keys in its own order, and then those that only the scheduler still knows.
    fn all_keys(&self) -> Vec<C::Key> {
        let mut keys = self.controller.keys(&self.state);
        let mut sorted: Vec<_> = keys.iter().collect();
        sorted.sort_unstable();
        let forgotten: Vec<_> =
            self.scheduler.keys().filter(|key| sorted.binary_search(key).is_err()).cloned().collect();
        keys.extend(forgotten);
        keys
    }

    pub fn has_more_to_plan(&self) -> bool {
        !self.dirty.is_empty() || self.watches_may_differ
    }

    /// Plans one key, and returns its tasks that are due.
    pub fn plan(&mut self, key: &C::Key) -> Vec<Task<C::Action>> {
        let (now, instant) = (self.now(), Instant::now());
        let context = context(self.settings, self.leading, &self.cache, self.scheduler.history(key), (now, instant));
        let (findings, dependants) = self.controller.plan_and_record(&mut self.state, key, &context);
        let timers = self.controller.timers(&self.state, key, &context);
        if !self.reading.contains(key)
            && let Some(read) = self.controller.read(&mut self.state, key, &context, &self.connection)
        {
            self.reading.insert(key.clone());
            self.new_reads.push((key.clone(), read));
        }
        if !dependants.is_empty() {
            (self.watches_may_differ, self.just_planned) = (true, None);
            self.wake(dependants, Priority::Urgent);
        }
        self.scheduler.record(key, findings, &timers, now, instant)
    }

    /// Every finding of every key, for a person to read.
    pub fn explain(&self, now: Timestamp) -> Vec<Finding<C::Action>> {
        let keys: BTreeSet<_> = self.controller.keys(&self.state).into_iter().collect();
        let now = (now, Instant::now());
        let context = |key| Context {
            explain: true,
            ..context(self.settings, self.leading, &self.cache, self.scheduler.history(key), now)
        };
        keys.iter().flat_map(|key| self.controller.plan(&self.state, key, &context(key))).collect()
    }

    /// The next key with a task, planned afresh. It is being processed until [`release`](Self::release).
    pub fn claim(&mut self) -> Option<(C::Key, Priority, Task<C::Action>)> {
        // One worker is kept for a single repair, so that it need not wait for a slow task of a rollout.
        let bulk_tasks = self.processing.values().filter(|(priority, _)| *priority == Priority::Bulk).count();
        let is_bulk_full = bulk_tasks >= (self.settings.concurrency - 1).max(1);
        while self.leading && self.can_plan() {
            let (key, priority, added) =
                if is_bulk_full { self.ready.pop_from(Priority::Urgent) } else { self.ready.pop() }?;
            if let Some(task) = self.plan(&key).into_iter().next() {
                self.queue_metrics.queue_duration.observe(added.elapsed().as_secs_f64());
                self.processing.insert(key.clone(), (priority, Instant::now()));
                self.just_planned = (!self.dirty.contains(&key)).then(|| key.clone());
                return Some((key, priority, task));
            }
        }
        None
    }

    /// Whether the state is still the one that [`claim`](Self::claim) planned the key on.
    pub fn is_just_planned(&self, key: &C::Key) -> bool {
        self.just_planned.as_ref() == Some(key)
    }

    pub fn release(&mut self, key: C::Key, priority: Priority) {
        if let Some((_, started)) = self.processing.remove(&key) {
            self.queue_metrics.work_duration.observe(started.elapsed().as_secs_f64());
        }
        if self.leading {
            self.ready.push_front(key, priority);
        } else {
            self.dirty.push(key, priority);
        }
    }

    /// How long each task in flight has been running.
    pub fn processing(&self) -> impl ExactSizeIterator<Item = Duration> {
        self.processing.values().map(|(_, started)| started.elapsed())
    }

    pub fn queue_depth(&self) -> usize {
        self.ready.len()
    }

    /// Whether nothing more will happen until the cluster changes or a timer fires.
    pub fn is_settled(&self) -> bool {
        let syncing = self.cache.statuses.values().any(|status| *status == WatchStatus::Syncing);
        let pending = self.plan_everything || self.has_more_to_plan() || !self.ready.is_empty();
        self.can_plan() && !syncing && !pending && self.processing.is_empty() && self.reading.is_empty()
    }
}

/// Takes parts of the model, so that the controller's state can be borrowed beside them.
fn context<'a, Event>(
    Settings { mode, once, .. }: Settings,
    leading: bool,
    cache: &'a Cache<Event>,
    history: &'a History,
    (now, instant): (Timestamp, Instant),
) -> Context<'a> {
    let is_standby = mode != Mode::Check && !leading;
    Context {
        now,
        explain: false,
        mode,
        is_once: once,
        is_standby,
        clock: Clock::Frozen(instant),
        history,
        watches: Some(&cache.statuses),
    }
}

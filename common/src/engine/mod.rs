//! The one loop behind `check`, `run --dry-run`, `run --once` and `run`.
//!
//! A single task owns the [`Model`]. Watches, timers and the tasks in flight are futures that this
//! task polls, and each borrows the model only between two awaits.

mod cache;
mod check;
mod evidence;
mod logging;
mod model;
mod queue;
mod repeats;
mod scheduler;
mod status;
#[cfg(test)]
mod tests;
mod version_tracker;
mod worker;

use std::{
    cell::{Cell, RefCell},
    pin::pin,
    rc::Rc,
    time::Duration,
};

use futures::{
    FutureExt, StreamExt,
    future::maybe_done,
    stream::{Abortable, FuturesUnordered, LocalBoxStream, SelectAll},
};
use jiff::Timestamp;
use tokio::sync::Notify;

pub use self::check::{check, load};
use self::{evidence::Readings, logging::FailureLog, model::Model};
use crate::{
    Connection, Controller, FailedWatch, Mode, Source, Writer,
    backoff::RetrySlots,
    leader::Leadership,
    watch::{Update, updates},
    writer::WriteLimiter,
};

/// Updates or plans in one go, before probes, the lease and other tasks get their turn.
const SLICE: usize = 256;
/// Within the 30 s that a kubelet allows by default.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub mode: Mode,
    /// Whether to end when nothing is left to do or to wait for.
    pub once: bool,
    pub concurrency: usize,
    /// A fixed time for every plan, instead of the API server's.
    pub now: Option<Timestamp>,
}

#[derive(Debug)]
pub(crate) enum End {
    /// Nothing is left to do or to wait for.
    Finished,
    Stopped,
    Failed(Box<FailedWatch>),
}

pub(crate) struct Engine<'c, C: Controller> {
    controller: &'c C,
    settings: Settings,
    connection: Connection,
    limiter: Rc<WriteLimiter>,
    model: RefCell<Model<'c, C>>,
    readings: Readings,
    retry_slots: RefCell<RetrySlots>,
    failures: RefCell<FailureLog>,
    /// Tells the loop that a task changed the model without ending.
    poke: Notify,
    has_synced: Cell<bool>,
}

type Watches = SelectAll<LocalBoxStream<'static, (Rc<Source>, Update)>>;

impl<'c, C: Controller> Engine<'c, C> {
    pub fn new(controller: &'c C, settings: Settings, connection: Connection, leadership: Leadership) -> Self {
        let model = Model::new(controller, connection.clone(), settings);
        Self {
            controller,
            settings,
            connection,
            limiter: Rc::new(WriteLimiter::new(leadership)),
            model: RefCell::new(model),
            readings: Readings::default(),
            retry_slots: RefCell::default(),
            failures: RefCell::default(),
            poke: Notify::new(),
            has_synced: Cell::new(false),
        }
    }

    /// Runs until the mode's end, or until `stop` and the tasks then in flight.
    pub async fn run(&self, stop: impl Future<Output = ()>) -> End {
        let mut stop = pin!(stop);
        let mut watches = Watches::new();
        let (mut tasks, mut reads) = (FuturesUnordered::new(), FuturesUnordered::new());
        loop {
            if self.settings.mode == Mode::Check {
                self.finish_lists(&mut watches).await;
            }
            self.start_watches(&mut watches);
            if let Some(watch) = self.fatal_failure() {
                return End::Failed(watch.into());
            }
            self.plan();
            // This also counts the tasks that ended at once, so that thousands of them don't keep the loop to themselves.
            while tasks.len() < self.settings.concurrency
                && let Some(task) = self.start_task()
            {
                tasks.push(task);
            }
            for (key, read) in std::mem::take(&mut self.model.borrow_mut().new_reads) {
                reads.push(read.map(move |event| (key, event)));
            }
            if self.is_finished() {
                return End::Finished;
            }
            let more_to_plan = self.model.borrow().has_more_to_plan();
            tokio::select! {
                () = &mut stop => break,
                Some(()) = tasks.next() => {}
                Some((key, event)) = reads.next() => self.model.borrow_mut().finish_read(key, event),
                Some(first) = watches.next() => self.take_updates(first, &mut watches),
                () = self.next_timer() => {}
                () = self.poke.notified() => {}
                () = self.limiter.leadership.changed() => {}
                () = tokio::task::yield_now(), if more_to_plan => {}
            }
        }
        self.limiter.stop();
        if tokio::time::timeout(SHUTDOWN_GRACE, tasks.count()).await.is_err() {
            tracing::warn!("stopping while a request is still in flight");
        }
        End::Stopped
    }

    pub fn leadership(&self) -> &Leadership {
        &self.limiter.leadership
    }

    fn writer(&self) -> Writer {
        Writer::new(self.connection.clone(), self.limiter.clone())
    }

    fn start_watches(&self, watches: &mut Watches) {
        for (source, registration) in self.model.borrow_mut().align_watches() {
            let updates = updates(self.connection.clone(), source.clone(), self.settings.mode == Mode::Check);
            let source = Rc::new(source);
            watches
                .push(Abortable::new(updates, registration).map(move |update| (source.clone(), update)).boxed_local());
        }
    }

    /// `check` can have lists for thousands of namespaces, and each that ends would cause every key to be planned again.
    /// It stops early if a required list fails, so as not to wait for the optional ones.
    async fn finish_lists(&self, watches: &mut Watches) {
        let mut has_failed = self.model.borrow().cache.required_failure().is_some();
        while !has_failed && let Some((source, update)) = watches.next().await {
            let (is_broken, mut model) = (matches!(update, Update::Broken(_)), self.model.borrow_mut());
            model.update(&source, update);
            has_failed = is_broken && model.cache.failure(&source).is_some_and(|watch| watch.required);
        }
    }

    fn take_updates(&self, first: (Rc<Source>, Update), watches: &mut Watches) {
        let arrived = std::iter::from_fn(|| watches.next().now_or_never().flatten());
        for (source, update) in std::iter::once(first).chain(arrived).take(SLICE) {
            self.model.borrow_mut().update(&source, update);
        }
    }

    fn plan(&self) {
        let mut model = self.model.borrow_mut();
        if model.can_plan() {
            self.has_synced.set(true);
            if self.settings.mode != Mode::Check {
                model.stop_failing_fast();
            }
        }
        model.set_leading(self.settings.mode != Mode::Check && self.limiter.leadership.holds());
        // Without probes or a lease to serve, planning can finish before the first action, which may depend on a count.
        model.plan_dirty(if self.settings.once { usize::MAX } else { SLICE });
    }

    /// Runs the next task up to its first wait, before anything else can make its plan out of date.
    fn start_task(&self) -> Option<impl Future<Output = ()>> {
        let (key, priority, task) = self.model.borrow_mut().claim()?;
        let mut task = Box::pin(maybe_done(self.work(key, priority, task)));
        task.as_mut().now_or_never();
        Some(task)
    }

    fn is_finished(&self) -> bool {
        let model = self.model.borrow();
        self.settings.once
            && model.is_settled()
            && (self.settings.mode == Mode::Check || model.scheduler.awaited() == 0)
    }

    async fn next_timer(&self) {
        let next =
            Some(self.model.borrow()).filter(|model| model.can_plan()).and_then(|model| model.scheduler.next_timer());
        match next {
            Some(at) => tokio::time::sleep_until(at).await,
            None => std::future::pending().await,
        }
    }
}

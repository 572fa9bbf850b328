//! Carries out one task: confirm, decide again, act, and account for it.

use std::time::Duration;

use tokio::time::Instant;

use super::{Engine, logging, queue::Priority, scheduler::Task};
use crate::{
    Cause, Controller, Error, Finding, Level, Mode, Outcome, Source, Writer,
    metrics::SHARED,
    types::{FindingId, FindingState, Retry, Sequence},
};

/// Conflicts, or waits for `Retry-After`, in a row before the key gives up its turn.
const ROUNDS: u32 = 5;
/// Failures of one action before `run --once` gives up on it.
const ATTEMPTS_WHEN_ONCE: u32 = 5;

enum Attempt<Action> {
    Ended(Finding<Action>, Outcome),
    /// The live objects no longer call for it.
    Withdrawn,
    /// A dry run got as far as the write.
    DryRun(Finding<Action>),
    Conflicted,
    Postponed(Instant),
}

enum Round {
    Acted(Outcome),
    Withdrawn,
    DryRun,
}

impl<C: Controller> Engine<'_, C> {
    pub(super) async fn work(&self, key: C::Key, priority: Priority, task: Task<C::Action>) {
        let repeat = self.model.borrow_mut().scheduler.task_starting(&key, task.finding());
        match task {
            Task::Announce(finding) => self.announce(&key, &finding).await,
            Task::Act(finding) => self.repair(&key, finding).await,
        }
        let mut model = self.model.borrow_mut();
        if let Some(repeat) = repeat {
            model.scheduler.task_ended(repeat);
        }
        model.release(key, priority);
    }

    async fn announce(&self, key: &C::Key, finding: &Finding<C::Action>) {
        self.amend(key, finding.id(), |tracked| tracked.announced = true);
        logging::noticed(finding);
        if finding.level == Level::Warning && self.settings.mode == Mode::Run && self.take_turn().await.is_some() {
            self.writer().warn(&finding.object, finding.reason.as_str(), &finding.note()).await;
        }
    }

    async fn repair(&self, key: &C::Key, finding: Finding<C::Action>) {
        let (id, started, name) = (finding.id(), Instant::now(), self.connection.program.name);
        let result = match self.attempt(key, finding).await {
            Attempt::Ended(finding, outcome) => {
                self.conclude(key, &finding, &outcome);
                if matches!(outcome, Outcome::Failed(_)) { "error" } else { "success" }
            }
            Attempt::Withdrawn => "success",
            Attempt::DryRun(finding) => {
                self.amend(key, id, |tracked| tracked.logged_dry_run = true);
                logging::acted(&finding, true);
                "success"
            }
            Attempt::Conflicted => {
                self.retry_later(key, id, None);
                "requeue"
            }
            Attempt::Postponed(until) => {
                let retry = Retry { attempts: 0, failure: None, at: Some(until) };
                self.amend(key, id, |tracked| tracked.retry = Some(Box::new(retry)));
                return;
            }
        };
        self.amend(key, id, |tracked| tracked.due_since = None);
        SHARED.reconciles.with_label_values(&[name, result]).inc();
        SHARED.reconcile_errors.with_label_values(&[name]).inc_by(u64::from(result == "error"));
        SHARED.reconcile_time.with_label_values(&[name]).observe(started.elapsed().as_secs_f64());
    }

    /// Tries again after a conflict or `Retry-After`, each time from a live read and a new plan.
    ///
    /// The task keeps its worker while it waits, as in client-go. That limits the requests to a server
    /// that is shedding load, however many actions are due.
    async fn attempt(&self, key: &C::Key, mut finding: Finding<C::Action>) -> Attempt<C::Action> {
        let due_since = self.amend(key, finding.id(), |tracked| tracked.due_since).flatten();
        let mut not_before = due_since.unwrap_or_else(Sequence::next);
        // The last attempt may have used up its rounds on a write that was throttled.
        let was_throttled = self.amend(key, finding.id(), |tracked| tracked.failure()?.throttled_until()).flatten();
        let (mut stale, mut round) = (was_throttled.map(|_| Source::object(&finding.object)), 0);
        loop {
            let error = match self.round(key, &mut finding, &mut stale, not_before).await {
                Ok(Round::Withdrawn) => return Attempt::Withdrawn,
                Ok(Round::DryRun) => return Attempt::DryRun(finding),
                Ok(Round::Acted(outcome)) => return Attempt::Ended(finding, outcome),
                Err(error) => error,
            };
            round += 1;
            let resume = match error.throttled_until() {
                Some(until) if round < ROUNDS => until,
                None if error.is_lost_race() && round < ROUNDS => {
                    Instant::now() + Duration::from_millis(fastrand::u64(..5 << (round - 1)))
                }
                None if error.is_lost_race() => return Attempt::Conflicted,
                None if error.cause == Cause::Postponed => {
                    return Attempt::Postponed(error.retry_at.unwrap_or_else(Instant::now));
                }
                _ => return Attempt::Ended(finding, Outcome::Failed(error)),
            };
            tracing::debug!("deciding again about {}: {error}", finding.object);
            if self.limiter.unless_stopping(tokio::time::sleep_until(resume)).await.is_none() {
                return Attempt::Withdrawn;
            }
            not_before = Sequence::next();
        }
    }

    /// `stale` is the object that the last round failed to write.
    async fn round(
        &self,
        key: &C::Key,
        finding: &mut Finding<C::Action>,
        stale: &mut Option<Source>,
        not_before: Sequence,
    ) -> Result<Round, Error> {
        let Some(waited) = self.take_turn().await else { return Ok(Round::Withdrawn) };
        let evidence = self.evidence(finding);
        if waited || !evidence.is_empty() || stale.is_some() {
            self.read_live(&evidence, stale.as_ref(), not_before).await?;
            // This key's plan may rest on what other keys conclude from the same evidence.
            self.model.borrow_mut().plan_dirty(usize::MAX);
            // If the evidence was read for an earlier action, and nothing has changed since, the plan already rests on it.
            if waited || !self.model.borrow().is_just_planned(key) {
                let Some(confirmed) = self.decide_again(key, finding.id(), &evidence) else {
                    return Ok(Round::Withdrawn);
                };
                *finding = confirmed;
            }
        }
        let Some(action) = finding.action.as_ref().filter(|_| self.settings.mode == Mode::Run) else {
            return Ok(Round::DryRun);
        };
        let writer = self.writer();
        let result = self.controller.act(action, &writer).await;
        let outcome = self.take_responses(&writer);
        result.inspect_err(|_| {
            *stale = Some(Source::object(&writer.conflicted().unwrap_or_else(|| finding.object.clone())));
        })?;
        Ok(Round::Acted(outcome))
    }

    /// Returns whether the rate limit made us wait, or `None` if we are to start nothing more.
    async fn take_turn(&self) -> Option<bool> {
        self.limiter.unless_stopping(self.connection.rate_limiter.turn()).await
    }

    fn evidence(&self, finding: &Finding<C::Action>) -> Vec<Source> {
        let model = self.model.borrow();
        finding.action.iter().flat_map(|action| self.controller.evidence(&model.state, action)).collect()
    }

    /// The object that we failed to write comes last, to leave its other writer the least time.
    async fn read_live(&self, evidence: &[Source], stale: Option<&Source>, not_before: Sequence) -> Result<(), Error> {
        self.confirm(evidence, not_before).await?;
        if let Some(object) = stale {
            self.refresh(object, Sequence::next()).await?;
        }
        Ok(())
    }

    /// The finding as the plan has it now, if it is still due and rests on nothing but `confirmed`.
    fn decide_again(&self, key: &C::Key, id: FindingId, confirmed: &[Source]) -> Option<Finding<C::Action>> {
        let tasks = {
            let mut model = self.model.borrow_mut();
            model.can_plan().then(|| model.plan(key))?
        };
        let finding = tasks.into_iter().find_map(|task| match task {
            Task::Act(finding) if finding.id() == id => Some(finding),
            _ => None,
        })?;
        self.evidence(&finding).iter().all(|source| confirmed.contains(source)).then_some(finding)
    }

    /// Returns the outcome that the action has unless it failed.
    fn take_responses(&self, writer: &Writer) -> Outcome {
        let responses = writer.take_responses();
        let mut model = self.model.borrow_mut();
        for response in &responses {
            model.cache.written(response);
        }
        model.observe(Priority::Bulk);
        match responses[..] {
            [] if writer.has_sent_dry_run() => Outcome::Admitted,
            [] => Outcome::Unchanged,
            _ => Outcome::Changed,
        }
    }

    fn conclude(&self, key: &C::Key, finding: &Finding<C::Action>, outcome: &Outcome) {
        let id = finding.id();
        match outcome {
            Outcome::Changed => {
                self.amend(key, id, |tracked| tracked.retry = None);
                logging::acted(finding, false);
            }
            // Only the write ends a backoff, because it can fail although its dry run passes.
            Outcome::Admitted => {}
            // If the finding stays though there is nothing to write, don't spin on it.
            Outcome::Unchanged => self.retry_later(key, id, None),
            Outcome::Failed(error) => {
                let known = self.amend(key, id, |tracked| tracked.failure().map(|last| last.cause)).flatten();
                // `run --once` ends with one line about a missing permission.
                let told_at_exit = self.settings.once && error.cause == Cause::Forbidden;
                self.failures.borrow_mut().log(finding, error, known == Some(error.cause) || told_at_exit);
                self.retry_later(key, id, Some(error.clone()));
            }
        }
        if let Some(action) = &finding.action {
            let mut model = self.model.borrow_mut();
            let keys = self.controller.acted(&mut model.state, action, outcome);
            model.wake(keys, Priority::Urgent);
        }
    }

    fn retry_later(&self, key: &C::Key, id: FindingId, failure: Option<Error>) {
        self.model.borrow().queue_metrics.retries.inc();
        self.amend(key, id, |tracked| {
            let attempts = tracked.retry.as_ref().map_or(0, |retry| retry.attempts).saturating_add(1);
            let hopeless = failure.as_ref().is_some_and(|error| error.is_terminal() || attempts >= ATTEMPTS_WHEN_ONCE);
            let backoff = |attempts| self.retry_slots.borrow_mut().book(attempts, Instant::now());
            let retry_at = match &failure {
                _ if hopeless && self.settings.once => None,
                Some(error) if error.cause == Cause::WriteLoop && error.retry_at.is_some() => error.retry_at,
                Some(error) => error.retry_at.max(Some(backoff(attempts))),
                // A conflict says that the server is well, so the wait stays short.
                None => Some(backoff(attempts.min(4))),
            };
            tracked.retry = Some(Box::new(Retry { attempts, failure, at: retry_at }));
        });
    }

    fn amend<T>(&self, key: &C::Key, id: FindingId, change: impl FnOnce(&mut FindingState) -> T) -> Option<T> {
        self.model.borrow_mut().scheduler.tracked_mut(key, id).map(change)
    }
}

//! Remembers each key's findings from plan to plan, and works out what is due.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use jiff::Timestamp;
use tokio::time::Instant;

use super::repeats::{Repeat, Repeats, Target};
use crate::{
    Due, Finding, Level, Timer, duration,
    types::{Deadline, FindingId, FindingState, History, Sequence},
};

/// Timers run on the monotonic clock and due times on the API server's, so a longer wait gets no timer.
/// Instead, all keys are planned again after this long.
const RESYNC: Duration = Duration::from_hours(1);

pub(super) enum Task<Action> {
    /// Log a finding, and emit its Warning Event if it has one.
    Announce(Finding<Action>),
    Act(Finding<Action>),
}

impl<Action> Task<Action> {
    pub fn finding(&self) -> &Finding<Action> {
        let (Self::Announce(finding) | Self::Act(finding)) = self;
        finding
    }
}

pub(super) struct Scheduler<Key> {
    records: BTreeMap<Key, Box<Record>>,
    timers: BTreeSet<(Instant, Key)>,
    resync: Option<Instant>,
    /// How many findings count, by reason. A scrape reads this instead of every record.
    counts: BTreeMap<&'static str, usize>,
    /// How many keys `run --once` has to stay for.
    awaited: usize,
    repeats: Repeats,
}

#[derive(Default)]
struct Record {
    history: History,
    wakeup: Option<Box<Wakeup>>,
}

/// When a key is planned again although nothing has changed.
struct Wakeup {
    at: Instant,
    /// Whether `run --once` has to stay for it.
    is_awaited: bool,
}

impl Record {
    fn wake_in(&mut self, wait: Duration, now: Instant, is_awaited: bool) {
        let at = now + wait.min(RESYNC);
        let wakeup = self.wakeup.get_or_insert_with(|| Box::new(Wakeup { at, is_awaited }));
        wakeup.at = wakeup.at.min(at);
        wakeup.is_awaited |= is_awaited;
    }

    fn set_timer(&mut self, timer: Timer, earlier: &History, clock: Timestamp, now: Instant) {
        let wait = match timer.deadline {
            Deadline::At(time) => duration::between(clock, time),
            Deadline::After(id, wait) => {
                let started = earlier.started(id).unwrap_or(now);
                self.history.timers.push((id, started));
                wait.saturating_sub(now - started)
            }
        };
        if !wait.is_zero() {
            self.wake_in(wait, now, timer.holds_once);
        }
    }
}

impl<Key: Clone + Ord> Scheduler<Key> {
    pub fn new() -> Self {
        Self {
            records: BTreeMap::new(),
            timers: BTreeSet::new(),
            resync: None,
            counts: BTreeMap::new(),
            awaited: 0,
            repeats: Repeats::default(),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.records.keys()
    }

    pub fn history(&self, key: &Key) -> &History {
        self.records.get(key).map_or(History::EMPTY, |record| &record.history)
    }

    pub fn tracked(&self) -> impl Iterator<Item = &FindingState> {
        self.records.values().flat_map(|record| &record.history.findings)
    }

    pub fn counts(&self) -> &BTreeMap<&'static str, usize> {
        &self.counts
    }

    pub fn tracked_mut(&mut self, key: &Key, id: FindingId) -> Option<&mut FindingState> {
        self.records.get_mut(key)?.history.get_mut(id)
    }

    pub fn awaited(&self) -> usize {
        self.awaited
    }

    pub fn next_timer(&self) -> Option<Instant> {
        self.timers.first().map(|(at, _)| *at).into_iter().chain(self.resync).min()
    }

    pub fn pop_expired(&mut self, now: Instant) -> Option<Key> {
        self.timers.first().filter(|(at, _)| *at <= now)?;
        self.timers.pop_first().map(|(_, key)| key)
    }

    /// Whether it is time to plan all keys again.
    pub fn take_resync(&mut self, now: Instant) -> bool {
        self.resync.take_if(|at| *at <= now).is_some()
    }

    /// A watch may have missed a change, so no finding is known to have persisted.
    pub fn restart_clocks(&mut self) {
        let now = Instant::now();
        for history in self.records.values_mut().map(|record| &mut record.history) {
            for tracked in &mut history.findings {
                (tracked.since, tracked.due_since) = (now, None);
            }
            for (_, started) in &mut history.timers {
                *started = now;
            }
        }
    }

    pub fn task_starting<Action>(&mut self, key: &Key, finding: &Finding<Action>) -> Option<Repeat> {
        let tracked = self.records.get_mut(key)?.history.get_mut(finding.id())?;
        let repeat = self.repeats.starting(Target::of(finding), tracked, Instant::now());
        tracked.attempted = true;
        Some(repeat)
    }

    pub fn task_ended(&mut self, repeat: Repeat) {
        self.repeats.ended(repeat, Instant::now());
    }

    /// Replaces the key's findings and timers, and returns the tasks that are due, in the plan's order.
    pub fn record<Action>(
        &mut self,
        key: &Key,
        findings: Vec<Finding<Action>>,
        timers: &[Timer],
        clock: Timestamp,
        now: Instant,
    ) -> Vec<Task<Action>> {
        let mut earlier = self.forget(key);
        let (mut record, mut tasks) = (Record::default(), Vec::new());
        for timer in timers {
            record.set_timer(*timer, &earlier, clock, now);
        }
        let mut actions_remain = false;
        let matters =
            |finding: &Finding<Action>| finding.level > Level::Fine || finding.due != Due::Now || finding.logged;
        for finding in findings.into_iter().filter(matters) {
            // A second finding with the same identity would have no backoff of its own. It waits for the first.
            let id = finding.id();
            if record.history.get(id).is_some() {
                continue;
            }
            let mut tracked = carry_over(earlier.take(id), id, &finding, now);
            let wait = match finding.due {
                Due::Now | Due::Last => Duration::ZERO,
                Due::After(grace) => grace.saturating_sub(now - tracked.since),
                Due::At(time) | Due::Expiry(time) => duration::between(clock, time),
            };
            let has_action = finding.action.is_some() && !tracked.logged_dry_run;
            let in_turn = finding.due != Due::Last || !actions_remain;
            actions_remain |= has_action && finding.due != Due::Last;
            tracked.counts = finding.level >= Level::Notice && (finding.action.is_some() || wait.is_zero());
            let due_since = tracked.due_since.take();
            let announce = (tracked.counts || finding.logged)
                && !tracked.announced
                && (finding.level == Level::Warning || finding.action.is_none());
            let retry_at = tracked.retry.as_ref().map_or(Some(now), |retry| retry.at);
            let start = if announce { Some(now) } else { retry_at.filter(|_| has_action && in_turn) };

            if !wait.is_zero() {
                record.wake_in(wait, now, !matches!(finding.due, Due::Expiry(_)) && (has_action || finding.blocked));
            } else if let Some(start) = start {
                let start = start.max(self.repeats.held_until(Target::of(&finding), &tracked, now).unwrap_or(now));
                if start > now {
                    record.wake_in(start - now, now, true);
                } else if announce {
                    tasks.push(Task::Announce(finding));
                } else {
                    tracked.due_since = Some(due_since.unwrap_or_else(Sequence::next));
                    tasks.push(Task::Act(finding));
                }
            }
            record.history.findings.push(tracked);
        }
        self.remember(key, record, now);
        tasks
    }

    fn forget(&mut self, key: &Key) -> History {
        let Some(record) = self.records.remove(key) else { return History::default() };
        if let Some(wakeup) = record.wakeup {
            self.timers.remove(&(wakeup.at, key.clone()));
            self.awaited -= usize::from(wakeup.is_awaited);
        }
        for tracked in record.history.findings.iter().filter(|tracked| tracked.counts) {
            self.counts.entry(tracked.reason.as_str()).and_modify(|count| *count -= 1);
        }
        record.history
    }

    fn remember(&mut self, key: &Key, mut record: Record, now: Instant) {
        if record.history.findings.is_empty() && record.history.timers.is_empty() && record.wakeup.is_none() {
            return;
        }
        record.history.findings.shrink_to_fit();
        if let Some(&Wakeup { at, is_awaited }) = record.wakeup.as_deref() {
            self.awaited += usize::from(is_awaited);
            if at - now < RESYNC {
                self.timers.insert((at, key.clone()));
            } else {
                self.resync.get_or_insert(at);
                record.wakeup.take_if(|_| !is_awaited);
            }
        }
        for tracked in record.history.findings.iter().filter(|tracked| tracked.counts) {
            *self.counts.entry(tracked.reason.as_str()).or_default() += 1;
        }
        self.records.insert(key.clone(), Box::new(record));
    }
}

fn carry_over<Action>(
    earlier: Option<FindingState>,
    id: FindingId,
    finding: &Finding<Action>,
    now: Instant,
) -> FindingState {
    let fresh = FindingState {
        id,
        object: finding.object.clone(),
        reason: finding.reason,
        since: now,
        due_since: None,
        first_seen: Sequence::next(),
        attempted: false,
        counts: false,
        blocked: finding.blocked,
        announced: false,
        logged_dry_run: false,
        retry: None,
    };
    match earlier {
        Some(earlier) => FindingState { object: fresh.object, blocked: fresh.blocked, ..earlier },
        None => fresh,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Name, ObjectRef, Reason, Resource, Severity, types::Retry};

    const BROKEN: Reason = Reason::new(&("Broken", Severity::Error, "Repair it."));
    const HOUR: Duration = Duration::from_hours(1);

    fn repair(name: &'static str) -> Finding<&'static str> {
        let object = ObjectRef::stored(Resource::new("", "v1", "Thing", "things"), Name::cluster(name), name, "1");
        Finding::notice(&object, BROKEN, "it is broken").action("repair", name)
    }

    fn due(scheduler: &mut Scheduler<()>, findings: Vec<Finding<&'static str>>) -> Vec<&'static str> {
        let tasks = scheduler.record(&(), findings, &[], Timestamp::UNIX_EPOCH, Instant::now()).into_iter();
        tasks.map(|task| if let Task::Act(finding) = task { finding.action.unwrap() } else { "announce" }).collect()
    }

    #[test]
    fn a_fine_finding_is_announced_only_if_it_is_logged_and_never_counts() {
        let fine = || Finding::fine(&repair("a").object, Reason::WAITING, "it is fine");
        let mut scheduler = Scheduler::new();
        assert!(due(&mut scheduler, vec![fine()]).is_empty());
        assert_eq!(due(&mut scheduler, vec![fine().logged()]), ["announce"]);
        assert!(scheduler.records.values().flat_map(|record| &record.history.findings).all(|tracked| !tracked.counts));
    }

    #[test]
    fn once_stays_for_a_grace_but_not_for_an_expiry() {
        let cases = [HOUR / 2, HOUR * 2].into_iter().flat_map(|wait| {
            let time = duration::later(Timestamp::UNIX_EPOCH, wait);
            [(Due::After(wait), 1), (Due::At(time), 1), (Due::Expiry(time), 0)]
        });
        for (when, awaited) in cases {
            let mut scheduler = Scheduler::new();
            assert!(due(&mut scheduler, vec![repair("a").due(when)]).is_empty());
            assert_eq!(scheduler.awaited(), awaited, "{when:?}");
            assert!(scheduler.next_timer().is_some());
            due(&mut scheduler, Vec::new());
            assert_eq!((scheduler.awaited(), scheduler.timers.len()), (0, 0));
        }
    }

    /// A controller has one for each object that waits. With its header, glibc's allocator then uses 128 bytes.
    #[test]
    fn a_record_with_one_finding_stays_small() {
        assert!(size_of::<Record>() <= 120, "{}", size_of::<Record>());
    }

    #[test]
    fn the_counts_follow_the_findings() {
        let mut scheduler = Scheduler::new();
        for names in [&["a", "b"][..], &["b", "c", "d"], &[]] {
            due(&mut scheduler, names.iter().map(|name| repair(name)).collect());
            assert_eq!(scheduler.counts()["Broken"], names.len());
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_grace_period_starts_over_when_the_finding_or_the_watch_breaks() {
        let grace = HOUR;
        let plan = || vec![repair("a").due(Due::After(grace))];
        let breaks: [fn(&mut Scheduler<()>); 2] =
            [|scheduler| drop(due(scheduler, Vec::new())), Scheduler::restart_clocks];
        for interrupt in breaks {
            let mut scheduler = Scheduler::new();
            due(&mut scheduler, plan());
            tokio::time::advance(grace).await;
            assert_eq!(due(&mut scheduler, plan()), ["a"]);
            interrupt(&mut scheduler);
            assert!(due(&mut scheduler, plan()).is_empty());
        }
    }

    #[test]
    fn a_backoff_holds_its_own_finding_and_what_comes_last() {
        let plan = || vec![repair("a"), repair("b"), repair("c").due(Due::Last)];
        let mut scheduler = Scheduler::new();
        assert_eq!(due(&mut scheduler, plan()), ["a", "b"]);
        let retry = Retry { attempts: 1, failure: None, at: Some(Instant::now() + HOUR) };
        scheduler.tracked_mut(&(), repair("a").id()).unwrap().retry = Some(Box::new(retry));
        assert_eq!(due(&mut scheduler, plan()), ["b"]);
        assert_eq!(due(&mut scheduler, vec![repair("c").due(Due::Last)]), ["c"]);
    }
}

//! The one trait.

use futures::future::LocalBoxFuture;

use crate::{Connection, Context, Error, Finding, Source, Timer, Watch, Writer, metrics::Gauges};

/// A controller's rules. `self` holds its flags; all that changes is in `State`.
///
/// One task calls every method, so nothing here needs a lock or has to be `Send`.
pub trait Controller {
    /// The unit of work. A key has at most one action in flight.
    type Key: Clone + Ord;
    /// An enum with a [`Change`](crate::Change) of each kind that is watched.
    type Event;
    type State: Default;
    type Action;

    /// Asked again whenever the state changes. Watches start and stop to match; the objects of
    /// one that stops are observed as gone.
    fn watches(&self, state: &Self::State) -> Vec<Watch<Self::Event>>;

    /// Takes a change into the state, and returns the keys whose plan it may alter.
    ///
    /// Changes come from watches, live reads and the answers to our own writes, and never go
    /// backwards. So a plan that follows a write sees that write.
    fn observe(&self, state: &mut Self::State, event: Self::Event) -> Vec<Self::Key>;

    /// Every key there is, to plan them all when a watch syncs or breaks.
    fn keys(&self, state: &Self::State) -> Vec<Self::Key>;

    /// All the rules, with no I/O and no clock. The first action that is due is taken, and then
    /// the key is planned again. Not called while a required watch is syncing or failing.
    fn plan(&self, state: &Self::State, key: &Self::Key, context: &Context) -> Vec<Finding<Self::Action>>;

    /// When to plan the key again although nothing has changed. Called after [`planned`](Self::planned),
    /// with the plan's context. A finding's own [`due`](Finding::due) time needs no timer.
    fn timers(&self, _state: &Self::State, _key: &Self::Key, _context: &Context) -> Vec<Timer> {
        Vec::new()
    }

    /// Starts a one-off read of what no watch covers, in every mode. Its result is observed like any change, and the
    /// key is then planned again. Called after [`timers`](Self::timers), unless the key has a read in flight.
    fn read(
        &self,
        _state: &mut Self::State,
        _key: &Self::Key,
        _context: &Context,
        _connection: &Connection,
    ) -> Option<Read<Self::Event>> {
        None
    }

    /// The watched objects to read live just before `action`. It is then taken only if the plan
    /// still has it. Actions that fall due together share a read for up to a second.
    fn evidence(&self, _state: &Self::State, _action: &Self::Action) -> Vec<Source> {
        Vec::new()
    }

    /// Sequences writes, and decides nothing. Pass errors up with `?`: after a conflict the
    /// object is read live and the key is planned again.
    fn act(&self, action: &Self::Action, writer: &Writer) -> impl Future<Output = Result<(), Error>>;

    /// The state before anything is observed, for objects that come from a file.
    fn initial_state(&self) -> Self::State {
        Self::State::default()
    }

    /// Follows every plan, to keep what other keys need of it, such as the counts in a status.
    /// Returns the keys to plan again, and must return none if it changed nothing. If the change could
    /// alter this key's own actions, return this key too, or the action of this plan may still be taken.
    /// Like [`observe`](Self::observe), it only changes the state, and does not log.
    fn planned(
        &self,
        _state: &mut Self::State,
        _key: &Self::Key,
        _findings: &[Finding<Self::Action>],
        _context: &Context,
    ) -> Vec<Self::Key> {
        Vec::new()
    }

    /// What the engine calls. Implement it instead of [`planned`](Self::planned) if that would repeat the plan's work.
    fn plan_and_record(
        &self,
        state: &mut Self::State,
        key: &Self::Key,
        context: &Context,
    ) -> (Vec<Finding<Self::Action>>, Vec<Self::Key>) {
        let findings = self.plan(state, key, context);
        let keys = self.planned(state, key, &findings, context);
        (findings, keys)
    }

    /// Follows every action that did not end in a lost race, to count it. Returns keys to plan again.
    fn acted(&self, _state: &mut Self::State, _action: &Self::Action, _outcome: &Outcome) -> Vec<Self::Key> {
        Vec::new()
    }

    /// A sentence for `check` to print if it had nothing to look at, so that no findings would prove nothing.
    fn nothing_to_check(&self, _state: &Self::State) -> Option<&'static str> {
        None
    }

    /// The errors of the last [one-off reads](Self::read), for `check`.
    fn failed_reads(&self, _state: &Self::State) -> Vec<Error> {
        Vec::new()
    }

    /// Sets the controller's own gauges for one scrape of the leader.
    fn measure(&self, _state: &Self::State, _gauges: &mut Gauges) {}
}

/// A [one-off read](Controller::read). It reports a failure in its event.
pub type Read<Event> = LocalBoxFuture<'static, Event>;

/// How an action ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Changed,
    /// The action sent only [dry runs](Writer::dry_run), and they passed. Its key is planned again at once.
    Admitted,
    /// There was nothing to write.
    Unchanged,
    Failed(Error),
}

//! Connects the watches, the plan and the writes.

use jiff::Timestamp;
use outrigger_common::{
    Context, Controller, Diagnosis, Error, Finding, Name, ObjectRef, Outcome, Source, Timer, Watch, WatchStatus,
    Writer, metrics::Gauges,
};

use crate::{
    action::Action,
    flags::Flags,
    metrics,
    objects::{NODES, PODS, RAW_RESULTS, RESULTS, SCAN_NAMES, SCANS, SUITES},
    plan,
    state::{Event, Key, State},
    watches,
};

pub struct ScanStatus {
    flags: Flags,
}

impl ScanStatus {
    pub fn new(flags: Flags) -> Self {
        metrics::start_at_zero();
        Self { flags }
    }

    /// Every cause that holds up one scan, however recent, and when it began if that is known.
    pub fn diagnose(&self, state: &State, scan: &Name, context: &Context) -> Vec<(Diagnosis, Option<Timestamp>)> {
        plan::causes(&self.flags, state, scan, context)
    }
}

impl Controller for ScanStatus {
    type Key = Key;
    type Event = Event;
    type State = State;
    type Action = Action;

    fn watches(&self, _: &State) -> Vec<Watch<Event>> {
        watches::all(&self.flags)
    }

    fn observe(&self, state: &mut State, event: Event) -> Vec<Key> {
        state.observe(event)
    }

    fn keys(&self, state: &State) -> Vec<Key> {
        state.keys()
    }

    fn plan(&self, state: &State, key: &Key, context: &Context) -> Vec<Finding<Action>> {
        plan::plan(&self.flags, state, key, context)
    }

    fn planned(&self, state: &mut State, key: &Key, findings: &[Finding<Action>], context: &Context) -> Vec<Key> {
        if let Key::Scan(name) = key {
            state.remember(name);
            let pods = Source::in_namespace(PODS, self.flags.operator_namespace.clone());
            if *context.status(&pods) != WatchStatus::Syncing {
                state.note_step(name, context.now);
            }
            if let Some(history) = state.histories.get_mut(name) {
                history.note_stalls(plan::diagnose::active(findings, context.now), context.now);
            }
        }
        Vec::new()
    }

    fn timers(&self, state: &State, key: &Key, context: &Context) -> Vec<Timer> {
        plan::timers(&self.flags, state, key, context)
    }

    /// The scans and suites come last: they change fastest, and one of them may be what we write.
    fn evidence(&self, state: &State, action: &Action) -> Vec<Source> {
        let beside = |object: &ObjectRef, kind| Source::in_namespace(kind, object.namespace().unwrap_or_default());
        let nodes_of = |scan: &ObjectRef| {
            let scan = state.scans.get(scan.key())?.value.as_ref().ok()?;
            scan.nodes.as_ref().map(|_| Source::all(NODES))
        };
        match action {
            Action::SetCount { scan, .. } => {
                nodes_of(scan).into_iter().chain([RESULTS, SUITES, SCANS].map(|kind| beside(scan, kind))).collect()
            }
            Action::SetSummary { suite, .. } => vec![beside(suite, SCANS), Source::object(suite)],
            Action::DeleteOrphan { .. } => vec![Source::all(SCAN_NAMES), Source::all(NODES)],
            Action::DeletePod { scan, pod, .. } => {
                let rest = [beside(pod, RAW_RESULTS), Source::all(SCAN_NAMES), Source::object(scan)];
                nodes_of(scan).into_iter().chain(rest).collect()
            }
        }
    }

    async fn act(&self, action: &Action, writer: &Writer) -> Result<(), Error> {
        action.take(writer).await
    }

    fn acted(&self, state: &mut State, action: &Action, outcome: &Outcome) -> Vec<Key> {
        if let Action::DeletePod { scan, run, pod } = action
            && let Some(history) = state.histories.get_mut(scan.key())
        {
            history.count_delete(pod, *run);
        }
        if *outcome == Outcome::Changed {
            metrics::count(action.repair());
        }
        Vec::new()
    }

    fn measure(&self, state: &State, gauges: &mut Gauges) {
        metrics::measure(state, gauges);
    }
}

//! Connects the watches, the plan and the three writes.

use outrigger_common::{
    Context, Controller, Error, Finding, ObjectRef, Outcome, Source, Watch, Writer, metrics::Gauges,
};

use crate::{
    action::Action,
    flags::{Flags, Repair},
    metrics,
    objects::{CLAIMS, NODES, PODS, RAW_RESULTS, RESULTS, SCAN_NAMES, SCANS, SUITES},
    plan,
    state::{Key, Seen, State},
};

const OF_A_SCAN: &str = "compliance.openshift.io/scan-name";
const RAW_RESULT_OF_A_SCAN: &str = "compliance.openshift.io/scan-name,complianceoperator.openshift.io/scan-result";

pub struct ScanStatus {
    flags: Flags,
}

impl ScanStatus {
    pub fn new(flags: Flags) -> Self {
        metrics::start_at_zero();
        Self { flags }
    }
}

impl Controller for ScanStatus {
    type Key = Key;
    type Seen = Seen;
    type State = State;
    type Action = Action;

    fn watches(&self, _: &State) -> Vec<Watch<Seen>> {
        let in_scope = |resource| self.flags.namespaces.sources(&resource).into_iter();
        let of_operator = |resource| Source::in_namespace(resource, self.flags.operator_namespace.clone());
        let mut watches = vec![
            Watch::new(Source::all(NODES), Seen::Node)
                .optional()
                .or_else("Node scans get no check-count and no pod deleted, and stalls that nodes cause go unseen"),
            Watch::new(of_operator(PODS).labelled(OF_A_SCAN), Seen::Pod)
                .optional()
                .or_else("stalls that pods cause go unseen"),
            Watch::new(of_operator(RAW_RESULTS).labelled(RAW_RESULT_OF_A_SCAN), Seen::RawResult)
                .optional()
                .or_else("a missing result ConfigMap goes unseen, and no aggregator pod is deleted"),
            Watch::new(of_operator(CLAIMS).labelled(OF_A_SCAN), Seen::Claim)
                .optional()
                .or_else("a Pending results volume goes unseen"),
        ];
        watches.extend(in_scope(SCANS).map(|scans| Watch::new(scans, Seen::Scan)));
        watches.extend(in_scope(SUITES).map(|suites| Watch::new(suites, Seen::Suite)));
        watches.extend(in_scope(RESULTS).map(|results| Watch::new(results, Seen::Result)));
        if self.flags.repairs(Repair::FailedPods) {
            watches.push(Watch::new(Source::all(SCAN_NAMES), Seen::ScanName).optional().or_else("no pod is deleted"));
        }
        watches
    }

    fn observe(&self, state: &mut State, seen: Seen) -> Vec<Key> {
        state.observe(seen)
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
            if let Some(history) = state.histories.get_mut(name) {
                history.stalls = plan::stalls::active(findings, context.now);
            }
        }
        Vec::new()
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

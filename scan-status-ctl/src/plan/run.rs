//! One scan with the nodes, pods and ConfigMaps of its run, as the operator would look them up.

use std::collections::BTreeSet;

use jiff::Timestamp;
use outrigger_common::{Name, ObjectRef, Readable, duration, kinds::pod::Problem};

use super::{
    View,
    blocker::{Blocker, blocked_by},
};
use crate::objects::{Node, PODS, Phase, Pod, RAW_RESULTS, RawResult, Scan, ScanResult, Trouble, Workload};

#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub view: View<'a>,
    pub object: &'a ObjectRef,
    pub scan: &'a Scan,
}

impl<'a> Run<'a> {
    pub fn nodes(self) -> impl Iterator<Item = Readable<'a, Node>> {
        self.scan.nodes.iter().flat_map(|target| self.view.state.nodes_of(target))
    }

    /// A Platform scan needs none.
    pub fn knows_nodes(self) -> Result<(), Blocker> {
        self.scan.nodes.as_ref().map_or(Ok(()), |_| self.view.knows_nodes())
    }

    pub fn knows_pods(self) -> Result<(), Blocker> {
        self.view.knows(&self.view.source(PODS), &self.view.state.pods)
    }

    pub fn knows_raw_results(self) -> Result<(), Blocker> {
        self.view.knows(&self.view.source(RAW_RESULTS), &self.view.state.raw_results)
    }

    /// The cordoned nodes that stop the operator from taking any step with this scan.
    pub fn blocking_cordoned_nodes(self) -> impl Iterator<Item = Readable<'a, Node>> {
        let strict = self.scan.nodes.as_ref().is_some_and(|target| target.strict);
        self.nodes().filter(move |node| strict && node.cordoned)
    }

    pub fn pods(self) -> impl Iterator<Item = Readable<'a, Pod>> {
        self.view.state.pods_of(self.object.name())
    }

    /// Whether the scan's phase depends on such pods.
    pub fn needs(self, workload: Workload) -> bool {
        match workload {
            _ if self.object.is_terminating() => false,
            Workload::Scanner | Workload::ResultServer => matches!(self.scan.phase, Phase::Launching | Phase::Running),
            Workload::Aggregator => self.scan.phase == Phase::Aggregating,
            Workload::ProfileParser | Workload::Other => false,
        }
    }

    /// The pods that the operator is waiting for, or has waited for in this phase.
    pub fn awaited(self, workload: Workload) -> impl Iterator<Item = Readable<'a, Pod>> {
        let knows_nodes = self.knows_nodes().is_ok();
        let is_passed_over = move |pod: &Readable<Pod>| match (workload, pod.trouble()) {
            // Its Deployment replaces it.
            (Workload::ResultServer, trouble) => {
                pod.succeeded
                    || pod.object.is_terminating()
                    || matches!(trouble, Some(Trouble::Common(Problem::Failed { .. })))
            }
            _ if knows_nodes && self.has_abandoned(pod) => true,
            // The operator has noted it in the node's result ConfigMap, and moved on.
            (Workload::Scanner, Some(Trouble::Common(Problem::Unschedulable { .. }))) => {
                pod.target_node.is_some() && self.raw_results().any(|raw| raw.node == pod.target_node)
            }
            _ => false,
        };
        self.pods().filter(move |pod| pod.workload == workload && self.needs(workload) && !is_passed_over(pod))
    }

    pub fn nodes_without_scanner(self) -> impl Iterator<Item = Readable<'a, Node>> {
        let served: BTreeSet<_> = self.pods().filter_map(|pod| pod.value.target_node.as_deref()).collect();
        self.nodes().filter(move |node| !served.contains(node.name()))
    }

    /// The operator ends such a scan at once, without an end time.
    pub fn matched_no_node(self) -> bool {
        let matches_none = self.knows_nodes().is_ok() && self.nodes().next().is_none();
        self.scan.result == ScanResult::NotApplicable
            && self.scan.nodes.is_some()
            && (matches_none || self.scan.ended.is_none())
    }

    /// When the operator should time the run out. It checks the scanner pods one by one, so the newest decides.
    pub fn deadline(self) -> Option<Timestamp> {
        let limit = self.scan.settings.time_limit().filter(|_| self.scan.phase == Phase::Running)?;
        let unfinished = self.awaited(Workload::Scanner).filter(|pod| !pod.succeeded);
        Some(duration::later(unfinished.filter_map(|pod| pod.created).max()?, limit))
    }

    /// When this process last saw the scan move.
    pub fn last_step_seen(self) -> Option<Timestamp> {
        let state = self.view.state;
        state
            .histories
            .get(self.object.key())?
            .reached(state.step_of(self.object.name(), self.scan), self.view.context.now)
    }

    /// A pod names its scan, but not the scan's namespace.
    pub fn has_unique_name(self) -> Result<(), Blocker> {
        let (state, own) = (self.view.state, self.object.key());
        let mut scans = state.scans.names().chain(state.scan_names.names());
        match scans.find(|other| other.name == own.name && *other != own) {
            Some(twin) => blocked_by(format!("it may belong to scan {twin} instead")),
            None => Ok(()),
        }
    }

    /// Whether this is a scanner for a node that the scan no longer matches. The operator ignores it.
    pub fn has_abandoned(self, pod: &Pod) -> bool {
        let Some(target) = self.scan.nodes.as_ref().filter(|_| pod.workload == Workload::Scanner) else { return false };
        let node = pod.target_node.as_deref().and_then(|name| self.view.state.nodes.get(&Name::cluster(name)));
        !node.is_some_and(|node| node.value.as_ref().is_ok_and(|node| target.matches(node)))
    }

    pub fn raw_results(self) -> impl Iterator<Item = &'a RawResult> {
        self.view.state.raw_results.readable().map(|raw| raw.value).filter(|raw| *raw.scan == *self.object.name())
    }

    pub fn nodes_without_raw_result(self) -> impl Iterator<Item = Readable<'a, Node>> {
        let reported: BTreeSet<_> = self.raw_results().filter_map(|raw| raw.node.as_deref()).collect();
        self.nodes().filter(move |node| !reported.contains(node.name()))
    }
}

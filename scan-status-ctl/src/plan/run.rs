//! One scan with the nodes, pods and ConfigMaps of its run, as the operator would look them up.

use std::collections::BTreeSet;

use outrigger_common::{Name, ObjectRef, Readable, Resource, Source};

use super::{View, blocker::Blocker};
use crate::objects::{Node, Phase, Pod, RAW_RESULTS, RawResult, Scan, Workload};

#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub view: View<'a>,
    pub object: &'a ObjectRef,
    pub scan: &'a Scan,
}

impl<'a> Run<'a> {
    pub fn source(self, resource: Resource) -> Source {
        Source::in_namespace(resource, self.view.flags.operator_namespace.clone())
    }

    pub fn nodes(self) -> impl Iterator<Item = Readable<'a, Node>> {
        self.scan.nodes.iter().flat_map(|target| self.view.state.nodes_of(target))
    }

    /// A Platform scan needs none.
    pub fn knows_nodes(self) -> Result<(), Blocker> {
        self.scan.nodes.as_ref().map_or(Ok(()), |_| self.view.knows_nodes())
    }

    pub fn knows_raw_results(self) -> Result<(), Blocker> {
        self.view.knows(&self.source(RAW_RESULTS), &self.view.state.raw_results)
    }

    /// The cordoned nodes that stop the operator from taking any step with this scan.
    pub fn freezing_nodes(self) -> impl Iterator<Item = Readable<'a, Node>> {
        let strict = self.scan.nodes.as_ref().is_some_and(|target| target.strict);
        self.nodes().filter(move |node| strict && node.cordoned)
    }

    /// The pods in trouble that the scan's phase depends on.
    pub fn troubled_pods(self) -> impl Iterator<Item = Readable<'a, Pod>> {
        self.view.state.pods.readable().filter(move |pod| {
            let is_needed = match pod.workload {
                Workload::Scanner | Workload::ResultServer => {
                    matches!(self.scan.phase, Phase::Launching | Phase::Running)
                }
                Workload::Aggregator => self.scan.phase == Phase::Aggregating,
                Workload::Other => false,
            };
            is_needed && !self.object.is_terminating() && *pod.scan == *self.object.name()
        })
    }

    /// Whether this is a scanner for a node that the scan no longer matches. The operator ignores it.
    pub fn has_abandoned(self, pod: &Pod) -> bool {
        let Some(target) = self.scan.nodes.as_ref().filter(|_| pod.workload == Workload::Scanner) else { return false };
        let node = pod.target_node.as_deref().and_then(|name| self.view.state.nodes.get(&Name::cluster(name)));
        !node.is_some_and(|node| node.value.as_ref().is_ok_and(|node| target.matches(node)))
    }

    /// The last resort. The rescan annotation does not help: the operator reads it only once a scan is DONE.
    pub fn start_over(self) -> String {
        let mut suites = self.view.state.suites.in_namespace(self.object.namespace().unwrap_or_default());
        let comes_back = suites.any(|suite| suite.value.as_ref().is_ok_and(|suite| suite.lists(self.object.name())));
        let then = if comes_back { "its suite creates it again" } else { "create it again yourself, as no suite will" };
        format!("to start over, delete the scan (its results, remediations and volume go with it), and {then}")
    }

    pub fn raw_results(self) -> impl Iterator<Item = &'a RawResult> {
        self.view.state.raw_results.readable().map(|raw| raw.value).filter(|raw| *raw.scan == *self.object.name())
    }

    pub fn nodes_without_raw_result(self) -> impl Iterator<Item = Readable<'a, Node>> {
        let reported: BTreeSet<_> = self.raw_results().filter_map(|raw| raw.node.as_deref()).collect();
        self.nodes().filter(move |node| !reported.contains(node.name()))
    }
}

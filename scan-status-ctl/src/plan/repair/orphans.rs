//! failed-pods: the scanner pod of a node that is gone. The operator cleans up only for the nodes that exist.

use outrigger_common::{Name, Readable, Source};

use super::Fault;
use crate::{
    flags::Repair,
    objects::{PODS, Pod, SCAN_NAMES, Workload},
    plan::{
        Action, Finding, View,
        blocker::{Blocker, blocked_by},
        changes::{Offer, Plain},
        reason, stall,
    },
};

pub fn plan(view: View) -> Vec<Finding> {
    if view.knows_nodes().is_err() {
        return Vec::new();
    }
    let finding = |Readable { object, value: pod }: Readable<Pod>| {
        let is_gone = |node: &&str| view.state.nodes.get(&Name::cluster(*node)).is_none();
        let node = pod.target_node.as_deref().filter(is_gone).filter(|_| is_in_scope(view, pod))?;
        let message = format!("it was never scheduled, and its node {node} is gone, so it can be deleted");
        let action = Action::DeleteOrphan { pod: object.clone() };
        let fault = Fault { object, reason: reason::ORPHANED_POD, message, action };
        let fix = reason::ORPHANED_POD.fix().offer(&Plain::DeleteEmpty(object));
        Some(stall::with_fix(view.propose(fault, (), may_delete(view, pod)), fix))
    };
    let pods = view.state.pods.readable().filter(|pod| pod.workload == Workload::Scanner && pod.node.is_none());
    pods.filter(|pod| !pod.succeeded && !pod.object.is_terminating()).filter_map(finding).collect()
}

/// The pod can outlive its scan, and then belongs to the operator's namespace alone.
fn is_in_scope(view: View, pod: &Pod) -> bool {
    view.flags.namespaces.includes(&view.flags.operator_namespace)
        || view.state.scans.names().any(|scan| *scan.name == *pod.owner)
}

fn may_delete(view: View, pod: &Pod) -> Result<(), Blocker> {
    view.knows(&view.source(PODS), &view.state.pods)?;
    // Without the repair, the scans of other namespaces are not watched.
    if view.flags.repairs(Repair::FailedPods) {
        view.knows(&Source::all(SCAN_NAMES), &view.state.scan_names)?;
    }
    let is_foreign = |scan: &&Name| *scan.name == *pod.owner && view.state.scans.get(scan).is_none();
    match view.state.scan_names.names().find(is_foreign) {
        Some(scan) => blocked_by(format!("it may belong to scan {scan}, which --namespace leaves out")),
        None => Ok(()),
    }
}

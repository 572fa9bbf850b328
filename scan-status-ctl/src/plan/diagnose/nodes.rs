//! Nodes that hold a scan up.

use outrigger_common::{Command, Diagnosis, Fix, Name, ObjectRef, Readable, Stored};
use serde_json::json;

use crate::{
    objects::{NODES, Node, Phase, Readiness, Workload},
    plan::{blocker::Blocker, changes::Change, reason, run::Run, stall::Stall},
};

pub fn diagnose(run: Run) -> Result<Vec<Stall>, Blocker> {
    run.knows_nodes()?;
    let cordoned = run.blocking_cordoned_nodes().map(|node| {
        // A node is cordoned for a reason, so the command leaves it alone.
        let fix = run.set("uncordon it, or set strictNodeScan: false", &["strictNodeScan"], &json!(false));
        let cause = Diagnosis::waiting(node.object, "is cordoned, which pauses a scan that has strictNodeScan");
        Stall::new(reason::NODE_CORDONED, cause, fix).since(node.cordoned_at)
    });
    // The operator reads the configuration of every kubelet before it creates the first scanner.
    let launching = run.nodes_without_scanner().filter(|_| run.scan.phase == Phase::Launching);
    let unreachable = launching.filter_map(|node| not_ready(&node));
    let waiting = Diagnosis::waiting(run.object, "cannot launch its scanners");
    Ok(cordoned.chain(unreachable.map(|cause| cause.holding_up(waiting.clone()))).chain(all_deleted(run)).collect())
}

/// The nodes of a RUNNING scan that has none left. While it has one, the operator ignores those that are gone.
pub fn all_deleted(run: Run) -> Vec<Stall> {
    if run.scan.phase != Phase::Running || run.nodes().next().is_some() {
        return Vec::new();
    }
    let scanners = run.pods().filter(|pod| pod.workload == Workload::Scanner);
    let causes = scanners.filter_map(|pod| deleted(run, pod.target_node.as_deref()?));
    let stall = |cause| {
        let fix = Fix::new("add a node that the scan's nodeSelector matches, then restart the scan")
            .note("Once the scan matches a node, restart it:");
        let fix = run.offer(fix, &Change::Restart);
        Stall::new(reason::NODE_MISSING, cause, fix).holding_up(Diagnosis::waiting(run.object, "has no node left"))
    };
    causes.map(stall).collect()
}

/// The node of this name, if it no longer exists. A list without any node comes from a dump that left them out.
pub fn deleted(run: Run, name: &str) -> Option<Diagnosis> {
    let (node, nodes) = (ObjectRef::named(NODES, Name::cluster(name)), &run.view.state.nodes);
    let is_gone = nodes.get(node.key()).is_none() && nodes.names().next().is_some() && run.view.knows_nodes().is_ok();
    is_gone.then(|| Diagnosis::waiting(&node, "no longer exists"))
}

/// The node of this name, if it is not Ready.
pub fn lost(run: Run, name: &str) -> Option<Stall> {
    not_ready(&run.view.state.nodes.get(&Name::cluster(name)).and_then(Stored::readable)?)
}

fn not_ready(node: &Readable<Node>) -> Option<Stall> {
    let Readiness::NotReady(since) = node.readiness else { return None };
    let fix = Fix::new("bring the node back, or delete it if it is gone for good")
        .inspect(Command::on("describe", node.object));
    Some(Stall::new(reason::NODE_NOT_READY, Diagnosis::waiting(node.object, "is not Ready"), fix).since(since))
}

pub fn missing_results(run: Run) -> Result<Vec<Stall>, Blocker> {
    if run.scan.phase != Phase::Aggregating || !run.scan.aggregates {
        return Ok(Vec::new());
    }
    run.knows_nodes()?;
    run.knows_raw_results()?;
    let restart = "restart the scan, which keeps its results and its volume";
    // A healthy scan looks the same from the wrong namespace.
    if run.raw_results().next().is_none() {
        let state = format!("has no result ConfigMap in namespace {}", run.view.flags.operator_namespace);
        let fix = Fix::new(format!("if the operator runs elsewhere, set --operator-namespace; otherwise {restart}"))
            .inspect(Command::on("get", run.object).args(&["-o", "jsonpath={.status.resultsStorage.namespace}"]))
            .note("That prints the operator's namespace. If the message names the same one, restart the scan.");
        let fix = run.offer(fix, &Change::Restart);
        return Ok(vec![Stall::new(reason::RESULT_CONFIG_MAP_MISSING, Diagnosis::waiting(run.object, state), fix)]);
    }
    let missing = run.nodes_without_raw_result().map(|node| {
        let state =
            "has no result ConfigMap, perhaps because it joined after the scanners ran, and the operator waits forever";
        let fix = run.offer(Fix::new(restart), &Change::Restart);
        Stall::new(reason::RESULT_CONFIG_MAP_MISSING, Diagnosis::waiting(node.object, state), fix).since(node.joined)
    });
    Ok(missing.collect())
}

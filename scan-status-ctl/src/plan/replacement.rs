//! Whether it is safe and useful to have the operator replace a pod. The repair and the advice follow the same rules.

use outrigger_common::ObjectRef;

use super::{
    blocker::{Blocker, blocked_by},
    run::Run,
};
use crate::{
    objects::{Pod, Workload},
    state::MOST_DELETES,
};

pub(super) fn would_help(run: Run, pod: &ObjectRef) -> Result<(), Blocker> {
    if let Some(node) = run.blocking_cordoned_nodes().next() {
        return blocked_by(format!("node {} is cordoned, so the operator would not replace it", node.name()));
    }
    let history = run.view.state.histories.get(run.object.key());
    if history.is_some_and(|history| !history.may_delete(pod, run.scan.started)) {
        return blocked_by(format!("it has been deleted {MOST_DELETES} times in this run, and keeps failing"));
    }
    Ok(())
}

/// A new aggregator skips the processed ConfigMaps, and takes the rest for the whole scan.
pub(super) fn keeps_results_intact(run: Run, pod: &Pod) -> Result<(), Blocker> {
    if pod.workload != Workload::Aggregator {
        return Ok(());
    }
    run.knows_nodes()?;
    run.knows_raw_results()?;
    if let Some(node) = run.nodes_without_raw_result().next() {
        return blocked_by(format!("node {} has no result ConfigMap", node.name()));
    }
    match (run.raw_results().filter(|raw| raw.processed).count(), run.raw_results().count()) {
        (_, 0) => blocked_by("the scan has no result ConfigMap"),
        (processed, all) if processed == 0 || processed == all => Ok(()),
        (processed, all) => blocked_by(format!(
            "the aggregator processed only {processed} of {all} result ConfigMaps, so another would corrupt the results"
        )),
    }
}

//! Runs that ended without results.

use outrigger_common::{Diagnosis, Fix, text::excerpt};

use super::{result_server, settings};
use crate::{
    objects::ScanResult,
    plan::{
        changes::Change,
        reason,
        run::Run,
        stall::{Onset, Stall},
    },
};

pub fn diagnose(run: Run) -> Vec<Stall> {
    let mut claim = result_server::pending_claim(run);
    let outcome = if run.scan.result == ScanResult::Error {
        let error = if run.scan.error.is_empty() { "no message".to_owned() } else { excerpt(&run.scan.error) };
        let ended = Diagnosis::waiting(run.object, format!("ended in ERROR with {error}"));
        let timed_out = run.scan.error.starts_with("Timeout");
        match claim.take_if(|_| timed_out) {
            Some(claim) => Some(claim.holding_up(ended)),
            None => Some(failure(run, ended)),
        }
    } else {
        no_matching_nodes(run)
    };
    outcome.map(|outcome| Stall { onset: Onset::Final, ..outcome }).into_iter().chain(claim).collect()
}

fn failure(run: Run, ended: Diagnosis) -> Stall {
    if let Some((cause, mut fix)) = settings::size(run) {
        fix.advice.push_str(", then rescan");
        return Stall::new(reason::SCAN_FAILED, cause, run.offer(fix, &Change::Rescan)).holding_up(ended);
    }
    // The operator copies the scheduler's message for a scanner into the scan's error.
    let fix = if run.scan.nodes.is_some() && run.scan.error.contains("taint") {
        let fix = run.edit("tolerate the node's taint in scanTolerations");
        Fix { advice: format!("{}, then rescan", fix.advice), ..fix }
    } else {
        Fix::new("any results are from an earlier run; remove the cause, then rescan")
    };
    let fix = run.offer(fix, &Change::Rescan);
    Stall::new(reason::SCAN_FAILED, ended, fix)
}

fn no_matching_nodes(run: Run) -> Option<Stall> {
    let target = run.scan.nodes.as_ref().filter(|_| run.matched_no_node())?;
    let cause = Diagnosis::waiting(
        run.object,
        format!("scanned nothing, because no node had the labels {}", target.selector()),
    );
    let fix = if run.nodes().next().is_some() {
        Fix::new("a node matches now, so rescan")
    } else {
        let mut fix = run.edit("label the nodes, or correct nodeSelector (roles, in a ScanSetting)");
        fix.advice.push_str(", then rescan");
        fix
    };
    Some(Stall::new(reason::NO_MATCHING_NODES, cause, run.offer(fix, &Change::Rescan)))
}

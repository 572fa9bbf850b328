//! Runs that ended without results.

use super::{result_server, settings};
use crate::{
    objects::ScanResult,
    plan::{
        diagnosis::{Diagnosis, Link, Onset, excerpt},
        fix::Fix,
        reason::Reason,
        run::Run,
    },
};

pub(super) fn diagnose(run: Run) -> Vec<Diagnosis> {
    let mut claim = result_server::pending_claim(run);
    let outcome = if run.scan.result == ScanResult::Error {
        let error = if run.scan.error.is_empty() { "no message".to_owned() } else { excerpt(&run.scan.error) };
        let ended = Link::new(run.object, format!("ended in ERROR with {error}"));
        let timed_out = run.scan.error.starts_with("Timeout");
        match claim.take_if(|_| timed_out) {
            Some(claim) => Some(claim.holding_up(ended)),
            None => Some(failure(run, ended)),
        }
    } else {
        no_matching_nodes(run)
    };
    outcome.map(|outcome| Diagnosis { onset: Onset::Final, ..outcome }).into_iter().chain(claim).collect()
}

fn failure(run: Run, ended: Link) -> Diagnosis {
    if let Some((cause, mut fix)) = settings::size(run) {
        fix.advice.push_str(", then rescan");
        return Diagnosis::new(Reason::ScanFailed, cause, fix.step(run.rescan())).holding_up(ended);
    }
    let fix = Fix::new("any results are from an earlier run; remove the cause, then rescan").step(run.rescan());
    Diagnosis::new(Reason::ScanFailed, ended, fix)
}

fn no_matching_nodes(run: Run) -> Option<Diagnosis> {
    let target = run.scan.nodes.as_ref().filter(|_| run.matched_no_node())?;
    let cause = Link::new(run.object, format!("scanned nothing, because no node had the labels {}", target.selector()));
    let fix = if run.nodes().next().is_some() {
        Fix::new("a node matches now, so rescan")
    } else {
        let mut fix = run.edit("label the nodes, or correct nodeSelector (roles, in a ScanSetting)");
        fix.advice.push_str(", then rescan");
        fix
    };
    Some(Diagnosis::new(Reason::NoMatchingNodes, cause, fix.step(run.rescan())))
}

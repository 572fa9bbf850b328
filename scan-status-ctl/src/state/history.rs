//! What we remember of a scan. The operator overwrites it, and we may not store it on the object.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use outrigger_common::{ObjectRef, Readable, Reason};

use super::results::ResultCounts;
use crate::objects::{CheckStatus, Phase, Scan, Severity};

/// Deletes of one pod name in one run. A pod that keeps failing needs a person.
pub const MOST_DELETES: usize = 3;

#[derive(Debug, Default)]
pub struct History {
    pub last_run: Option<LastRun>,
    pub last_success: Option<Timestamp>,
    /// The stalls that were active at the last plan: a message by reason.
    pub stalls: BTreeMap<Reason, String>,
    /// The scan's latest step and, unless we found it there, when it took that step.
    step: Option<(Step, Option<Timestamp>)>,
    /// The run that `deleted` is about.
    run: Option<Timestamp>,
    /// UIDs by pod name. A delete whose answer was lost counts, and a retry of it does not.
    deleted: BTreeMap<String, BTreeSet<String>>,
}

/// What changes whenever the operator moves a scan on. No field says when it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub phase: Phase,
    pub rescan_requested: bool,
    /// Its scanner and aggregator pods.
    pub pods: usize,
}

/// The results as they were when no run was changing them.
#[derive(Debug, Default)]
pub struct LastRun {
    pub checks: BTreeMap<(CheckStatus, Severity), u32>,
    pub stale: u32,
}

impl History {
    /// `counts` must come from a finished list.
    pub fn update(&mut self, scan: &Readable<Scan>, counts: Option<&ResultCounts>) {
        let newest = counts.and_then(ResultCounts::newest_run);
        let snapshot =
            |run| counts.map(|counts| LastRun { checks: counts.by_status_and_severity(), stale: counts.stale(run) });
        let first_sight = self.last_run.is_none();
        if scan.phase == Phase::Done {
            // Results of a later run mean that our view of the scan is behind.
            if first_sight || (scan.is_settled(scan.object) && newest <= scan.started) {
                self.last_run = Some(snapshot(scan.started).unwrap_or_default());
            }
        } else if first_sight && newest < scan.started {
            // We started during a run that has not touched the results of the last one yet.
            self.last_run = snapshot(newest);
        }

        // After a restart, the results of an earlier run are the only trace of a success. A run can
        // also write results and end in ERROR, so they say nothing once we have seen for ourselves.
        let earlier = newest.filter(|_| first_sight && newest < scan.started);
        let succeeded = scan.phase == Phase::Done && scan.result.is_success();
        self.last_success = self.last_success.max(earlier).max(scan.ended.filter(|_| succeeded));
    }

    /// When the scan came to `step`. `None` if it was already there when we first saw it.
    pub fn reached(&self, step: Step, now: Timestamp) -> Option<Timestamp> {
        self.step.and_then(|(known, time)| if known == step { time } else { Some(now) })
    }

    pub fn note_step(&mut self, step: Step, now: Timestamp) {
        self.step = Some((step, self.reached(step, now)));
    }

    /// Once the last stall has cleared, the operator needs time to notice.
    pub fn note_stalls(&mut self, stalls: BTreeMap<Reason, String>, now: Timestamp) {
        if let Some((_, time)) = self.step.as_mut().filter(|_| stalls.is_empty() && !self.stalls.is_empty()) {
            *time = Some(now);
        }
        self.stalls = stalls;
    }

    pub fn may_delete(&self, pod: &ObjectRef, run: Option<Timestamp>) -> bool {
        let deleted = self.deleted.get(pod.name()).filter(|_| self.run == run);
        deleted.is_none_or(|uids| uids.len() < MOST_DELETES || uids.contains(pod.uid()))
    }

    pub fn count_delete(&mut self, pod: &ObjectRef, run: Option<Timestamp>) {
        if std::mem::replace(&mut self.run, run) != run {
            self.deleted.clear();
        }
        self.deleted.entry(pod.name().to_owned()).or_default().insert(pod.uid().to_owned());
    }
}

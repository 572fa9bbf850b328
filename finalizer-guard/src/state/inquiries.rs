//! What a guard has asked about other controllers of its finalizers, and the last answer.

use jiff::Timestamp;
use outrigger_common::Cause;

use crate::owner::Owner;

/// A read may fail this often in a row before the guard is Blocked, and its grace period starts again.
const TOLERATED_FAILURES: u32 = 2;

/// Inquiries are numbered from 1.
#[derive(Debug, Default)]
pub struct Inquiries {
    started: u32,
    /// The answer to any other inquiry is for a spec or an uninstall that is over.
    in_flight: Option<u32>,
    /// How many had been started when a new workload last appeared, and when one with an operator's name did.
    before_new_workload: u32,
    before_namesake: u32,
    /// The last inquiry that was started because of a new workload.
    repeated: u32,
    failures: u32,
    /// Whether a listed operator has run since the last inquiry began.
    pub has_operator_run: bool,
    /// A write until then may have come from a workload that we knew of.
    pub writes_explained_until: Option<Timestamp>,
    pub answer: Option<Answer>,
}

#[derive(Debug)]
pub struct Answer {
    pub number: u32,
    pub verdict: Verdict,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    /// Nothing else can be the operator.
    Clear,
    Blocked(Owner),
}

impl Inquiries {
    pub fn started(&self) -> u32 {
        self.started
    }

    pub fn start(&mut self) -> u32 {
        self.started += 1;
        if self.answer.is_some() && self.is_outdated() {
            self.repeated = self.started;
        }
        *self.in_flight.insert(self.started)
    }

    pub fn finish(&mut self, answer: Answer) {
        if self.in_flight.take() == Some(answer.number) {
            let may_pass = matches!(&answer.verdict, Verdict::Blocked(Owner { failure: Some(error), workloads, .. })
                if workloads.is_empty() && matches!(error.cause, Cause::Unavailable | Cause::Unreachable | Cause::Expired));
            self.failures = if may_pass { self.failures + 1 } else { 0 };
            self.answer = Some(answer);
        }
    }

    pub fn forget(&mut self) {
        (self.in_flight, self.answer, self.failures) = (None, None, 0);
    }

    pub fn note_new_workload(&mut self, is_namesake: bool) {
        self.before_new_workload = self.started;
        if is_namesake {
            self.before_namesake = self.started;
        }
    }

    /// Whether a workload has appeared that the answer may not know of. In a busy cluster one always has, so an answer
    /// that was asked for again holds until its time is up.
    pub fn is_outdated(&self) -> bool {
        self.answer.as_ref().is_none_or(|Answer { number, .. }| {
            *number <= self.before_namesake || (*number <= self.before_new_workload && *number != self.repeated)
        })
    }

    /// Whether the last inquiry failed for a reason that may pass, and is about to be tried again.
    pub fn is_retrying(&self) -> bool {
        (1..=TOLERATED_FAILURES).contains(&self.failures)
    }

    pub fn obstacle(&self) -> Option<&Owner> {
        if let Verdict::Blocked(owner) = &self.answer.as_ref()?.verdict { Some(owner) } else { None }
    }
}

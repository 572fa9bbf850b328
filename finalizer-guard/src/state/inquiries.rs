//! What a guard has asked about other controllers of its finalizers, and the last answer.

use crate::owner::Owner;

/// Inquiries are numbered from 1.
#[derive(Debug, Default)]
pub struct Inquiries {
    started: u32,
    /// The answer to any other inquiry is for a spec or an uninstall that is over.
    in_flight: Option<u32>,
    /// How many had been started when a new workload last appeared.
    before_new_workload: u32,
    pub answer: Option<Answer>,
}

#[derive(Debug)]
pub struct Answer {
    pub number: u32,
    /// `None` if nothing else can be the operator.
    pub obstacle: Option<Owner>,
}

impl Inquiries {
    pub fn started(&self) -> u32 {
        self.started
    }

    pub fn start(&mut self) -> u32 {
        self.started += 1;
        *self.in_flight.insert(self.started)
    }

    pub fn finish(&mut self, answer: Answer) {
        if self.in_flight.take() == Some(answer.number) {
            self.answer = Some(answer);
        }
    }

    pub fn forget(&mut self) {
        (self.in_flight, self.answer) = (None, None);
    }

    pub fn note_new_workload(&mut self) {
        self.before_new_workload = self.started;
    }

    /// Whether a workload has appeared that the answer may not know of.
    pub fn is_outdated(&self) -> bool {
        self.answer.as_ref().is_none_or(|answer| answer.number <= self.before_new_workload)
    }

    pub fn obstacle(&self) -> Option<&Owner> {
        self.answer.as_ref()?.obstacle.as_ref()
    }
}

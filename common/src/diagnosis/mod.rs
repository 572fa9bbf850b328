//! What is wrong with an object, why, and how to fix it. Events, `check` and `why` all print these values.

mod command;
mod fix;
pub mod label;
mod reason;

use std::iter;

use jiff::Timestamp;

pub use self::{
    command::Command,
    fix::{Fix, Remedy, Step, Write},
    reason::{Reason, Severity},
};
use crate::{ObjectRef, text::printable};

/// An object, and the tree of objects that it waits for.
///
/// ```text
/// compliancescan/cis is RUNNING
/// └─ pod/cis-rs-6c84d87c6f-f78l7 cannot be scheduled
///    └─ persistentvolumeclaim/cis does not exist      ◄── the root cause, which has the fix
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Diagnosis {
    pub object: ObjectRef,
    pub reason: Reason,
    /// Completes a sentence that starts with the object, as in `is past its grace period`.
    pub state: String,
    pub evidence: Vec<String>,
    pub causes: Vec<Diagnosis>,
    /// `None` if it only waits for its causes.
    pub fix: Option<Fix>,
    /// The other objects that the same fault blocks.
    pub affects: Vec<ObjectRef>,
    /// When the fault began, if an object records that.
    pub since: Option<Timestamp>,
    /// What could not be read, and may hide a cause.
    pub not_checked: Vec<String>,
    /// The finalizer that the object waits for.
    pub finalizer: Option<Finalizer>,
    /// What pods that fail in the same way have in common, where the state has too much or too little of that.
    pub signature: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finalizer {
    pub name: String,
    /// When the object was deleted.
    pub since: Option<Timestamp>,
    /// Where its controller runs, or would run.
    pub workloads: Vec<ObjectRef>,
}

impl Diagnosis {
    pub fn new(object: &ObjectRef, reason: Reason, state: impl AsRef<str>) -> Self {
        let (evidence, causes, fix, affects, since, not_checked, finalizer, signature) = Default::default();
        let state = printable(state.as_ref());
        Self {
            object: object.clone(),
            reason,
            state,
            evidence,
            causes,
            fix,
            affects,
            since,
            not_checked,
            finalizer,
            signature,
        }
    }

    /// An object in a chain, which has no reason of its own.
    pub fn waiting(object: &ObjectRef, state: impl AsRef<str>) -> Self {
        Self::new(object, Reason::WAITING, state)
    }

    pub fn evidence(mut self, sentences: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.evidence.extend(sentences.into_iter().map(|sentence| printable(sentence.as_ref())));
        self
    }

    pub fn because(mut self, causes: impl IntoIterator<Item = Self>) -> Self {
        self.causes.extend(causes);
        self
    }

    pub fn since(self, time: Option<Timestamp>) -> Self {
        Self { since: time, ..self }
    }

    pub fn fix(self, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self }
    }

    /// This diagnosis, its first cause, the first cause of that, and so on.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |effect| effect.causes.first())
    }

    /// The end of the [`chain`](Self::chain).
    pub fn root_cause(&self) -> &Self {
        self.chain().last().unwrap_or(self)
    }

    pub fn root_cause_mut(&mut self) -> &mut Self {
        let mut last = self;
        while !last.causes.is_empty() {
            #[expect(clippy::indexing_slicing, reason = "the borrow checker refuses a match on first_mut")]
            (last = &mut last.causes[0]);
        }
        last
    }

    /// Every diagnosis in this tree, each after those that it waits for.
    pub fn deepest_first(&self) -> Vec<&Self> {
        self.causes.iter().flat_map(Self::deepest_first).chain([self]).collect()
    }

    /// Changes every diagnosis in this tree.
    pub fn for_each(&mut self, change: &impl Fn(&mut Self)) {
        change(self);
        self.causes.iter_mut().for_each(|cause| cause.for_each(change));
    }
}

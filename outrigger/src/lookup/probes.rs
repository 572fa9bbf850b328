//! Which removals of a finalizer are tried as a dry run, and how many were.

use std::{cell::RefCell, collections::BTreeMap};

use crate::reader::Object;

#[derive(Default)]
pub struct Probes {
    scope: Option<Scope>,
    /// The command writes anyway, so a dry run needs no further permission.
    may_write: bool,
    /// By resource and finalizer.
    wanted: RefCell<BTreeMap<(String, String), usize>>,
}

#[derive(PartialEq, Eq)]
enum Scope {
    EveryFinalizer,
    WithoutRemedy,
}

impl Probes {
    pub fn of_every_finalizer() -> Self {
        Self { scope: Some(Scope::EveryFinalizer), ..Self::default() }
    }

    /// `unstick --dry-run` sends the patches of its own steps anyway.
    pub fn without_remedy() -> Self {
        Self { scope: Some(Scope::WithoutRemedy), ..Self::default() }
    }

    /// None, but for what differs between versions of Kubernetes.
    pub fn of_a_command_that_writes() -> Self {
        Self { may_write: true, ..Self::default() }
    }

    pub fn are_allowed(&self) -> bool {
        self.may_write || self.is_on()
    }

    pub fn is_on(&self) -> bool {
        self.scope.is_some()
    }

    pub fn has_sent_none(&self) -> bool {
        self.is_on() && self.wanted.borrow().is_empty()
    }

    pub fn covers(&self, has_remedy: bool) -> bool {
        self.scope.as_ref().is_some_and(|scope| *scope == Scope::EveryFinalizer || !has_remedy)
    }

    pub fn count(&self, object: &Object, finalizer: &str) -> usize {
        let mut wanted = self.wanted.borrow_mut();
        let count = wanted.entry((object.id.resource().to_string(), finalizer.to_owned())).or_default();
        *count += 1;
        *count
    }
}

//! Which guards list the finalizers of one object, and how long each of them still guards it.

use outrigger_common::{ObjectRef, Readable};

use super::{
    cluster::State,
    counts::ObjectState,
    guard::{Guard, Origin},
    key::ObjectKey,
    operator::{Stage, Wait},
};
use crate::objects::Finalizers;

/// One object, and the guards that list one of its finalizers.
pub struct Claims<'a> {
    pub state: &'a State,
    pub key: &'a ObjectKey,
    pub object: &'a ObjectRef,
    pub finalizers: &'a Finalizers,
}

impl<'a> Claims<'a> {
    /// `None` if the object is gone or does not parse.
    pub fn on(state: &'a State, key: &'a ObjectKey) -> Option<Self> {
        let Readable { object, value } = state.object(key)?.readable()?;
        Some(Self { state, key, object, finalizers: value })
    }

    pub fn claimants(&self, finalizer: &str) -> impl Iterator<Item = &'a Guard> {
        self.state.guards.values().filter(move |guard| guard.lists(self.key, finalizer))
    }

    /// When the guard stops protecting the object. `None` if that time is not known yet.
    pub fn lapse(&self, guard: &Guard) -> Option<Wait> {
        let departure = match guard.operator.stage {
            Stage::Held(_) if guard.stripped_once.contains(self.key) => Some(Wait::Indefinite),
            Stage::Held(wait) | Stage::Gone(wait) => Some(wait),
            Stage::Leaving => Some(Wait::Indefinite),
            Stage::Unknown | Stage::Invalid | Stage::Unarmed | Stage::Guarding | Stage::Ambiguous => None,
        };
        departure.into_iter().chain(self.crd_wait(guard)).min().filter(|_| guard.put_back.is_none())
    }

    /// Deleting a CRD deletes all its objects, and then the operator can't put a finalizer back.
    pub fn crd_wait(&self, guard: &Guard) -> Option<Wait> {
        guard.operator.crd_waits.get(&*self.key.resource).copied().filter(|_| self.object.is_terminating())
    }

    /// Whether the guard has found no other operator since the object fell due. `releaseOnCrdDeletion` waits for no answer.
    pub fn is_cleared_by(&self, guard: &Guard) -> bool {
        let due_after = guard.counts.due_after(self.key).unwrap_or_default();
        let is_answered =
            guard.operator.cleared_by.is_some_and(|number| number > due_after) && !guard.inquiries.is_outdated();
        is_answered || guard.origin == Origin::Bystander || self.crd_wait(guard) == Some(Wait::Over)
    }

    pub fn is_wanted_by(&self, guard: &Guard) -> bool {
        (self.object.is_terminating() || guard.releases_all()) && guard.origin != Origin::Bystander
    }

    /// A finalizer goes when one guard wants it gone and no guard that lists it still guards it.
    pub fn fate(&self, finalizer: &str) -> Option<Wait> {
        if self.state.unreadable_guard(&self.key.resource).is_some()
            || !self.claimants(finalizer).any(|guard| self.is_wanted_by(guard))
        {
            return None;
        }
        self.claimants(finalizer).try_fold(Wait::Over, |longest, guard| Some(longest.max(self.lapse(guard)?)))
    }
}

/// How the object counts in the guard's counts, if it does.
pub fn object_state(state: &State, guard: &Guard, key: &ObjectKey) -> Option<ObjectState> {
    let claims = Claims::on(state, key).filter(|claims| guard.lists_any(key, claims.finalizers))?;
    let due = claims.finalizers.iter().any(|name| guard.lists(key, name) && claims.fate(name) == Some(Wait::Over));
    Some(ObjectState { terminating: claims.object.is_terminating(), due_after: due.then(|| guard.inquiries.started()) })
}

/// Whether a guard whose operator may be running lists the finalizer.
pub fn is_still_guarded(state: &State, key: &ObjectKey, finalizer: &str) -> bool {
    let may_run = |guard: &&Guard| !matches!(guard.operator.stage, Stage::Gone(_));
    state.guards.values().filter(may_run).any(|guard| guard.lists(key, finalizer))
}

//! Which guards list the finalizers of one object, and how long each of them still guards it.

use super::{
    cluster::State,
    counts::ObjectState,
    guard::{Guard, Origin},
    key::ObjectKey,
    operator::{Stage, Wait},
};
use crate::objects::Finalizers;

/// One object, and the guards that have a say in it.
pub struct Claims<'a> {
    pub state: &'a State,
    pub key: &'a ObjectKey,
    pub finalizers: &'a Finalizers,
}

impl<'a> Claims<'a> {
    pub fn claimants(&self, finalizer: &str) -> impl Iterator<Item = &'a Guard> {
        self.state.guards.values().filter(move |guard| guard.lists(self.key, finalizer))
    }

    /// When the guard stops guarding the object. `None` if there is no end in sight.
    pub fn lapse(&self, guard: &Guard) -> Option<Wait> {
        let departure = match guard.operator.stage {
            Stage::Held(_) if guard.stripped_once.contains(self.key) => Some(Wait::ForPods),
            Stage::Held(wait) | Stage::Gone(wait) => Some(wait),
            Stage::Leaving => Some(Wait::ForPods),
            Stage::Unknown | Stage::Invalid | Stage::Unarmed | Stage::Guarding => None,
        };
        departure.into_iter().chain(self.crd_wait(guard)).min().filter(|_| guard.put_back.is_none())
    }

    /// Deleting a CRD deletes all its objects, and then the operator can't put a finalizer back.
    pub fn crd_wait(&self, guard: &Guard) -> Option<Wait> {
        guard.operator.crd_waits.get(&*self.key.resource).copied().filter(|_| self.finalizers.terminating)
    }

    pub fn is_wanted_by(&self, guard: &Guard) -> bool {
        (self.finalizers.terminating || guard.releases_all()) && guard.origin != Origin::Bystander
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
    let finalizers = state.object(key)?.value.as_ref().ok().filter(|finalizers| guard.lists_any(key, finalizers))?;
    let case = Claims { state, key, finalizers };
    let due = finalizers.iter().any(|name| guard.lists(key, name) && case.fate(name) == Some(Wait::Over));
    Some(ObjectState { terminating: finalizers.terminating, due })
}

/// Whether a guard whose operator may be running lists the finalizer.
pub fn is_still_guarded(state: &State, key: &ObjectKey, finalizer: &str) -> bool {
    let may_run = |guard: &&Guard| !matches!(guard.operator.stage, Stage::Gone(_));
    state.guards.values().filter(may_run).any(|guard| guard.lists(key, finalizer))
}

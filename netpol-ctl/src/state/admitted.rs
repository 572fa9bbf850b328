//! The writes that the API server has admitted, while others in their namespace are pending.

use std::{
    collections::BTreeMap,
    rc::Rc,
    sync::Arc,
    time::{Duration, Instant},
};

use outrigger_common::ObjectRef;

use crate::{
    action::{Edit, Write},
    api::PolicySpec,
};

/// After so long without a write, as after an outage or the loss of the Lease, the API server may answer differently.
pub const SHELF_LIFE: Duration = Duration::from_mins(5);

/// By namespace.
#[derive(Default)]
pub struct Admitted(BTreeMap<Arc<str>, InNamespace>);

struct InNamespace {
    by_policy: BTreeMap<Arc<str>, Entry>,
    last_added: Instant,
}

struct Entry {
    set: ObjectRef,
    /// The spec does not show an edit of the labels or annotations.
    generation: i64,
    spec: Rc<PolicySpec>,
    how: Admission,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    DryRun,
    /// If the write is still needed, a mutating webhook has changed it, and it may be needed for ever.
    Stored,
}

impl Admitted {
    /// `policy` and `edit` are those of `write`, or of one of its dry runs.
    pub fn add(&mut self, write: &Write, policy: &ObjectRef, edit: &Edit, how: Admission) {
        let (Some(spec), place, now) = (edit.spec().cloned(), policy.key(), Instant::now()) else { return };
        let namespace = self.0.entry(place.namespace.clone().unwrap_or_default());
        let namespace = namespace.or_insert(InNamespace { by_policy: BTreeMap::new(), last_added: now });
        namespace.last_added = now;
        let entry = Entry { set: write.set.clone(), generation: write.generation, spec, how };
        namespace.by_policy.insert(place.name.clone(), entry);
    }

    pub fn get(&self, Write { set, generation, policy, edit, .. }: &Write) -> Option<Admission> {
        let entry = self.0.get(policy.namespace()?)?.by_policy.get(policy.name())?;
        let is_same = entry.set.uid() == set.uid() && entry.generation == *generation && entry.spec == *edit.spec()?;
        is_same.then_some(entry.how)
    }

    /// Whatever now refuses a write that it had admitted may refuse the set's other writes too. Any other failure keeps
    /// the admissions, or a write that always fails would have the dry runs start over for ever.
    pub fn failed(&mut self, write: &Write) {
        if self.get(write).is_some()
            && let Some(namespace) = write.policy.namespace().and_then(|namespace| self.0.get_mut(namespace))
        {
            namespace.by_policy.retain(|_, entry| entry.set.key() != write.set.key());
        }
    }

    pub fn expire(&mut self, namespace: &str, now: Instant) {
        if self.0.get(namespace).is_some_and(|it| now - it.last_added >= SHELF_LIFE) {
            self.forget(namespace);
        }
    }

    pub fn forget(&mut self, namespace: &str) {
        self.0.remove(namespace);
    }
}

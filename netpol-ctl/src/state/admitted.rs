//! The writes that the API server has admitted, while others in their namespace are pending.

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use outrigger_common::ObjectRef;

use crate::api::PolicySpec;

/// The spec of each write, by namespace and name.
#[derive(Default)]
pub struct Admitted(BTreeMap<Arc<str>, InNamespace>);

type InNamespace = BTreeMap<Arc<str>, (Rc<PolicySpec>, Admission)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    DryRun,
    /// If the write is still needed, a mutating webhook has changed it, and it may be needed for ever.
    Stored,
}

impl Admitted {
    pub fn add(&mut self, policy: &ObjectRef, spec: &Rc<PolicySpec>, how: Admission) {
        let place = policy.key();
        self.0
            .entry(place.namespace.clone().unwrap_or_default())
            .or_default()
            .insert(place.name.clone(), (spec.clone(), how));
    }

    pub fn get(&self, policy: &ObjectRef, spec: &Rc<PolicySpec>) -> Option<Admission> {
        let (admitted, how) = self.0.get(policy.namespace()?)?.get(policy.name())?;
        (admitted == spec).then_some(*how)
    }

    pub fn forget(&mut self, namespace: &str) {
        self.0.remove(namespace);
    }
}

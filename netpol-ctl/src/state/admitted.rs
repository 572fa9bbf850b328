//! The pending writes that the API server has admitted in a dry run, so that each needs only one.

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use outrigger_common::ObjectRef;

use crate::api::PolicySpec;

/// The spec of each write, by namespace and name.
#[derive(Default)]
pub struct Admitted(BTreeMap<Arc<str>, BTreeMap<Arc<str>, Rc<PolicySpec>>>);

impl Admitted {
    pub fn add(&mut self, policy: &ObjectRef, spec: &Rc<PolicySpec>) {
        let place = policy.key();
        self.0.entry(place.namespace.clone().unwrap_or_default()).or_default().insert(place.name.clone(), spec.clone());
    }

    pub fn has(&self, policy: &ObjectRef, spec: &Rc<PolicySpec>) -> bool {
        policy.namespace().and_then(|namespace| self.0.get(namespace)?.get(policy.name())) == Some(spec)
    }

    pub fn forget(&mut self, namespace: &str) {
        self.0.remove(namespace);
    }
}

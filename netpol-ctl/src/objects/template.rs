//! One entry of a set's `policies`, from which each namespace's policy is made.

use std::{collections::BTreeSet, rc::Rc};

use super::policy::Declared;
use crate::api::{Entry, Labels, PolicySpec, Selector};

#[derive(Debug)]
pub struct Template {
    /// Empty unless the entry narrows the set's selector.
    selector: Selector,
    /// Its spec may have references.
    declared: Rc<Declared>,
    has_references: bool,
}

impl Template {
    pub fn new(set: &str, mut entry: Entry) -> Self {
        let (selector, has_references) = (entry.namespace_selector.take(), entry.spec.has_references());
        Self { selector: selector.unwrap_or_default(), declared: Rc::new(Declared::new(set, entry)), has_references }
    }

    /// Whether a namespace that the set selects gets this policy.
    pub fn selects(&self, labels: &Labels) -> bool {
        self.selector.matches(labels)
    }

    /// The policy for a namespace with these labels, and the keys of the labels that it lacks.
    pub fn resolve(&self, labels: &Labels) -> (Rc<Declared>, BTreeSet<String>) {
        if !self.has_references {
            return (self.declared.clone(), BTreeSet::new());
        }
        let resolved = self.spec().resolved(labels);
        (Rc::new(self.declared.resolved(resolved.spec, &resolved.derived)), resolved.missing)
    }

    /// It may have references.
    pub fn spec(&self) -> &PolicySpec {
        self.declared.spec()
    }
}

//! Validates a guard. A guard from a file has not been validated by an API server.

use std::time::Duration;

use outrigger_common::{duration, namespace_name, text};

use super::spec::{Guarded, Spec};

/// What `outrigger why -o guard` prints for a workload that it does not know.
pub const PLACEHOLDER: &str = "replace-me";

/// The field at fault, and what is wrong with it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {problem}")]
pub struct FieldError {
    field: String,
    problem: String,
}

impl FieldError {
    pub(super) fn new(field: String, problem: &str) -> Self {
        Self { field, problem: problem.to_owned() }
    }
}

impl Spec {
    /// Returns the grace period of a valid guard.
    pub fn validate(&self, name: &str) -> Result<Duration, FieldError> {
        // The name becomes the part of the hold's finalizer that has this limit.
        require(name.len() <= 63, "metadata.name", name, "is longer than 63 characters")?;
        require(text::is_dns_subdomain(name), "metadata.name", name, NO_NAME)?;
        within(self.operators.len(), 32, "spec.operators")?;
        for (index, operator) in self.operators.iter().enumerate() {
            for (field, value) in [("namespace", &operator.namespace), ("name", &operator.name)] {
                let problem = "is a placeholder; name the operator's own workload";
                require(&**value != PLACEHOLDER, &format!("spec.operators[{index}].{field}"), value, problem)?;
            }
            require_namespace(&operator.namespace, &format!("spec.operators[{index}].namespace"))?;
            require(
                text::is_dns_subdomain(&operator.name),
                &format!("spec.operators[{index}].name"),
                &operator.name,
                NO_NAME,
            )?;
        }
        within(self.resources.len(), 128, "spec.resources")?;
        for (index, guarded) in self.resources.iter().enumerate() {
            guarded.validate(&format!("spec.resources[{index}]"))?;
        }
        let invalid = |problem| FieldError { field: "spec.gracePeriod".to_owned(), problem };
        duration::parse(&self.grace_period).map_err(|error| invalid(error.to_string()))
    }
}

impl Guarded {
    fn validate(&self, path: &str) -> Result<(), FieldError> {
        let Self { group, resource, finalizers, namespaces } = self;
        let is_group = group.is_empty() || text::is_dns_subdomain(group);
        require(is_group, &format!("{path}.group"), group, "is not an API group; leave the version out")?;
        let is_plural = text::is_dns_subdomain(resource) && !resource.contains('.');
        require(is_plural, &format!("{path}.resource"), resource, "is not a lowercase plural such as ingresses")?;
        within(finalizers.len(), 16, &format!("{path}.finalizers"))?;
        for (index, pattern) in finalizers.iter().enumerate() {
            let error = pattern.problem();
            require(error.is_none(), &format!("{path}.finalizers[{index}]"), &pattern.0, error.unwrap_or_default())?;
        }
        let field = format!("{path}.namespaces");
        if namespaces.as_ref().is_some_and(Vec::is_empty) {
            return Err(FieldError::new(field, "is empty; leave it out to mean every namespace"));
        }
        namespaces.iter().flatten().try_for_each(|namespace| require_namespace(namespace, &field))
    }
}

const NO_NAME: &str = "is not a name of lowercase letters, digits, inner dashes and dots";

fn require(holds: bool, field: &str, value: &str, problem: &str) -> Result<(), FieldError> {
    holds
        .then_some(())
        .ok_or_else(|| FieldError { field: field.to_owned(), problem: format!("{} {problem}", text::quoted(value)) })
}

fn require_namespace(name: &str, field: &str) -> Result<(), FieldError> {
    require(namespace_name(name).is_ok_and(|valid| *valid == *name), field, name, "is not a namespace's name")
}

fn within(entries: usize, most: usize, field: &str) -> Result<(), FieldError> {
    let error =
        || FieldError { field: field.to_owned(), problem: format!("needs 1 to {most} entries, and has {entries}") };
    (1..=most).contains(&entries).then_some(()).ok_or_else(error)
}

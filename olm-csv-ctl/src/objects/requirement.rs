//! One entry of a CSV's `status.requirementStatus`.

use std::fmt;

use outrigger_common::text::quoted;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Requirement {
    group: Box<str>,
    kind: Box<str>,
    name: Box<str>,
    status: Box<str>,
    message: Box<str>,
    /// For a ServiceAccount, the RBAC rules that the CSV asks for.
    dependents: Vec<Dependent>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Dependent {
    status: Box<str>,
}

impl Requirement {
    pub fn is_met(&self) -> bool {
        matches!(&*self.status, "Present" | "DeploymentFound")
    }

    /// OLM leaves the default ServiceAccount to Kubernetes.
    pub fn missing_account(&self) -> Option<Box<str>> {
        let is_missing = (&*self.group, &*self.kind, &*self.status) == ("", "ServiceAccount", "NotPresent");
        (is_missing && &*self.name != "default").then(|| self.name.clone())
    }

    pub fn is_min_kube_version(&self) -> bool {
        &*self.kind == "ClusterServiceVersion" && self.message.contains("minKubeVersion")
    }

    /// Whether what is missing is an object that OLM creates when it installs the bundle.
    pub fn is_created_by_install(&self, owns_crd: impl Fn(&str) -> bool) -> bool {
        match (&*self.group, &*self.kind, &*self.status) {
            ("", "ServiceAccount", "NotPresent") => self.missing_account().is_some(),
            // A Role or a binding is missing. Without an unsatisfied rule, another CSV owns the ServiceAccount.
            ("", "ServiceAccount", "PresentNotSatisfied") => {
                self.dependents.iter().any(|rule| &*rule.status == "NotSatisfied")
            }
            // A CRD that exists but no longer serves the version is NotPresent too, and a reinstall would roll it back.
            ("apiextensions.k8s.io", "CustomResourceDefinition", "NotPresent") => {
                &*self.message == "CRD is not present" && owns_crd(&self.name)
            }
            _ => false,
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} is {}", self.kind, quoted(&self.name), self.status)?;
        if self.message.is_empty() { Ok(()) } else { write!(f, " ({})", self.message) }
    }
}

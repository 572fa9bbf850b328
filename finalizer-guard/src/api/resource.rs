//! The name of a guarded resource.

use std::{fmt, sync::Arc};

use outrigger_common::{Name, Source, kinds::CRDS};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupResource {
    pub group: Arc<str>,
    pub resource: Arc<str>,
}

impl GroupResource {
    pub fn crd_name(&self) -> Name {
        Name::cluster(self.to_string())
    }

    /// A CRD can be 1 MB, so each is watched by name.
    pub fn crd(&self) -> Source {
        Source::one(CRDS, self.crd_name())
    }

    pub fn discovery(&self) -> Source {
        Source::discovery(&self.group)
    }
}

impl fmt::Display for GroupResource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.group {
            "" => write!(f, "{}", self.resource),
            group => write!(f, "{}.{group}", self.resource),
        }
    }
}

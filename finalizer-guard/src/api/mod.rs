//! The FinalizerGuard API.

mod fields;
mod file;
mod finalizer;
mod installed;
mod resource;
mod spec;
mod status;
mod validate;
mod workload;

#[cfg(test)]
pub use self::spec::FinalizerGuard;
pub use self::{
    file::{GuardManifest, read},
    finalizer::{Pattern, hold_of, holder, is_protected},
    installed::{Found, Installed, UnreadableGuard},
    resource::GroupResource,
    spec::{GUARDS, Guarded, Release, Spec},
    status::{Phase, PutBack, Removal, Sighting, Status},
    validate::{FieldError, PLACEHOLDER},
    workload::{Kind, Workload},
};

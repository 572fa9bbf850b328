//! How messages name an object.

use crate::{ObjectRef, text::printable};

/// As kubectl prints it: `pod/db-0`.
pub fn label(object: &ObjectRef) -> String {
    printable(&format!("{}/{}", object.resource().kind.to_lowercase(), object.name()))
}

/// `pod/db-0 in namespace shop`.
pub fn full_label(object: &ObjectRef) -> String {
    let namespace = object.namespace().map(|namespace| format!(" in namespace {}", printable(namespace)));
    label(object) + &namespace.unwrap_or_default()
}

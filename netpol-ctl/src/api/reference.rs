//! `$(namespace.name)` and `$(namespace.labels.KEY)`, which can replace a whole value in a peer's selector.
//!
//! No label value may contain `$`, so a reference can't be mistaken for one.

use outrigger_common::text::quoted;

use super::{
    field::{Checked, require},
    syntax,
};

/// The API server puts this label on every Namespace.
pub const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Whether a value may be a reference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum References {
    Allowed,
    Refused,
}

/// The key of the namespace label that `value` refers to, if it is a reference.
pub fn label_key(value: &str) -> Option<&str> {
    match value.strip_prefix("$(namespace.")?.strip_suffix(')')? {
        "name" => Some(NAME_LABEL),
        field => field.strip_prefix("labels."),
    }
}

pub fn check_value(value: &str, references: References) -> Checked {
    let Some(key) = label_key(value) else {
        let forms = "write $(namespace.name) or $(namespace.labels.KEY) as the whole value";
        let is_attempt = references == References::Allowed && value.contains('$');
        require(!is_attempt, "", format!("{} is not a valid reference; {forms}", quoted(value)))?;
        return syntax::label_value(value);
    };
    let place = "a reference works only in the peers of a set's policy, under from or to, \
        because only a peer can be dropped safely when the label is missing";
    require(references == References::Allowed, "", place)?;
    syntax::key(key)
}

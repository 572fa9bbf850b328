//! Reads and validates fields, and gives each error the path of its field.

/// What is wrong with one field.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {why}")]
pub struct Invalid {
    path: String,
    why: String,
}

pub type Checked = Result<(), Invalid>;

pub fn require(holds: bool, field: &str, why: impl Into<String>) -> Checked {
    if holds { Ok(()) } else { Err(Invalid { path: field.to_owned(), why: why.into() }) }
}

/// Puts `field` in front of the path of an error.
pub fn within(field: &str, checked: Checked) -> Checked {
    checked.map_err(|Invalid { path, why }| Invalid {
        path: if path.is_empty() { field.to_owned() } else { format!("{field}.{path}") },
        why,
    })
}

pub fn each<'a, T>(field: &str, items: &'a [T], mut check: impl FnMut(&'a T) -> Checked) -> Checked {
    items.iter().enumerate().try_for_each(|(index, item)| within(&format!("{field}[{index}]"), check(item)))
}

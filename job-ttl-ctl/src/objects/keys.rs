//! Finds a label or annotation that was meant for us, but that we would not read.

use outrigger_common::text::quoted;
use strsim::osa_distance;

use super::metadata::{KeyKind, Metadata};

pub const KEEP_FOR: &str = "outrigger.dev/keep-for";
/// The label that the overlay selects.
pub const CLEANUP: &str = "outrigger.dev/cleanup";

/// How many edits still make a typo of a key.
const MOST_EDITS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum UnknownKey {
    #[error("{KEEP_FOR} is a label here, and only counts as an annotation; move it to metadata.annotations")]
    AsLabel,
    #[error("{KEEP_FOR} is on the pod template, where it does not count; move it to the Job's metadata.annotations")]
    OnPodTemplate,
    #[error("the {found} is unknown; did you mean {meant}? Rename or remove it")]
    Misspelt { found: Box<str>, meant: Box<str> },
}

/// The keys that flags name, and [`CLEANUP`].
pub struct KnownKeys(Vec<String>);

impl KnownKeys {
    pub fn new<'a>(named_by_flags: impl Iterator<Item = &'a str>) -> Self {
        Self(named_by_flags.chain([CLEANUP]).map(str::to_owned).collect())
    }

    pub fn first_unknown(&self, metadata: &Metadata) -> Option<UnknownKey> {
        let kinds = [KeyKind::Annotation, KeyKind::Label].into_iter();
        let mut keys = kinds.flat_map(|kind| metadata.map(kind).keys().map(move |key| (kind, key)));
        keys.find_map(|(kind, key)| match kind {
            _ if !looks_like_ours(key) || self.0.contains(key) => None,
            KeyKind::Annotation if key == KEEP_FOR => None,
            KeyKind::Label if key == KEEP_FOR => Some(UnknownKey::AsLabel),
            _ => Some(UnknownKey::Misspelt {
                found: format!("{kind} {}", quoted(key)).into(),
                meant: self.meant_by(key),
            }),
        })
    }

    fn meant_by(&self, key: &str) -> Box<str> {
        let distances = self.0.iter().map(|known| (osa_distance(key, known), known));
        match distances.min().filter(|(edits, _)| *edits <= MOST_EDITS && *edits < osa_distance(key, KEEP_FOR)) {
            Some((_, known)) => known.as_str().into(),
            None => format!("the annotation {KEEP_FOR}").into(),
        }
    }
}

/// Any key under `outrigger.dev/`, and `keep-for` with a prefix that is missing or misspelt.
fn looks_like_ours(key: &str) -> bool {
    let (prefix, name) = key.split_once('/').unwrap_or(("", key));
    if prefix.eq_ignore_ascii_case("outrigger.dev") {
        return true;
    }
    let letters = name.bytes().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase());
    let is_ours = |part: &str| osa_distance(&part.to_ascii_lowercase(), "outrigger") <= 2;
    letters.clone().eq(*b"keepfor") && (prefix.is_empty() || prefix.split('.').any(is_ours))
        || prefix.is_empty() && letters.eq(*b"outriggerdevkeepfor")
}

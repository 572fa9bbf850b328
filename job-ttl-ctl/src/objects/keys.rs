//! Finds a label or annotation that was meant for us, but that we would not read.

use outrigger_common::text::{quoted, typos_between};

use super::metadata::{KeyKind, Metadata};

pub const KEEP_FOR: &str = "outrigger.dev/keep-for";
/// The label that the overlay selects.
pub const CLEANUP: &str = "outrigger.dev/cleanup";

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum UnknownKey {
    #[error("{KEEP_FOR} is a label here, and only counts as an annotation; move it to metadata.annotations")]
    AsLabel,
    #[error(
        "an outrigger.dev key is on the pod template, where it does not count; put {KEEP_FOR} in the Job's metadata.annotations"
    )]
    OnPodTemplate,
    #[error("the {found} is unknown; did you mean {meant}? Rename or remove it")]
    Misspelt { found: Box<str>, meant: Box<str> },
    #[error("a flag names the {named}, and it has the {found} instead; fix one of them")]
    NearlyNamed { found: Box<str>, named: Box<str> },
}

/// The keys that flags name, and [`CLEANUP`].
pub struct KnownKeys {
    keys: Vec<(KeyKind, String)>,
    /// A flag names the label [`CLEANUP`], and so decides what its values mean.
    pub names_cleanup: bool,
}

impl KnownKeys {
    pub fn new<'a>(named_by_flags: impl Iterator<Item = (KeyKind, &'a str)>) -> Self {
        let mut keys: Vec<_> = named_by_flags.map(|(kind, key)| (kind, key.to_owned())).collect();
        let cleanup = (KeyKind::Label, CLEANUP.to_owned());
        let names_cleanup = keys.contains(&cleanup);
        keys.push(cleanup);
        Self { keys, names_cleanup }
    }

    /// With `-l '!kep'` or `--managed-label kep`, a Job that is labelled `keep` was meant to stay.
    pub fn first_near_miss(&self, metadata: &Metadata) -> Option<UnknownKey> {
        let mut absent =
            self.keys.iter().filter(|(kind, key)| key != CLEANUP && !metadata.map(*kind).contains_key(key));
        absent.find_map(|(named_kind, named)| {
            let mut unnamed =
                metadata.keys().filter(|found| !self.keys.iter().any(|(kind, key)| (*kind, key) == *found));
            // Short keys, such as `app` and `api`, are often one edit apart by chance.
            let is_near = |key: &str| key == named || key.len().max(named.len()) > 3 && is_typo(named, key);
            let (kind, key) = unnamed.find(|(kind, key)| is_near(key) && (kind == named_kind || *key == named))?;
            Some(UnknownKey::NearlyNamed {
                found: format!("{kind} {}", quoted(key)).into(),
                named: format!("{named_kind} {named}").into(),
            })
        })
    }

    pub fn first_unknown(&self, metadata: &Metadata) -> Option<UnknownKey> {
        metadata.keys().find_map(|(kind, key)| match kind {
            _ if !looks_like_ours(key) || self.keys.iter().any(|(_, known)| known == key) => None,
            KeyKind::Annotation if key == KEEP_FOR => None,
            KeyKind::Label if key == KEEP_FOR => Some(UnknownKey::AsLabel),
            _ => Some(UnknownKey::Misspelt {
                found: format!("{kind} {}", quoted(key)).into(),
                meant: self.meant_by(key),
            }),
        })
    }

    fn meant_by(&self, key: &str) -> Box<str> {
        let distances = self.keys.iter().filter_map(|(_, known)| Some((typos_between(key, known)?, known)));
        match distances.min().filter(|(edits, _)| typos_between(key, KEEP_FOR).is_none_or(|others| *edits < others)) {
            Some((_, known)) => known.as_str().into(),
            None => format!("the annotation {KEEP_FOR}").into(),
        }
    }
}

/// Any key under `outrigger.dev/` or a misspelling of it, and `keep-for` with a prefix that is missing or wrong.
fn looks_like_ours(key: &str) -> bool {
    let (prefix, name) = key.split_once('/').unwrap_or(("", key));
    if typos_between(&prefix.to_ascii_lowercase(), "outrigger.dev").is_some() {
        return true;
    }
    let letters = name.bytes().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase());
    let is_ours = |part: &str| typos_between(&part.to_ascii_lowercase(), "outrigger").is_some();
    letters.clone().eq(*b"keepfor") && (prefix.is_empty() || prefix.split('.').any(is_ours))
        || prefix.is_empty() && letters.eq(*b"outriggerdevkeepfor")
}

/// One edit apart, but not two of a series, such as `team-a` and `team-b` or `pr-17` and `pr-18`.
pub fn is_typo(typed: &str, meant: &str) -> bool {
    let series = |name: &str| -> String {
        let words = name.split('-').filter(|word| word.len() > 1);
        words.flat_map(str::chars).filter(|character| !character.is_ascii_digit()).collect()
    };
    let is_in_series = series(typed) == series(meant) && typed.matches('-').count() == meant.matches('-').count();
    typos_between(typed, meant) == Some(1) && !is_in_series
}

//! How long a finished Job is kept.

use std::{str::FromStr, time::Duration};

use outrigger_common::duration::{self, InvalidDuration};

use super::{
    keys::{CLEANUP, KEEP_FOR, KnownKeys, UnknownKey},
    metadata::{KeyKind, Metadata},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retention {
    For(Duration),
    Forever,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}, or write forever")]
pub struct InvalidRetention(Box<InvalidDuration>);

impl FromStr for Retention {
    type Err = InvalidRetention;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        if typed.trim().eq_ignore_ascii_case("forever") {
            return Ok(Self::Forever);
        }
        duration::parse(typed).map(Self::For).map_err(|error| InvalidRetention(error.into()))
    }
}

/// What a Job or a Namespace says about retention. A mistake is stored too, as it is a reason not to delete.
#[derive(Clone, Debug)]
pub enum KeepFor {
    Valid(Retention),
    Invalid(InvalidRetention),
    UnknownKey(Box<UnknownKey>),
    /// `outrigger.dev/cleanup` has a value other than `true`, such as `false` or `no`.
    OptedOut,
}

impl KeepFor {
    pub fn of_namespace(metadata: &Metadata, known: &KnownKeys) -> Option<Self> {
        if opts_out(metadata, KeyKind::Label) || opts_out(metadata, KeyKind::Annotation) {
            return Some(Self::OptedOut);
        }
        Self::annotated(metadata, known)
    }

    /// `template` is the metadata of the object's pod template, where nothing counts but much is put by mistake.
    pub fn of_object(metadata: &Metadata, template: &Metadata, known: &KnownKeys) -> Option<Self> {
        let has_opted_out =
            |it| opts_out(it, KeyKind::Annotation) || !known.names_cleanup && opts_out(it, KeyKind::Label);
        if has_opted_out(metadata) || has_opted_out(template) {
            return Some(Self::OptedOut);
        }
        let unknown = |key: UnknownKey| Self::UnknownKey(key.into());
        let misplaced = || {
            let is_annotated = template.annotations.contains_key(KEEP_FOR);
            (is_annotated || known.first_unknown(template).is_some()).then_some(UnknownKey::OnPodTemplate)
        };
        let near_miss = known.first_near_miss(metadata).map(unknown);
        near_miss.or_else(|| Self::annotated(metadata, known)).or_else(|| misplaced().map(unknown))
    }

    fn annotated(metadata: &Metadata, known: &KnownKeys) -> Option<Self> {
        if let Some(unknown) = known.first_unknown(metadata) {
            return Some(Self::UnknownKey(unknown.into()));
        }
        Some(metadata.annotations.get(KEEP_FOR)?.parse().map_or_else(Self::Invalid, Self::Valid))
    }
}

fn opts_out(metadata: &Metadata, kind: KeyKind) -> bool {
    metadata.map(kind).get(CLEANUP).is_some_and(|value| !value.eq_ignore_ascii_case("true"))
}

//! How long a finished Job is kept.

use std::{str::FromStr, time::Duration};

use outrigger_common::duration::{self, AmbiguousDuration, InvalidDuration};

use super::{
    keys::{KEEP_FOR, KnownKeys, UnknownKey},
    metadata::Metadata,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retention {
    For(Duration),
    Forever,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidRetention {
    #[error("{0}, or write forever")]
    Invalid(InvalidDuration),
    #[error("{0}")]
    Ambiguous(Box<AmbiguousDuration>),
}

/// As a flag is read. An annotation is stricter.
impl FromStr for Retention {
    type Err = InvalidRetention;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        if typed.trim().eq_ignore_ascii_case("forever") {
            return Ok(Self::Forever);
        }
        duration::parse(typed).map(Self::For).map_err(InvalidRetention::Invalid)
    }
}

/// What a Job or a Namespace says about retention. A mistake is stored too, as it is a reason not to delete.
#[derive(Clone, Debug)]
pub enum KeepFor {
    Valid(Retention),
    Invalid(InvalidRetention),
    UnknownKey(Box<UnknownKey>),
}

impl KeepFor {
    pub fn of(metadata: &Metadata, known: &KnownKeys) -> Option<Self> {
        if let Some(unknown) = known.first_unknown(metadata) {
            return Some(Self::UnknownKey(unknown.into()));
        }
        let typed = metadata.annotations.get(KEEP_FOR)?;
        Some(match duration::ambiguity(typed) {
            Some(ambiguity) => Self::Invalid(InvalidRetention::Ambiguous(ambiguity.into())),
            None => typed.parse().map_or_else(Self::Invalid, Self::Valid),
        })
    }
}

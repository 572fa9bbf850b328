//! How long a finished Job is kept.

use std::{str::FromStr, time::Duration};

use outrigger_common::duration::{self, InvalidDuration};
use serde::{Deserialize, Deserializer};

pub const KEEP_FOR: &str = "outrigger.dev/keep-for";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retention {
    For(Duration),
    Forever,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}, or write forever")]
pub struct InvalidRetention(InvalidDuration);

impl FromStr for Retention {
    type Err = InvalidRetention;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        if typed.trim().eq_ignore_ascii_case("forever") {
            return Ok(Self::Forever);
        }
        duration::parse(typed).map(Self::For).map_err(InvalidRetention)
    }
}

/// The value of [`KEEP_FOR`]. One that makes no sense is kept too, as it is a reason not to delete.
#[derive(Clone, Debug)]
pub struct KeepFor(pub Result<Retention, InvalidRetention>);

impl<'de> Deserialize<'de> for KeepFor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(String::deserialize(deserializer)?.parse()))
    }
}

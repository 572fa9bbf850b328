//! The `result` of a scan or a suite.

use std::fmt;

use serde::{Deserialize, Serialize};

/// In the operator's order: a suite has the lowest result among its scans.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(from = "String", into = "String")]
pub enum ScanResult {
    Unknown(String),
    #[default]
    NotAvailable,
    Error,
    Inconsistent,
    NonCompliant,
    NotApplicable,
    Compliant,
}

impl ScanResult {
    pub const KNOWN: [Self; 6] =
        [Self::NotAvailable, Self::Error, Self::Inconsistent, Self::NonCompliant, Self::NotApplicable, Self::Compliant];

    pub fn as_str(&self) -> &str {
        match self {
            Self::Unknown(text) => text,
            Self::NotAvailable => "NOT-AVAILABLE",
            Self::Error => "ERROR",
            Self::Inconsistent => "INCONSISTENT",
            Self::NonCompliant => "NON-COMPLIANT",
            Self::NotApplicable => "NOT-APPLICABLE",
            Self::Compliant => "COMPLIANT",
        }
    }

    /// Whether the run evaluated its rules, whatever it found.
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Inconsistent | Self::NonCompliant | Self::Compliant)
    }
}

impl From<String> for ScanResult {
    fn from(text: String) -> Self {
        Self::KNOWN.into_iter().find(|known| known.as_str() == text).unwrap_or(Self::Unknown(text))
    }
}

impl From<ScanResult> for String {
    fn from(result: ScanResult) -> Self {
        result.as_str().to_owned()
    }
}

impl fmt::Display for ScanResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(text) => f.write_str(&outrigger_common::text::quoted(text)),
            known => f.write_str(known.as_str()),
        }
    }
}

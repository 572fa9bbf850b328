//! The stable name of a finding, how severe it is, and what to do about it.

use std::fmt;

use serde::{Serialize, Serializer};

use super::fix::Fix;

/// Declare these with [`reasons!`](crate::reasons). They can be used in patterns.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reason(&'static (&'static str, Severity, &'static str));

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Something is stuck or unprotected now.
    Error,
    /// Something needs a repair, but nothing waits for it.
    Warning,
    /// Nothing has to be done yet.
    Info,
}

/// Declares lists of reasons, a constant for each reason, and `ALL`, which has every list.
///
/// ```
/// outrigger_common::reasons! {
///     FAULTS {
///         LINK_LOST: Error "LinkLost" "Set the Subscription's status.installedCSV.";
///     }
///     LEFT_ALONE {
///         NOT_STUCK: Info "NotStuck" "There is nothing to do.";
///     }
/// }
/// assert_eq!(LINK_LOST.as_str(), "LinkLost");
/// assert_eq!(ALL.concat(), [LINK_LOST, NOT_STUCK]);
/// ```
#[macro_export]
macro_rules! reasons {
    ($($(#[$about:meta])* $list:ident { $($constant:ident: $severity:ident $name:literal $help:expr;)+ })+) => {
        $(
            $(pub const $constant: $crate::Reason = $crate::Reason::new(&($name, $crate::Severity::$severity, $help));)+
            $(#[$about])*
            pub const $list: &[$crate::Reason] = &[$($constant),+];
        )+
        pub const ALL: &[&[$crate::Reason]] = &[$($list),+];
    };
}

impl Reason {
    /// The help of a reason that is no fault.
    pub const NOTHING_TO_DO: &str = "There is nothing to do.";
    pub const UNREADABLE: Self = Self(&("Unreadable", Severity::Warning, "Correct the field that the message names."));
    /// For an object that only waits for its causes.
    pub const WAITING: Self = Self(&("Waiting", Severity::Info, "Resolve its blockers."));

    /// Takes the name, the severity and the help.
    pub const fn new(definition: &'static (&'static str, Severity, &'static str)) -> Self {
        Self(definition)
    }

    /// The CamelCase name that users match on.
    pub const fn as_str(self) -> &'static str {
        self.0.0
    }

    /// A finding has this severity, unless its rule knows better.
    pub const fn severity(self) -> Severity {
        self.0.1
    }

    /// The advice for a finding that has no fix of its own.
    pub const fn help(self) -> &'static str {
        self.0.2
    }

    /// The help, to add steps to.
    pub fn fix(self) -> Fix {
        Fix::new(self.help())
    }
}

impl PartialEq<&str> for Reason {
    fn eq(&self, name: &&str) -> bool {
        self.as_str() == *name
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
        }
    }
}

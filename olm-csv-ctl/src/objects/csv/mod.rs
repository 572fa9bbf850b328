//! The fields of a ClusterServiceVersion that the plan needs.

mod wire;

use jiff::Timestamp;
use outrigger_common::Resource;
use serde::Deserialize;

use super::words::Words;

pub const CSVS: Resource =
    Resource::new("operators.coreos.com", "v1alpha1", "ClusterServiceVersion", "clusterserviceversions");
/// OLM copies a CSV into every namespace that its operator serves.
pub const NOT_A_COPY: &str = "!olm.copiedFrom";

#[derive(Debug, Deserialize)]
#[serde(try_from = "wire::Wire")]
pub struct Csv {
    /// Read from its properties. A CSV's name and labels do not reliably show its package.
    pub package: Option<Box<str>>,
    pub replaces: Option<Box<str>>,
    pub phase: Phase,
    pub created: Timestamp,
    pub deleted: Option<Timestamp>,
    pub generation: i64,
    pub is_copy: bool,
    /// Whether its pods serve an aggregated API or convert custom resources. Both stop working without the CSV.
    pub serves_an_api: bool,
    pub supported_modes: Box<[InstallMode]>,
    /// The CRDs that it owns.
    pub crds: Box<[Box<str>]>,
    /// The OperatorGroup that it last had.
    pub group: Option<Box<str>>,
    /// That group's targets, separated by commas. It is empty for all namespaces.
    pub targets: Option<Box<str>>,
    /// When it entered its present phase.
    pub phase_since: Timestamp,
    /// `None` if it is Succeeded.
    pub trouble: Option<Box<Trouble>>,
}

/// What the status of a CSV that is not Succeeded says.
#[derive(Debug)]
pub struct Trouble {
    /// When the current phase began. A crash loop resets these every five minutes.
    pub words: Words,
    /// The status records no success since this time.
    pub since: Timestamp,
    /// At least one requirement is unmet, and installing the bundle creates all that are.
    pub needs_reinstall: bool,
    /// Set if they are all that is missing.
    pub missing_accounts: Box<[Box<str>]>,
    pub needs_newer_kubernetes: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum InstallMode {
    OwnNamespace,
    AllNamespaces,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Phase {
    Pending,
    InstallReady,
    Installing,
    Succeeded,
    Failed,
    Replacing,
    Deleting,
    #[default]
    #[serde(other)]
    Unknown,
}

impl Csv {
    pub fn needs_reinstall(&self) -> bool {
        self.trouble.as_ref().is_some_and(|trouble| trouble.needs_reinstall)
    }

    /// When it last succeeded or stopped succeeding. A crash loop changes the phase, and not this.
    pub fn settled_since(&self) -> Timestamp {
        self.trouble.as_ref().map_or(self.phase_since, |trouble| trouble.since)
    }

    /// Its `status.reason`, which is empty if it is Succeeded.
    pub fn reason(&self) -> &str {
        self.trouble.as_ref().map_or("", |trouble| &trouble.words.reason)
    }

    /// Whether some namespace may be a target of both.
    pub fn may_overlap(&self, other: &Self) -> bool {
        match (self.targets.as_deref(), other.targets.as_deref()) {
            (None | Some(""), _) | (_, None | Some("")) => true,
            (Some(ours), Some(theirs)) => ours.split(',').any(|name| theirs.split(',').any(|it| it == name)),
        }
    }

    pub fn blames_operator_groups(&self) -> bool {
        matches!(self.reason(), "NoOperatorGroup" | "TooManyOperatorGroups")
    }

    /// As in `Pending (RequirementsNotMet: ...)`.
    pub fn state(&self) -> String {
        let why = self.trouble.as_ref().map(|trouble| trouble.words.in_parentheses()).unwrap_or_default();
        format!("{:?}{why}", self.phase)
    }
}

impl Phase {
    pub fn is_broken(self) -> bool {
        matches!(self, Self::Failed | Self::Pending)
    }

    pub fn is_outgoing(self) -> bool {
        matches!(self, Self::Replacing | Self::Deleting)
    }
}

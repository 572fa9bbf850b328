//! OLM resolves a namespace as a whole, so it can't reinstall a CSV while anything else there is unsatisfiable.

use std::fmt;

use outrigger_common::ObjectRef;

use super::{
    Finding, Reason,
    diagnosis::{is_early, present_reason},
};

/// Another finding in the namespace that postpones a delete.
pub struct Obstacle {
    pub object: ObjectRef,
    pub reason: Reason,
    pub until: Until,
}

/// How long a finding keeps OLM from resolving, shortest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Until {
    OurRelink,
    CsvIsGone,
    InstallEnds,
    SomeoneFixesIt,
}

/// The obstacle among `findings` that lasts longest.
pub fn longest(findings: &[Finding]) -> Option<Obstacle> {
    let obstacles = findings.iter().filter_map(|finding| {
        let until = holds_deletes(Reason::parse(finding.reason).unwrap_or(Reason::Unreadable))?;
        let until = if is_early(finding) { until.min(Until::InstallEnds) } else { until };
        Some(Obstacle { object: finding.object.clone(), reason: present_reason(finding), until })
    });
    obstacles.rev().max_by_key(|obstacle| obstacle.until)
}

/// There is no wildcard here, so a new reason does not compile until someone has decided this for it.
pub fn holds_deletes(reason: Reason) -> Option<Until> {
    match reason {
        Reason::LinkLost => Some(Until::OurRelink),
        Reason::CsvTerminating => Some(Until::CsvIsGone),
        Reason::Upgrading | Reason::Installing => Some(Until::InstallEnds),
        Reason::UpgradeWedged
        | Reason::ResolutionFailed
        | Reason::UnpackStalled
        | Reason::BundleUnpackFailed
        | Reason::PackageNotFound
        | Reason::ChannelNotFound
        | Reason::StartingCsvNotFound
        | Reason::DependencyNotFound
        | Reason::InstallPlanFailed
        | Reason::InstallPlanMissing
        | Reason::GeneratedByMissingPlan
        | Reason::CsvMissing
        | Reason::HandInstalledCsv
        | Reason::DuplicateSubscriptions
        | Reason::SeveralCsvs
        | Reason::OtherCsvOnItsWay
        | Reason::CsvUnsettled
        | Reason::RelinkOverwritten
        | Reason::RepairRefused
        | Reason::Unreadable
        | Reason::UnreadableNeighbour
        | Reason::RelinkNotAllowed
        | Reason::ReinstallFailed
        | Reason::ServesApi
        | Reason::InstallFailed
        | Reason::InstallPlansUnknown
        | Reason::NotOneOperatorGroup
        | Reason::ScopedOperatorGroup
        | Reason::OperatorGroupsUnknown
        | Reason::InstalledCsvGone
        | Reason::ManualApproval
        | Reason::VersionWouldChange
        | Reason::CatalogNotReady
        | Reason::CatalogUnknown
        | Reason::BackupsUnknown
        | Reason::DeleteBudgetSpent
        | Reason::NamespaceBlocked => Some(Until::SomeoneFixesIt),
        // Another delete is no obstacle, or two broken orphans would wait for each other forever.
        Reason::OrphanedCsv
        | Reason::AwaitingReinstall
        | Reason::StaleCondition
        | Reason::AwaitingResolution
        | Reason::SurplusBackup
        | Reason::NotStuck
        | Reason::NotAtFault
        | Reason::OtherFailure
        | Reason::ApprovalPending
        | Reason::Stalled
        | Reason::RequirementsNotMet
        | Reason::UnsupportedInstallMode
        | Reason::Terminating
        | Reason::NoSubscription
        | Reason::Resting
        | Reason::Syncing
        | Reason::RecordReinstall
        | Reason::CsvUnhealthy
        | Reason::DeleteNotAllowed => None,
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.reason.as_str(), self.object)
    }
}
